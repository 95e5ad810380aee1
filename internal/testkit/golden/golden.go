// Package golden holds what is stored for ever to files that show how a release stored it.
//
// The files are in testdata/golden, beside the test. What is in one is never edited, since old
// installations still hold the like: a field added later is omitzero, and is set on a further line.
package golden

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
)

// File returns the bytes of a golden file.
func File(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "golden", name))
	if err != nil {
		t.Fatalf("every stored format needs a golden file: %v", err)
	}
	return data
}

// JSON checks name.jsonl, in which each line is one stored T. Each must decode, and come out of the product's
// own encode as the same bytes. Between them, the lines must set every stored field, however deep.
func JSON[T any, Bytes ~[]byte](t testing.TB, name string, encode func(any) (Bytes, error)) {
	t.Helper()
	if err := check[T](File(t, name+".jsonl"), encode); err != nil {
		t.Errorf("%s.jsonl: %v", name, err)
	}
}

func check[T any, Bytes ~[]byte](lines []byte, encode func(any) (Bytes, error)) (faults error) {
	set := fields{reflect.TypeFor[T]().String(): false}
	for line := range bytes.Lines(lines) {
		line = bytes.TrimSpace(line)
		var value T
		if err := json.Unmarshal(line, &value); err != nil {
			return err
		}
		if again, err := encode(value); err != nil {
			return err
		} else if !bytes.Equal(again, line) {
			faults = errors.Join(faults, fmt.Errorf("stored as %s\nwritten again as %s", line, []byte(again)))
		}
		set.note(reflect.TypeFor[T]().String(), reflect.ValueOf(value))
	}
	for _, path := range slices.Sorted(maps.Keys(set)) {
		if !set[path] {
			faults = errors.Join(faults, fmt.Errorf("no line sets %s", path))
		}
	}
	return faults
}

// fields says, by path, whether a field has been seen with a value.
type fields map[string]bool

func (set fields) note(path string, value reflect.Value) {
	filled := !value.IsZero()
	switch value.Kind() {
	case reflect.Pointer:
		if filled {
			set.note(path, value.Elem())
		}
	case reflect.Slice, reflect.Map:
		filled = value.Len() > 0
		for _, element := range value.Seq2() {
			set.note(path+"[]", element)
		}
	case reflect.Struct:
		for field, member := range value.Fields() {
			if (field.IsExported() || field.Anonymous) && field.Tag.Get("json") != "-" {
				set.note(path+"."+field.Name, member)
			}
		}
	}
	set[path] = set[path] || filled
}
