package ingest

import (
	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/intel/feed"
	"github.com/custody/custody/internal/platform/fault"
)

type submission struct {
	InvestigationID string `query:"investigation_id" format:"uuid" doc:"Files every object that names no investigation itself"`
	Format          string `query:"format" doc:"stix (the default), misp, list, csv or text"`
	Column          string `query:"column" doc:"The column of a table that holds the values: its name, or its number from 1"`
	Indicators      bool   `query:"indicators" doc:"Makes the values of a text indicators, and not observables"`
	TLP             string `query:"tlp" doc:"Marks the objects that have no level of their own"`
	SourceID        string `query:"source_id" format:"uuid" doc:"The source, of the kind push, that the body comes from"`
	Edition         bool   `query:"edition" doc:"The body is all that the source lists: what it lacks is withdrawn"`
	Force           bool   `query:"force" doc:"Takes an edition that is empty or lacks more than half of the last, or an older version of a MISP event"`
	Preview         bool   `query:"preview" doc:"Stores nothing, and answers with the counts and the first 100 entries, each with its object"`
	Prefer          string `header:"Prefer" doc:"respond-async answers 202 {ingest_id, job_id} as soon as the body is safe"`
}

func (i *Ingest) terms(c *api.Call, in submission) (ingest.Terms, error) {
	t := ingest.Terms{
		Options:         feed.Options{Format: in.Format, Column: in.Column, Indicators: in.Indicators, TLP: in.TLP},
		InvestigationID: in.InvestigationID, SourceID: in.SourceID, Edition: in.Edition, Force: in.Force,
	}
	// An empty one of these is most likely a script's unset variable, and going on could not be undone.
	switch query := c.Request.URL.Query(); {
	case in.InvestigationID == "" && query.Has("investigation_id"):
		return t, fault.Invalid("investigation_id is empty; leave it out to ingest without filing")
	case in.SourceID == "" && query.Has("source_id"):
		return t, fault.Invalid("source_id is empty; leave it out to ingest without a source")
	case in.SourceID == "":
		return t, nil
	case i.Sources == nil:
		return t, fault.NotFound("no such source")
	}
	// An edition would be compared with nothing, so undoing the retraction would bring back what it lacks.
	if retracted, err := i.Queries.SourceIsRetracted(c, c.By.Tenant, in.SourceID); err != nil {
		return t, err
	} else if retracted {
		return t, fault.Conflict("the source is retracted: undo the retraction to send it a body")
	}
	return i.Sources.PushTerms(c, c.By, t)
}
