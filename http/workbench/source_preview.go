package workbench

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/commands/source"
	"github.com/custody/custody/http/api"
)

// trialSourceJSON is a new source that need not have a name yet.
type trialSourceJSON struct {
	Name string `json:"name,omitempty"`
	Kind string `json:"kind" doc:"taxii, misp, stix, csv or list"`
	SourceOptionsJSON
}

// sourcePreviewJSON reads as the preview of an ingest does.
type sourcePreviewJSON struct {
	Preview   bool                     `json:"preview"`
	Received  int                      `json:"received"`
	Filed     int                      `json:"filed"`
	Unfiled   int                      `json:"unfiled"`
	Rejected  int                      `json:"rejected"`
	Unchanged int                      `json:"unchanged" doc:"The entries that the workspace already has."`
	More      bool                     `json:"more" doc:"The server has more events or pages than were fetched and counted."`
	Objects   []sourcePreviewEntryJSON `json:"objects" doc:"The first 100."`
}

type sourcePreviewEntryJSON struct {
	Index     int                        `json:"index"`
	ID        *string                    `json:"id"`
	Outcome   string                     `json:"outcome" enum:"filed,unfiled,rejected"`
	Warnings  []sourcePreviewWarningJSON `json:"warnings" doc:"For a rejected entry, the cause."`
	Unchanged bool                       `json:"unchanged,omitzero"`
	Object    jsontext.Value             `json:"object,omitzero" doc:"Left out if it is large."`
}

type sourcePreviewWarningJSON struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (s *Sources) preview(c *api.Call, in struct{ Body trialSourceJSON }) (sourcePreviewJSON, error) {
	name := source.Field[string]{Set: true, Value: new(cmp.Or(in.Body.Name, "preview"))}
	p, err := s.Polls.Preview(c, c.By, in.Body.Kind, in.Body.named(name))
	out := sourcePreviewJSON{
		Preview: true, Received: p.Received(), Filed: p.Filed, Unfiled: p.Unfiled, Rejected: p.Rejected,
		Unchanged: p.Unchanged, More: p.More,
	}
	for _, d := range p.Decisions {
		entry := sourcePreviewEntryJSON{
			Index: d.Index, ID: api.OrNull(d.ObjectID), Outcome: d.Outcome, Unchanged: d.SameAs != 0, Object: d.Object,
		}
		for _, warning := range d.Warnings {
			entry.Warnings = append(entry.Warnings, sourcePreviewWarningJSON(warning))
		}
		out.Objects = append(out.Objects, entry)
	}
	return out, err
}
