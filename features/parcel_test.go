package features

import (
	"fmt"
	"net/url"

	"github.com/google/uuid"
)

// parcel is a body to ingest, and the objects that it holds.
type parcel struct {
	body    []byte
	objects []object
}

// first is the object that steps mean by "it".
func (p parcel) first() object { return p.objects[0] }

func (p parcel) id() string { return idOf(p.first()) }

func idOf(o object) string { return value{o}.text("id") }

func objectPath(id string) string { return "/api/objects/" + url.PathEscape(id) }

func bundleOf(objects ...object) parcel {
	return parcel{encode(object{"type": "bundle", "id": "bundle--" + uuid.NewString(), "objects": objects}), objects}
}

// stixObject has a new id, and the properties given as name, value, name, value.
func stixObject(kind string, properties ...any) object {
	o := object{"type": kind, "spec_version": "2.1", "id": kind + "--" + uuid.NewString()}
	for i := 0; i < len(properties); i += 2 {
		o[properties[i].(string)] = properties[i+1]
	}
	return o
}

// dated is stixObject for the types that have timestamps.
func dated(kind string, properties ...any) object {
	return stixObject(kind, append([]any{"created", "2024-01-01T00:00:00.000Z", "modified", "2024-01-01T00:00:00.000Z"}, properties...)...)
}

func indicator(properties ...any) object {
	return dated("indicator", append([]any{
		"name", "Beacon", "valid_from", "2024-01-01T00:00:00Z", "pattern_type", "stix", "pattern", "[domain-name:value = 'beacon.example']",
	}, properties...)...)
}

func indicators(count int) []object {
	objects := make([]object, count)
	for i := range objects {
		objects[i] = indicator("pattern", fmt.Sprintf("[domain-name:value = 'host-%d.example']", i))
	}
	return objects
}
