package features

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// object is a JSON object to send.
type object = map[string]any

// value is JSON that was read. Its numbers keep every digit.
type value struct{ raw any }

func parse(text []byte) (v value, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&v.raw)
	return v, err
}

// encode is for what the steps build or parse, which is always JSON.
func encode(v any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(text.Bytes())
}

// at follows a path such as "objects.0.id". What is not there is null.
func (v value) at(path string) value {
	for name := range strings.SplitSeq(path, ".") {
		if i, err := strconv.Atoi(name); err == nil && i < len(v.list()) {
			v = v.list()[i]
		} else {
			v = value{v.fields()[name]}
		}
	}
	return v
}

func (v value) text(path string) string { return v.at(path).String() }

func (v value) number(path string) float64 {
	n, _ := strconv.ParseFloat(v.text(path), 64)
	return n
}

func (v value) has(field string) bool {
	_, found := v.fields()[field]
	return found
}

func (v value) fields() object {
	fields, _ := v.raw.(object)
	return fields
}

func (v value) list() (items []value) {
	raw, _ := v.raw.([]any)
	for _, item := range raw {
		items = append(items, value{item})
	}
	return items
}

// String is a string itself, and any other value as JSON with sorted keys, so that equal values give equal text.
func (v value) String() string {
	switch raw := v.raw.(type) {
	case string:
		return raw
	case fmt.Stringer:
		return raw.String()
	}
	return string(encode(v.raw))
}

// column takes one field from each item.
func column(items []value, path string) (texts []string) {
	for _, item := range items {
		texts = append(texts, item.text(path))
	}
	return texts
}

// where keeps the items in which a field has this value.
func where(items []value, path, want string) (kept []value) {
	for _, item := range items {
		if item.text(path) == want {
			kept = append(kept, item)
		}
	}
	return kept
}
