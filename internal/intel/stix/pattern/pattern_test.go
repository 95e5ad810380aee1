package pattern

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func TestEqualities(t *testing.T) {
	for source, want := range map[string]string{
		`[domain-name:value='bad.example']`:                                     `domain-name:value=bad.example`,
		`[file:hashes.'SHA-256' == 'a' OR (file:name IN ('b', 2, 'c'))]`:        `file:hashes.SHA-256=a file:name=b file:name=c`,
		`[a:b_refs[*].value = 'it\'s \\'] FOLLOWEDBY ([c:d[0] = ''])`:           `a:b_refs.value=it's \ c:d=`,
		`[a:b != 'x' AND a:b NOT = 'x' AND a:b NOT IN ('x') AND a:b LIKE 'x']`:  ``,
		`[a:b NOT != 'x' AND EXISTS a:c AND a:d = -1.5 AND a:e > h'00ff']`:      `a:b=x`,
		"/* why */ [a:b = 'AND'] // and so\n WITHIN .5 SECONDS REPEATS 2 TIMES": `a:b=AND`,
	} {
		equalities, err := Parse(source)
		var got []string
		for _, e := range equalities {
			got = append(got, e.Type+":"+strings.Join(e.Path, ".")+"="+e.Value)
		}
		if strings.Join(got, " ") != want || err != nil {
			t.Errorf("%s: got %q, %v", source, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for source, want := range map[string]string{
		``:                            "ends too early",
		`[a:b = 'x'`:                  "ends too early, at byte 10",
		`[a:b = 'x' AND a:c = ]`:      "grammar at byte 21",
		`[a:b = 'C:\x']`:              "grammar at byte 7",
		`[file:hashes.SHA-256 = 'x']`: "grammar at byte 13",
		`[a:b = 1] REPEATS 1 TIMES REPEATS 2 TIMES`:     "repeats the qualifier REPEATS at byte 26",
		strings.Repeat("(", 1e6):                        "nests deeper",
		"[a:b = '" + strings.Repeat("x", maxLength):     "longer than",
		"[a:b IN (" + strings.Repeat(",", maxTokens+10): "tokens",
	} {
		if _, err := Parse(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50s: got %v, want %q", source, err, want)
		}
	}
}

func orList(n int) string {
	comparisons := make([]string, n)
	for i := range comparisons {
		comparisons[i] = fmt.Sprintf("file:hashes.'SHA-256' = '%064x'", i)
	}
	return "[" + strings.Join(comparisons, " OR ") + "]"
}

func TestLongFlatList(t *testing.T) {
	if got, err := Parse(orList(20_000)); len(got) != 20_000 || err != nil {
		t.Errorf("got %d equalities, %v", len(got), err)
	}
}

func FuzzShortcutAgreesWithGrammar(f *testing.F) {
	for _, source := range []string{
		`[domain-name:value = 'bad.example']`, `[ file:hashes.'SHA-256'='a=b]' ]`, `[NOT:a = 'x']`, `[a:'b.c' = 'x']`, `[a:t'x' = 'x']`,
		`[a:b = 'x' OR a:b = 'y']`, `[a:b != 'x']`, `[a:b = ']`, `[a:IN.h = '']`, "[a:b = '\xff\x00']",
		`([a:b[*] IN (1)] WITHIN 1 SECONDS)`,
	} {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		want, err := parseFully(source)
		if got, ok := parseSingle(source); ok && !reflect.DeepEqual([]Equality{got}, want) {
			t.Fatalf("the shortcut gives %+v, the grammar %+v, %v", got, want, err)
		}
		if err != nil && len(err.Error()) > 100 {
			t.Fatalf("the message is long: %v", err)
		}
	})
}

func FuzzQuoteReadsBack(f *testing.F) {
	for _, value := range []string{"", `C:\dir\`, `x' OR a:b = 'y`, "line\nbreak"} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if got, err := Parse("[a:b = " + Quote(value) + "]"); err != nil || len(got) != 1 || got[0].Value != value {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for name, source := range map[string]string{
		"single": `[domain-name:value = 'bad.example']`,
		"group":  `([domain-name:value = 'bad.example'])`,
		"list":   orList(1000),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Parse(source); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
