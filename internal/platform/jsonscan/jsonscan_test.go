package jsonscan_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/internal/platform/jsonscan"
)

func parse(t *testing.T, text string) jsonscan.Value {
	t.Helper()
	v, err := jsonscan.Parse([]byte(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return v
}

func seed(f *testing.F) {
	for _, text := range []string{
		``, ` `, `0`, `-`, `01`, `1.`, `-0.5E+3`, `1e200000`, `tru`, `null `, `[1,]`, `[,1]`, `[1 2]`, `[}`,
		`{"a"}`, `{"a":1,}`, `{} {}`,
		` { "a" : [ 1 , true , { } , [ ] ] ,` + "\r\n\t" + `"b c" : "x y" } `, `{"a":1,"\u0061":2}`, `[{"a":{"b":1,"b":1}}]`,
		`{"a":{"a":1},"b":{"a":1}}`, `"\ud83d\ude00\u0000\/\\"`, `"\ud800"`, `"\x"`, `"\u12g4"`, "\"caf\xe9\"",
		"\"12345678\x1f12345678\"",
		`["a long string with ] and , and \" in it","é\\"]`,
	} {
		f.Add([]byte(text))
	}
}

func FuzzScannerAgreesWithJSONText(f *testing.F) {
	seed(f)
	f.Fuzz(func(t *testing.T, text []byte) {
		valid := jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		whole, wholeErr := jsonscan.Parse(text)
		if (wholeErr == nil) != valid {
			t.Fatalf("got %v, but jsontext says valid=%v", wholeErr, valid)
		}

		s := jsonscan.NewScanner(iotest.DataErrReader(iotest.OneByteReader(bytes.NewReader(text))), jsonscan.MaxDepth)
		streamed, _, err := s.Capture(len(text))
		if err == nil {
			err = s.End()
		}
		if fmt.Sprint(err) != fmt.Sprint(wholeErr) {
			t.Fatalf("byte by byte: %v; at once: %v", err, wholeErr)
		}
		if !valid {
			return
		}
		var compact bytes.Buffer
		if err := json.Compact(&compact, text); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(whole.Raw(), compact.Bytes()) || !bytes.Equal(streamed.Raw(), compact.Bytes()) {
			t.Fatalf("got %q and %q, want %q", whole.Raw(), streamed.Raw(), compact.Bytes())
		}
	})
}

func FuzzValueAgreesWithDecoders(f *testing.F) {
	seed(f)
	f.Fuzz(func(t *testing.T, text []byte) {
		v, err := jsonscan.Parse(text)
		if err != nil {
			return
		}
		if v, _ = v.ValidUTF8(); !utf8.Valid(v.Raw()) || !json.Valid(v.Raw()) {
			t.Fatalf("recoded to %q", v.Raw())
		}
		// The decoders replace lone surrogates.
		if !jsontext.Value(v.Raw()).IsValid(jsontext.AllowDuplicateNames(true)) {
			return
		}
		if unique := jsontext.Value(v.Raw()).IsValid(); v.RepeatsName() == unique {
			t.Fatalf("RepeatsName is %v", unique)
		}
		var want any
		decoder := json.NewDecoder(bytes.NewReader(v.Raw()))
		decoder.UseNumber()
		if err := decoder.Decode(&want); err != nil || !reflect.DeepEqual(decode(v), want) {
			t.Fatalf("got %v, want %v (%v)", decode(v), want, err)
		}
		respelt, _ := json.Marshal(want)
		if !v.RepeatsName() && !bytes.Equal(v.AppendCanonical(nil), parse(t, string(respelt)).AppendCanonical(nil)) {
			t.Fatalf("%s has another canonical form", respelt)
		}
	})
}

func decode(v jsonscan.Value) any {
	switch v.Raw()[0] {
	case '{':
		members := map[string]any{}
		for name, member := range v.Members() {
			members[name] = decode(member)
		}
		return members
	case '[':
		items := []any{}
		for item := range v.Items() {
			items = append(items, decode(item))
		}
		return items
	case '"':
		text, _ := v.Text()
		return text
	case 't', 'f':
		return v.Bool()
	case 'n':
		return nil
	}
	return json.Number(v.Raw())
}

func TestCanonicalFormsOfDifferentValuesDiffer(t *testing.T) {
	seen := map[string]string{}
	for _, text := range []string{
		`9007199254740992`, `9007199254740993`, `"9007199254740993"`, `"\ud800"`, `"\ud801"`, `"\\ud800"`, `"\ufffd"`,
		`[1,2]`, `[2,1]`, `[12]`, `[[1],2]`, `[[1,2]]`, `["a","b"]`, `["ab"]`, `{"a":"b"}`, `{"b":"a"}`, `{}`, `[]`, `null`, `""`,
		`{"a":{"b":1},"c":2}`, `{"a":{"b":1,"c":2}}`,
	} {
		form := string(parse(t, text).AppendCanonical(nil))
		if other, ok := seen[form]; ok {
			t.Errorf("%s and %s are conflated", text, other)
		}
		seen[form] = text
	}
}

func TestRepeatsNameAmongMany(t *testing.T) {
	var members string
	for i := range 100 {
		members += fmt.Sprintf(`"%d":0,`, i)
	}
	if parse(t, `{`+members+`"x":0}`).RepeatsName() || !parse(t, `{`+members+`"50":0}`).RepeatsName() {
		t.Error("the verdict is wrong")
	}
}

func TestCaptureAtItsLimit(t *testing.T) {
	for limit, want := range map[int][2]string{7: {`[1,2,3]`, ``}, 6: {``, `[1,2,3`}} {
		s := jsonscan.NewScanner(strings.NewReader(`[1, 2, 3] `), 1)
		v, head, err := s.Capture(limit)
		if got := [2]string{string(v.Raw()), string(head)}; got != want || err != nil || s.End() != nil {
			t.Errorf("limit %d: got %q, %v", limit, got, err)
		}
	}
}

func TestWalkVisitsInnerMembersFirst(t *testing.T) {
	var got []string
	parse(t, `[{"a":[{"\u0062":1}],"c":{}},2]`).Walk(func(name []byte, v jsonscan.Value) {
		got = append(got, fmt.Sprintf("%s=%s", name, v.Raw()))
	})
	if want := []string{`b=1`, `a=[{"\u0062":1}]`, `c={}`}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestNumberAndAbsentValues(t *testing.T) {
	v := parse(t, `{"n":-2.5e1,"huge":1e200000,"s":"1"}`)
	if n, ok := v.Get("n").Number(); n != -25 || !ok {
		t.Errorf("n: got %v, %v", n, ok)
	}
	if n, ok := v.Get("huge").Number(); !math.IsInf(n, 1) || !ok {
		t.Errorf("huge: got %v, %v", n, ok)
	}
	if _, ok := v.Get("s").Number(); ok {
		t.Error("a string passed for a number")
	}
	absent := v.Get("N").Get("deeper")
	_, isText := absent.Text()
	_, isNumber := absent.Number()
	if absent.Exists() || absent.Bool() || absent.RepeatsName() || isText || isNumber || slices.Collect(absent.Items()) != nil {
		t.Error("an absent value has content")
	}
}
