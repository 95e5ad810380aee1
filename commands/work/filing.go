package work

import (
	"context"
	"strings"

	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/samples/analysis"
)

// Filing ingests a completed analysis's results for each tag that lacks them. For any other analysis it does nothing.
func Filing(records Analyses, ingests *ingest.Commands) Kind {
	return Kind{Name: events.KindFiling, Run: func(ctx context.Context, j *Job) (Done, error) {
		record, err := records.Analysis(ctx, j.Request.Tenant, j.Request.Event.(events.FilingRequested).AnalysisID)
		if err != nil || record.Status != analysis.Completed {
			return Done{}, err
		}
		return Done{}, filer{j, records, ingests}.fileResults(ctx, record)
	}}
}

type filer struct {
	*Job
	records Analyses
	ingests *ingest.Commands
}

// fileResults sends the results through the ingest rules as any add-on's, with the rights of whoever set each tag.
// Without a tag they still reach the workspace.
func (f filer) fileResults(ctx context.Context, r analysis.Record) error {
	tags := r.Tags
	if len(tags) == 0 {
		tags = []analysis.Tag{{}}
	}
	for _, tag := range tags {
		cause := strings.Join([]string{r.ID, tag.InvestigationID, tag.LinkType, tag.TenantLabel, tag.OnlyOwnOf}, "\n")
		asked, err := f.records.HasIngest(ctx, f.Request.Tenant, ingest.OwnID(cause))
		if err == nil && !asked {
			err = f.ask(ctx, r, tag, cause)
		}
		if err != nil {
			return err
		}
		if _, err := f.records.AwaitIngest(ctx, f.Request.Tenant, ingest.OwnID(cause)); err != nil {
			return err
		}
	}
	return nil
}

func (f filer) ask(ctx context.Context, r analysis.Record, tag analysis.Tag, cause string) error {
	found, err := f.records.Findings(ctx, r)
	if err != nil {
		return err
	}
	request, err := f.ingests.Own(ctx, cause, auth.Addon, analysis.Objects(r, found, tag))
	if err != nil {
		return err
	}
	request.OnlyOwnOf = tag.OnlyOwnOf
	return f.Step(ctx, Step{Message: "filing the results", Output: []events.Event{request}})
}
