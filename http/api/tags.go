package api

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
)

// byHandler is the tag with which a field of a JSON body lists its constraints, as in
// `minimum:"1" maximum:"6" byHandler:"minimum,maximum"`. Binding enforces none in a body: the handler or its
// command does, as other callers reach the command too. The list is the author's word that it does so for each.
const byHandler = "byHandler"

// checkTags refuses an input whose tags would have the OpenAPI document show a constraint that nothing enforces.
func checkTags(in reflect.Type) error {
	var errs []error
	for _, field := range reflect.VisibleFields(in) {
		var err error
		if place, name := parameter(field); place != "" {
			err = checkParameter(field, place, name)
		} else if field.Name == "Body" {
			err = errors.Join(checkBodyField(field), checkBody(field.Type, map[reflect.Type]bool{}))
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// checkParameter allows what [bind] enforces for the parameter's type.
func checkParameter(field reflect.StructField, place, name string) error {
	t := field.Type
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	var enforced []string
	switch {
	case t == reflect.TypeFor[int](), t == reflect.TypeFor[int64](), t == reflect.TypeFor[float64]():
		enforced = []string{"minimum", "maximum"}
	case t == reflect.TypeFor[bool](), t == reflect.TypeFor[time.Time]():
	case t.Kind() != reflect.String:
		return fmt.Errorf("%s: a parameter cannot be a %s", field.Name, field.Type)
	case field.Tag.Get("enum") != "":
		enforced = []string{"enum"}
	case field.Tag.Get("format") == "uuid":
		enforced = []string{"format"}
	}
	if place != "path" {
		enforced = append(enforced, "default")
	}
	for _, key := range constraints(field.Tag) {
		if key != place && !slices.Contains(enforced, key) {
			return fmt.Errorf("%s: binding does not enforce the tag %s on this parameter", field.Name, key)
		}
	}
	if text := field.Tag.Get("default"); text != "" {
		if err := setParameter(reflect.New(field.Type).Elem(), field.Tag, name, text); err != nil {
			return fmt.Errorf("%s: the default would be refused: %w", field.Name, err)
		}
	}
	return nil
}

// checkBody checks the fields of a body's type at every depth.
func checkBody(t reflect.Type, seen map[reflect.Type]bool) error {
	if seen[t] {
		return nil
	}
	seen[t] = true
	var errs []error
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return checkBody(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			errs = append(errs, checkBodyField(field), checkBody(field.Type, seen))
		}
	default:
	}
	return errors.Join(errs...)
}

func checkBodyField(field reflect.StructField) error {
	shown := slices.DeleteFunc(constraints(field.Tag), func(key string) bool { return key == byHandler })
	listed := strings.FieldsFunc(field.Tag.Get(byHandler), func(r rune) bool { return r == ',' })
	for _, key := range shown {
		if !slices.Contains(listed, key) {
			return fmt.Errorf("%s: binding does not enforce the tag %s in a body; enforce it in the command, and list it in %s",
				field.Name, key, byHandler)
		}
	}
	for _, key := range listed {
		if !slices.Contains(shown, key) {
			return fmt.Errorf("%s: %s lists %s, which the field does not have", field.Name, byHandler, key)
		}
	}
	return nil
}

var tagPair = regexp.MustCompile(`([^\s:"]+):"((?:[^"\\]|\\.)*)"`)

// constraints returns the keys of a tag, less those known to ask nothing of a caller.
// So a tag that a later huma learns to show counts as a constraint.
func constraints(tag reflect.StructTag) (keys []string) {
	for _, pair := range tagPair.FindAllStringSubmatch(string(tag), -1) {
		switch key, value := pair[1], pair[2]; {
		case key == "json", key == "doc", key == "example", key == "deprecated":
		case key == "required" && value == "false", key == "nullable" && value == "true":
		default:
			keys = append(keys, key)
		}
	}
	return keys
}
