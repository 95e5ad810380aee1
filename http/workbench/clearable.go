package workbench

import (
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// clearable is a text in a request that null clears. Unlike a pointer, it tells null from a field that was left out.
type clearable struct {
	// text is nil if it was left out, and empty for null.
	text *string
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (c *clearable) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	c.text = new("")
	return json.UnmarshalDecode(decoder, c.text)
}

// Schema implements [huma.SchemaProvider].
func (clearable) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Nullable: true}
}

// dueOf returns a due time as the commands keep it, or nil for none.
func dueOf(text string) *time.Time {
	due, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		return nil
	}
	return &due
}

func inUTC(t *time.Time) *time.Time {
	if t == nil {
		return nil
	}
	return new(t.UTC())
}
