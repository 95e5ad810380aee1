package jsonscan_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/custody/custody/internal/platform/jsonscan"
)

func FuzzFlatAgreesWithTheScanner(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-0.5e+3,true,false,null,{}],"b\u00e9":"x\/\\\"\n\ud83d\ude00\ud83d","c":[]}`, ` { "a" : [ 1 , 2 ] } `, `"\u0041\u00"`,
		`{"a":1,}`, `[1,]`, `01`, `1.`, `-`, `tru`, `"\x"`, "\"\t\"", `{"a" 1}`, `{1:2}`, `[1 2]`, `"\`, `"\ud83d\u"`, "\"\xff\"", ``, `[}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var flat jsonscan.Flat
		size, err := flat.Parse(text)
		scanner := jsonscan.NewScanner(bytes.NewReader(text), jsonscan.FlatDepth)
		whole, _, wantErr := scanner.Capture(len(text))
		if (err == nil) != (wantErr == nil) || err == nil && int64(size) != scanner.Position().Offset {
			t.Fatalf("got %d, %v; the scanner %v, %v", size, err, scanner.Position(), wantErr)
		}
		if err != nil {
			return
		}
		var got, want []string
		for _, n := range flat.Nodes {
			if n.Kind == jsonscan.String {
				got = append(got, string(n.Text))
			}
		}
		jsonscan.EachString(whole.Raw(), func(content []byte, isName bool, _, _ int) {
			if !isName {
				want = append(want, string(content))
			}
		})
		if !slices.Equal(got, want) || int(flat.Nodes[0].End) != len(flat.Nodes) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
