package golden

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

type part struct {
	Size  int  `json:"size"`
	Later bool `json:"later,omitzero"`
}

type whole struct {
	Parts   []part `json:"parts"`
	Scratch string `json:"-"`
}

func TestWhatAGoldenFileMustHold(t *testing.T) {
	encode := func(value any) ([]byte, error) { return json.Marshal(value) }
	for lines, want := range map[string]string{
		`{"parts":[{"size":1,"later":true}]}`:                                   "",
		`{"parts":[{"size":1}]}` + "\n" + `{"parts":[{"size":0,"later":true}]}`: "",
		``:                       "no line sets golden.whole",
		`{"parts":[]}`:           "no line sets golden.whole.Parts",
		`{"parts":[{"size":1}]}`: "no line sets golden.whole.Parts[].Later",
		`{"parts":[{"size":1,"later":true,"dropped":1}]}`: "written again as",
		`{"parts":[{"size":"1","later":true}]}`:           "/parts/0/size",
	} {
		err := check[whole]([]byte(lines), encode)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", lines, err, want)
		}
	}
}
