package stix_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/custody/custody/internal/intel/stix"
)

func parse(t testing.TB, raw string) *stix.Object {
	t.Helper()
	o, err := stix.Parse([]byte(raw))
	if err != nil {
		t.Fatalf("%s: %v", raw, err)
	}
	return o
}

func object(t testing.TB, stixType, properties string) *stix.Object {
	t.Helper()
	return parse(t, fmt.Sprintf(`{"type":%q,"id":"the-id",%s}`, stixType, properties))
}

func TestEditsLeaveTheRestAsSent(t *testing.T) {
	o := parse(t, `{ "\u0061": 1e200000, "type": "t", "id": "\ud800 \u0000", "z": 1.50 }`)
	const middle = `"type":"t","id":"\ud800 \u0000"`
	for _, c := range []struct {
		got  *stix.Object
		want string
	}{
		{o.Without("absent"), `{"\u0061":1e200000,` + middle + `,"z":1.50}`},
		{o.Without("a"), `{` + middle + `,"z":1.50}`},
		{o.Without("z"), `{"\u0061":1e200000,` + middle + `}`},
		{o.With("a", []byte("[ 60 ]")), `{"\u0061":[60],` + middle + `,"z":1.50}`},
		{o.With("n", []byte("60")), `{"\u0061":1e200000,` + middle + `,"z":1.50,"n":60}`},
		{o.Without("a").Without("z").Without("id").Without("type").With("n", []byte("1")), `{"n":1}`},
	} {
		if string(c.got.Raw()) != c.want {
			t.Errorf("got %s, want %s", c.got.Raw(), c.want)
		}
	}
}

func TestLoneSurrogatesKeepIDsApart(t *testing.T) {
	a, b := parse(t, `{"type":"t","id":"\ud800"}`), parse(t, `{"type":"t","id":"\ud801"}`)
	if a.ID() == b.ID() || a.Digest() == b.Digest() || !utf8.ValidString(a.ID()) {
		t.Errorf("got %q and %q", a.ID(), b.ID())
	}
}

func TestDigestIgnoresSpelling(t *testing.T) {
	a := parse(t, `{"type":"t","id":"é/","x":{"p":1,"q":2}}`)
	b := parse(t, `{"x": {"q": 2, "p": 1}, "\u0069d": "\u00E9\/", "type": "t"}`)
	if a.Digest() != b.Digest() {
		t.Errorf("got %x and %x", a.Digest(), b.Digest())
	}
}

func TestModifiedSortsAsInstants(t *testing.T) {
	modified := func(stamp string) string { return object(t, "t", `"modified":"`+stamp+`"`).Modified() }
	previous := ""
	for _, equal := range [][]string{
		{"2016-12-31T23:59:59.9Z"},
		{"2016-12-31T23:59:60Z", "2017-01-01T00:59:60+01:00"},
		{"2017-01-01T00:00:00Z", "2017-01-01T00:00:00.000Z", "2016-12-31T19:00:00-05:00", "2017-01-01"},
		{"2017-01-01T00:00:00.0000000001Z"},
		{"2017-01-01T00:00:00.0000000002Z"},
		{"2017-01-01T00:00:00.1Z", "2017-01-01T02:00:00.100+02:00"},
		{"2017-01-01T00:00:10Z"},
	} {
		first := modified(equal[0])
		for _, stamp := range equal {
			if got := modified(stamp); got != first || got <= previous {
				t.Errorf("%s: got %q, want %q and after %q", stamp, got, first, previous)
			}
		}
		previous = first
	}
	for _, stamp := range []string{"", "soon", "2017-02-30T00:00:00Z", "9999-12-31T23:00:00-05:00"} {
		if got := modified(stamp); got != "" {
			t.Errorf("%q: got %q", stamp, got)
		}
	}
}

func TestLabel(t *testing.T) {
	for _, c := range [][3]string{
		{"malware", `"name":" Toy\n Loader\u0000"`, `Toy Loader\x00`},
		{"url", `"name":" ","value":"http://bad.example"`, "http://bad.example"},
		{"file", `"hashes":{"MD5":"m","sha256":"s","SHA-1":"o"}`, "s"},
		{"note", `"content":"` + strings.Repeat("é", 300) + `"`, strings.Repeat("é", 199) + "…"},
		{"autonomous-system", `"number":64496`, "AS64496"},
		{"network-traffic", `"protocols":["tcp","http"],"dst_port":80`, "tcp/http port 80"},
		{"marking-definition", `"definition":{"tlp":"red"}`, "TLP:RED"},
		{"x-custom", `"name":7`, "the-id"},
	} {
		if got := object(t, c[0], c[1]).Label(); got != c[2] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[2])
		}
	}
}

func TestPrintable(t *testing.T) {
	if got := stix.Printable("é\x00\xff\ufffd\n"); got != `é\x00\xff`+"\ufffd\n" {
		t.Errorf("got %q", got)
	}
}

func TestWords(t *testing.T) {
	words := object(t, "t", `"name":"APT-28 Straße","description":"Café,\napt ΟΔΟΣ","x":"other"`).Words()
	if want := stix.Words("Apt 28 STRASSE cafe\u0301 οδος"); len(words) != 5 || !slices.Equal(words, want) {
		t.Errorf("got %v, want %v", words, want)
	}
	if slices.Contains(words, stix.Words("caf")[0]) || len(stix.Words(" -- ")) != 0 {
		t.Error("found what is no whole word")
	}
}

