package workbench

import (
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/commands/source"
)

// setting is a field of a request that null puts back to its default. Unlike a pointer, it tells null from absence.
type setting[T any] struct{ field source.Field[T] }

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (s *setting[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	s.field.Set = true
	return json.UnmarshalDecode(decoder, &s.field.Value)
}

// Schema implements [huma.SchemaProvider].
func (setting[T]) Schema(registry huma.Registry) *huma.Schema {
	schema := huma.SchemaFromType(registry, reflect.TypeFor[T]())
	schema.Nullable = true
	return schema
}

type credentialJSON struct {
	Header   string `json:"header,omitempty"`
	Value    string `json:"value,omitempty"`
	Username string `json:"username,omitempty"`
	Password string `json:"password,omitempty"`
}

// SourceOptionsJSON are the settings of a source that may be left out.
type SourceOptionsJSON struct {
	URL             setting[string]         `json:"url,omitzero"`
	Credential      setting[credentialJSON] `json:"credential,omitzero" doc:"{header, value} or {username, password}. It is never shown."`
	IntervalMinutes setting[int]            `json:"interval_minutes,omitzero" doc:"60 unless given."`
	TLP             setting[string]         `json:"tlp,omitzero" doc:"Marks what arrives without a marking."`
	Reliability     setting[string]         `json:"reliability,omitzero" doc:"A to F."`
	ExpireAfterDays setting[int]            `json:"expire_after_days,omitzero" doc:"From the last poll that listed a value."`
	Column          setting[string]         `json:"column,omitzero" doc:"The column of a table that holds the values."`
	Enabled         setting[bool]           `json:"enabled,omitzero"`
}

func (o SourceOptionsJSON) named(name source.Field[string]) source.Edit {
	credential := o.Credential.field
	return source.Edit{
		Name: name, URL: o.URL.field, TLP: o.TLP.field, Reliability: o.Reliability.field, Column: o.Column.field,
		IntervalMinutes: o.IntervalMinutes.field, ExpireAfterDays: o.ExpireAfterDays.field, Enabled: o.Enabled.field,
		Credential: source.Field[source.Credential]{Set: credential.Set, Value: (*source.Credential)(credential.Value)},
	}
}

type newSourceJSON struct {
	Name string `json:"name"`
	Kind string `json:"kind" doc:"taxii, misp, stix, csv, list or push"`
	SourceOptionsJSON
}

func (n newSourceJSON) edit() source.Edit {
	return n.named(source.Field[string]{Set: true, Value: &n.Name})
}

type sourceEditJSON struct {
	Name setting[string] `json:"name,omitzero"`
	Kind string          `json:"kind,omitempty" doc:"It cannot change."`
	SourceOptionsJSON
}

func (e sourceEditJSON) edit() source.Edit { return e.named(e.Name.field) }
