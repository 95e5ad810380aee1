package api

import (
	"iter"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Lazy is JSON that is fetched only when the answer reaches it, so a long answer is never in memory whole.
type Lazy func() ([]byte, error)

// MarshalJSON implements [json.Marshaler].
func (l Lazy) MarshalJSON() ([]byte, error) { return l() }

// LazyList is an array whose items are fetched in the same way.
type LazyList[T any] iter.Seq2[T, error]

// MapLazily is [Map] for a [LazyList].
func MapLazily[From, To any](items iter.Seq2[From, error], convert func(From) To) LazyList[To] {
	return func(yield func(To, error) bool) {
		items(func(item From, err error) bool { return yield(convert(item), err) })
	}
}

// MarshalJSONTo implements [json.MarshalerTo].
func (l LazyList[T]) MarshalJSONTo(out *jsontext.Encoder) error {
	if err := out.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	for item, err := range l {
		if err != nil {
			return err
		}
		if err := json.MarshalEncode(out, &item); err != nil {
			return err
		}
	}
	return out.WriteToken(jsontext.EndArray)
}

// Schema implements [huma.SchemaProvider].
func (LazyList[T]) Schema(r huma.Registry) *huma.Schema {
	return r.Schema(reflect.TypeFor[[]T](), true, "")
}

// heldBytes is about how much text an answer keeps in memory until it is sent. What is lazy counts for nothing.
func heldBytes(v reflect.Value) (sum int) {
	switch v.Kind() {
	case reflect.String:
		return v.Len()
	case reflect.Pointer, reflect.Interface:
		return heldBytes(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			sum += heldBytes(v.Field(i))
		}
	case reflect.Map:
		for _, item := range v.Seq2() {
			sum += heldBytes(item)
		}
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			return v.Len()
		}
		for i := range v.Len() {
			sum += heldBytes(v.Index(i))
		}
	}
	return sum
}
