package stix_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/testkit/corpus"
)

func corpusFile(t testing.TB, elem ...string) string {
	t.Helper()
	content, err := os.ReadFile(corpus.Path(t, elem...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestPatternVerdictsMatchTheOASISValidator(t *testing.T) {
	var cases []struct {
		Pattern json.RawMessage
		Valid   bool
	}
	if err := json.Unmarshal([]byte(corpusFile(t, "stix-patterns", "cases.json")), &cases); err != nil || len(cases) == 0 {
		t.Fatalf("read %d cases, %v", len(cases), err)
	}
	for _, c := range cases {
		if err := object(t, "indicator", `"pattern":`+string(c.Pattern)).PatternError(); (err == nil) != c.Valid {
			t.Errorf("%s: got %v, want valid=%v", c.Pattern, err, c.Valid)
		}
	}
}

func TestPublicFeedsAreReadWhole(t *testing.T) {
	patterns := 0
	err := fs.WalkDir(os.DirFS(corpus.Path(t, "stix")), ".", func(name string, _ fs.DirEntry, err error) error {
		if ext := path.Ext(name); err != nil || strings.Contains(name, "schemas/") || (ext != ".json" && ext != ".stix2") {
			return err
		}
		_, entries := read(t, corpusFile(t, "stix", name), roomy())
		for _, entry := range entries {
			if entry.Rejection != nil {
				t.Errorf("%s, entry %d: %s", name, entry.Index, entry.Rejection.Message)
				continue
			}
			o := entry.Object
			if err := o.PatternError(); err != nil {
				t.Errorf("%s: %v: %s", name, err, o.Text("pattern"))
			}
			if o.Get("modified").Exists() && o.Modified() == "" {
				t.Errorf("%s: cannot read the time %s", name, o.Get("modified").Raw())
			}
			if o.Get("pattern").Exists() {
				patterns++
			}
		}
		return nil
	})
	if err != nil || patterns < 1000 {
		t.Errorf("read %d patterns, %v", patterns, err)
	}
}

func BenchmarkEnterprise(b *testing.B) {
	body := corpusFile(b, "stix", "attack-enterprise", "enterprise-18.1-subset.json")
	form, entries := read(b, body, roomy())
	b.Run("survey", func(b *testing.B) {
		for b.Loop() {
			if _, err := stix.Survey(stix.Unpack(strings.NewReader(body), roomy()), roomy()); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("entries", func(b *testing.B) {
		for b.Loop() {
			for _, err := range stix.Entries(stix.Unpack(strings.NewReader(body), roomy()), form, roomy(), 0) {
				if err != nil {
					b.Fatal(err)
				}
			}
		}
	})
	b.Run("project", func(b *testing.B) {
		for b.Loop() {
			for _, entry := range entries {
				o, err := stix.Parse(entry.Object.Raw())
				if err != nil {
					b.Fatal(err)
				}
				project(o)
			}
		}
	})
}