func TestWordsOfALongTextAreDistinct(t *testing.T) {
	var text strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&text, "w%d ", i%10_000)
	}
	if got := len(stix.Words(text.String())); got != 10_000 {
		t.Errorf("got %d words", got)
	}
}

func TestOnlyTheFirstWordsOfALongTextAreKept(t *testing.T) {
	var spaced, unspaced strings.Builder
	for i := range 200_000 {
		fmt.Fprintf(&spaced, "w%d ", i)
		unspaced.WriteRune('一' + rune(i%20_000))
	}
	for _, text := range []string{spaced.String(), unspaced.String()} {
		words := stix.WordsOf(text)
		if len(words) != 10_000 || cap(words) > 100_000 || !slices.Contains(words, stix.Words(string([]rune(text)[:2]))[0]) {
			t.Errorf("%.10s: got %d words, in room for %d", text, len(words), cap(words))
		}
	}
}

func TestManyShortTextsCostNoMoreThanOneLongOne(t *testing.T) {
	aliases := make([]string, 400_000)
	for i := range aliases {
		aliases[i] = fmt.Sprint("w", i)
	}
	o := parse(t, `{"type":"malware","id":"m","aliases":["`+strings.Join(aliases, `","`)+`"]}`)
	var words []int64
	var names []string
	if made := testing.AllocsPerRun(1, func() { words, names = o.Words(), o.IndexedNames() }); made > 200_000 {
		t.Errorf("%.0f allocations", made)
	}
	if !slices.Equal(words, stix.WordsOf(strings.Join(aliases, " "))) {
		t.Error("they give other words than one text of them all")
	}
	if !slices.Equal(names, aliases[:stix.MostIndexed]) || !slices.Equal(o.Names(), aliases) {
		t.Errorf("%d names are indexed, of %d", len(names), len(o.Names()))
	}
}

func TestADenseObjectIsBounded(t *testing.T) {
	listing := func(property, format string, count int) *stix.Object {
		var list []byte
		for i := range count {
			list = fmt.Appendf(list, `,"`+format+`"`, i)
		}
		return object(t, "malware", `"`+property+`":[`+string(list[1:])+`]`)
	}
	if r := listing("x_links", "https://h%d.example/", 50_000).TooManyValues(); r != nil {
		t.Errorf("at the limit: %+v", r)
	}
	if r := listing("x_links", "https://h%d.example/", 50_001).TooManyValues(); r == nil || r.Code != stix.TooLarge {
		t.Errorf("past the limit: %+v", r)
	}
	o := listing("sample_refs", "file--%d", stix.MostIndexed+1)
	if all := o.Refs(); len(all) != stix.MostIndexed+1 || !slices.Equal(o.IndexedRefs(), all[:stix.MostIndexed]) {
		t.Errorf("%d references, and %d of them indexed", len(all), len(o.IndexedRefs()))
	}
}

func TestRefs(t *testing.T) {
	got := object(t, "observed-data", `"object_refs":["a","a","",7,"b"],"created_by_ref":"x","x_mitre_modified_by_ref":"x",
		"object_marking_refs":["x"],"granular_markings":[{"marking_ref":"x"}],"href":"x",
		"objects":{"0":{"dst_ref":"1"}},"extensions":{"e":{"parts":[{"body_raw_ref":"a"}]}}`).Refs()
	if want := "[{object_refs a} {object_refs b} {body_raw_ref a}]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, raw := range []string{
		tool, `[]`, "{\"type\":\"url\",\"id\":\"\xe9\",\"value\":\"hxxp://A[.]example/\\u0000\"}",
		`{"type":"indicator","id":"\ud800","pattern":"[file:hashes.MD5 IN ('a')]","modified":"2016-12-31T23:59:60.10Z"}`,
		`{"type":"observed-data","id":"a","objects":{"0":{"hashes":{"\u0000":"T1"}}},"x_refs":["b"],"labels":["tlp:red"]}`,
	} {
		f.Add([]byte(raw))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		o, err := stix.Parse(raw)
		if err != nil {
			return
		}
		project(o)
		if !json.Valid(o.Raw()) || !utf8.Valid(o.Raw()) || !utf8.ValidString(o.ID()) {
			t.Fatalf("kept %q", o.Raw())
		}
		if again := parse(t, string(o.Raw())); !bytes.Equal(again.Raw(), o.Raw()) {
			t.Fatalf("reads back as %s", again.Raw())
		}
		if moved := o.Without("id").With("id", o.Get("id").Raw()); moved.Digest() != o.Digest() {
			t.Fatalf("%s has another digest", moved.Raw())
		}
		shown := []string{o.Label(), o.Modified()}
		for _, v := range o.Values() {
			shown = append(shown, v.Text, v.Algorithm)
		}
		if all := strings.Join(shown, " "); stix.Printable(all) != all {
			t.Fatalf("not printable: %q", shown)
		}
	})
}

// project asks of an object all that a projection does.
func project(o *stix.Object) {
	o.Digest()
	o.Words()
	o.Refs()
	o.Values()
	o.Marking()
	o.Modified()
	o.Label()
}
