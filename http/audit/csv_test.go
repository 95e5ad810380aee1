package audit

import (
	"bytes"
	"encoding/csv"
	"slices"
	"testing"

	"github.com/custody/custody/internal/access/auth"
)

func TestACellIsNeverAFormula(t *testing.T) {
	const data = `{"title":"=1+1, \"quoted\""}`
	for name, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "\t=1": "'\t=1", " =1": "' =1", "＝1": "'＝1",
		"ann": "ann", "o'neill, \"jo\"": "o'neill, \"jo\"", "": "",
	} {
		var out bytes.Buffer
		if err := writeCSV(&out, []eventJSON{{Actor: auth.Actor{Name: name}, Data: []byte(data)}}); err != nil {
			t.Fatal(err)
		}
		rows, err := csv.NewReader(&out).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		cell := func(column string) string { return rows[1][slices.Index(rows[0], column)] }
		if cell("actor_name") != want || cell("data") != data {
			t.Errorf("%q was written as %q with data %s", name, cell("actor_name"), cell("data"))
		}
	}
}
