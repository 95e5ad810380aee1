package audit

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

func writeCSV(w io.Writer, events []eventJSON) error {
	const heading = "sequence,stream,revision,id,type,time,actor_kind,actor_id,actor_name,tenant_id,correlation_id,parked,data\r\n"
	if _, err := io.WriteString(w, heading); err != nil {
		return err
	}
	return writeRows(w, events)
}

func writeRows(w io.Writer, events []eventJSON) error {
	var rows [][]string
	for _, e := range events {
		row := []string{
			strconv.FormatInt(e.Sequence, 10), e.Stream, strconv.FormatInt(e.Revision, 10), e.ID, e.Type, e.Time.Format(time.RFC3339Nano),
			e.Actor.Kind, e.Actor.ID, e.Actor.Name, e.TenantID, e.CorrelationID, strconv.FormatBool(e.Parked), string(e.Data),
		}
		for n, cell := range row {
			row[n] = escapeFormula(cell)
		}
		rows = append(rows, row)
	}
	out := csv.NewWriter(w)
	out.UseCRLF = true
	return out.WriteAll(rows)
}

// escapeFormula puts an apostrophe before what a spreadsheet would run as a formula.
// Some skip white space first, and some take the full-width signs too.
func escapeFormula(cell string) string {
	first, _ := utf8.DecodeRuneInString(cell)
	if strings.ContainsRune("=+-@＝＋－＠", first) || unicode.IsSpace(first) || unicode.IsControl(first) {
		return "'" + cell
	}
	return cell
}
