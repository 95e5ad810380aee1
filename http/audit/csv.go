package audit

import (
	"encoding/csv"
	"io"
	"strconv"
	"time"

	"github.com/custody/custody/internal/platform/spreadsheet"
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
			row[n] = spreadsheet.Cell(cell)
		}
		rows = append(rows, row)
	}
	out := csv.NewWriter(w)
	out.UseCRLF = true
	return out.WriteAll(rows)
}
