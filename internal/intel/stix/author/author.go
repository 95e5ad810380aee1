// Package author writes standard STIX 2.1.
//
// What it writes is stable: ids are derived, and the same input gives the same bytes.
// No property is ever null or an empty list, which the standard forbids.
package author

import (
	"crypto/sha256"
	"io"
	"iter"
	"reflect"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/custody/custody/internal/intel/stix"
)

// Object is a STIX object that is being written.
type Object map[string]any

// New starts a domain or relationship object.
func New(id string, created time.Time) Object {
	kind, _, _ := strings.Cut(id, "--")
	return Object{"type": kind, "spec_version": "2.1", "id": id, "created": Timestamp(created), "modified": Timestamp(created)}
}

// ID derives an id from what makes the object unique. It has the form of a UUID v4, which the standard asks of all but observables.
func ID(kind string, identity ...string) string {
	return kind + "--" + uuid.NewHash(sha256.New(), uuid.NameSpaceURL, []byte(kind+"\x00"+strings.Join(identity, "\x00")), 4).String()
}

// observableSpace is the standard's namespace for the ids of observables.
var observableSpace = uuid.MustParse("00abedb4-aa42-466c-9c01-fed23315a9b7")

// Observable starts an observable from its id-contributing properties, and gives it the standard's UUID v5.
func Observable(kind string, contributing Object) Object {
	canonical := jsontext.Value(contributing.JSON())
	_ = canonical.Canonicalize() // it has just been encoded
	o := Object{"type": kind, "spec_version": "2.1", "id": kind + "--" + uuid.NewSHA1(observableSpace, canonical).String()}
	for name, value := range contributing {
		o[name] = value
	}
	return o
}

// ID returns the object's id.
func (o Object) ID() string {
	id, _ := o["id"].(string)
	return id
}

// Of gives the object an id that only this owner's copy has.
func (o Object) Of(owner string) Object {
	kind, _, _ := strings.Cut(o.ID(), "--")
	return o.With("id", ID(kind, owner, o.ID()))
}

// With sets a property, unless the value is nil, or an empty string, list or dictionary.
func (o Object) With(name string, value any) Object {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Invalid:
		return o
	case reflect.Pointer:
		if v.IsNil() {
			return o
		}
	case reflect.String, reflect.Slice, reflect.Map:
		if v.Len() == 0 {
			return o
		}
	default:
	}
	o[name] = value
	return o
}

// Marked gives the object a TLP, if there is one.
func (o Object) Marked(level stix.TLP) Object {
	if level == stix.NoTLP {
		return o
	}
	return o.With("object_marking_refs", []string{level.MarkingID()})
}

// JSON returns the object with its properties sorted. Its values must be plain JSON data.
func (o Object) JSON() []byte {
	text, err := json.Marshal(o, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic("author: a property is not JSON data: " + err.Error())
	}
	return text
}

// Timestamp is the standard's form of a time.
func Timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000000Z") }

// Relationship starts a relationship.
func Relationship(id string, created time.Time, source, relation, target string) Object {
	return New(id, created).With("source_ref", source).With("relationship_type", relation).With("target_ref", target)
}

// Grouping starts the one grouping of a run, as the investigation context convention has it.
func Grouping(id string, created time.Time, name string, origin stix.Origin, refs []string) Object {
	return New(id, created).With("name", name).With("context", "investigation-context").With("object_refs",
		refs).With(stix.OriginProperty, origin)
}

// Encoded yields the JSON of each object.
func Encoded(objects []Object) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for _, object := range objects {
			if !yield(object.JSON()) {
				return
			}
		}
	}
}

// WriteBundle writes objects, each already JSON, as a bundle.
func WriteBundle(w io.Writer, id string, objects iter.Seq[[]byte]) error {
	var err error
	write := func(text []byte) {
		if err == nil {
			_, err = w.Write(text)
		}
	}
	write([]byte(`{"type":"bundle","id":"` + id + `"`))
	separator, end := `,"objects":[`, `}`
	for object := range objects {
		write([]byte(separator))
		write(object)
		if err != nil {
			return err
		}
		separator, end = `,`, `]}`
	}
	write([]byte(end))
	return err
}
