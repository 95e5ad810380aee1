package workbench

import (
	"cmp"

	"github.com/custody/custody/commands/source"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/http/internal/wire"
)

// trialSourceJSON is a new source that need not have a name yet.
type trialSourceJSON struct {
	Name string `json:"name,omitempty"`
	Kind string `json:"kind" doc:"taxii, misp, stix, csv or list"`
	SourceOptionsJSON
}

// sourcePreviewJSON reads as the preview of an ingest does.
type sourcePreviewJSON struct {
	wire.Preview
	More bool `json:"more" doc:"The server has more events or pages than were fetched and counted."`
}

func (s *Sources) preview(c *api.Call, in struct{ Body trialSourceJSON }) (sourcePreviewJSON, error) {
	name := source.Field[string]{Set: true, Value: new(cmp.Or(in.Body.Name, "preview"))}
	p, err := s.Polls.Preview(c, c.By, in.Body.Kind, in.Body.named(name))
	return sourcePreviewJSON{wire.PreviewOf(p.Preview), p.More}, err
}
