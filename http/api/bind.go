package api

import (
	"math"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

// bind fills a route's input. A field named Body is the JSON body. A field tagged path,
// query or header is that parameter: a string, int, int64, float64, bool or time.Time, or
// a pointer to one where absence matters. The tags default, minimum, maximum, enum and
// format:"uuid" are enforced here and shown in the OpenAPI document; [checkTags] refuses any other.
func bind(c *Call, inputs inputFields, in any) error {
	query, err := url.ParseQuery(c.Request.URL.RawQuery)
	if err != nil {
		return fault.Invalid("the query string is not URL-encoded: write %% as %%25 and ; as %%3B")
	}
	if err := c.applyAsOf(query); err != nil {
		return err
	}
	value := reflect.ValueOf(in).Elem()
	for _, p := range inputs.parameters {
		var text string
		switch p.place {
		case "path":
			text = pathValue(c, p.name)
		case "query":
			text = query.Get(p.name)
		case "header":
			text = c.Request.Header.Get(p.name)
		}
		if p.place != "path" && strings.TrimSpace(text) == "" {
			if text = p.byDefault; text == "" {
				continue
			}
		}
		if err := setParameter(value.FieldByIndex(p.Index), p.Tag, p.name, text); err != nil {
			return err
		}
	}
	if precondition, ok := in.(interface{ applyTo(*Call) }); ok {
		precondition.applyTo(c)
	}
	if inputs.body != nil {
		return c.readJSON(c.route, value.FieldByIndex(inputs.body).Addr().Interface())
	}
	return nil
}

// inputFields are the fields that [bind] fills, found once for a route.
type inputFields struct {
	parameters []parameterField
	// body is the index of the field Body, if there is one.
	body []int
}

type parameterField struct {
	reflect.StructField
	place, name, byDefault string
}

func fieldsOf(in reflect.Type) (inputs inputFields) {
	for _, field := range reflect.VisibleFields(in) {
		if place, name := parameter(field); place != "" {
			inputs.parameters = append(inputs.parameters, parameterField{field, place, name, field.Tag.Get("default")})
		}
	}
	if body, ok := in.FieldByName("Body"); ok {
		inputs.body = body.Index
	}
	return inputs
}

func parameter(field reflect.StructField) (place, name string) {
	for _, place := range []string{"path", "query", "header"} {
		if name := field.Tag.Get(place); name != "" {
			return place, name
		}
	}
	return "", ""
}

// pathValue undoes the encoding that chi leaves in place whenever it routed on the raw path.
func pathValue(c *Call, name string) string {
	text := chi.URLParam(c.Request, name)
	if c.Request.URL.RawPath == "" {
		return text
	}
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func setParameter(target reflect.Value, tag reflect.StructTag, name, text string) (err error) {
	if err := input.Text(name, text); err != nil {
		return err
	}
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	switch to := target.Addr().Interface().(type) {
	case *time.Time:
		*to, err = input.Time(name, text)
	case *bool:
		*to, err = input.Bool(name, text)
	case *float64:
		if *to, err = strconv.ParseFloat(strings.TrimSpace(text), 64); err != nil || math.IsNaN(*to) {
			return fault.Invalid("%s must be a number", name)
		}
		err = inRange(tag, name, *to)
	case *int, *int64:
		n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
		if err != nil {
			return fault.Invalid("%s must be a whole number", name)
		}
		target.SetInt(n)
		return inRange(tag, name, float64(n))
	default:
		if allowed := tag.Get("enum"); allowed != "" {
			text, err = input.Enum(name, text, strings.Split(allowed, ",")...)
		} else if tag.Get("format") == "uuid" {
			text, err = input.UUID(name, text)
		}
		target.SetString(text)
	}
	return err
}

func inRange(tag reflect.StructTag, name string, n float64) error {
	if least, err := strconv.ParseFloat(tag.Get("minimum"), 64); err == nil && n < least {
		return fault.Invalid("%s must be at least %s", name, tag.Get("minimum"))
	}
	if most, err := strconv.ParseFloat(tag.Get("maximum"), 64); err == nil && n > most {
		return fault.Invalid("%s must be at most %s", name, tag.Get("maximum"))
	}
	return nil
}
