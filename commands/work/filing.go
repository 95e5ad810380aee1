package work

import (
	"context"
	"errors"
	"strings"

	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/commands/sample"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix/author"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/samples/analysis"
)

// Filing ingests a completed analysis's results for each tag that lacks them as they now are, and those of the files that hold it.
func Filing(records Analyses, ingests *ingest.Commands) Kind {
	return runner.NewKind(events.KindFiling, func(ctx context.Context, j *Job, request events.FilingRequested) (Done, error) {
		return Done{}, analysisFiler{j, records, ingests}.fileIfCompleted(ctx, request.AnalysisID)
	})
}

type analysisTrees interface {
	Analyses
	OwedTags(ctx context.Context, tenant, id string) ([]analysis.OwedTag, error)
}

// TreeFiling is [Filing] that first passes the analysis's tags to its children. Each tag that is passed asks for a filing,
// which passes it further down, and the filing at completion reaches the children that were unpacked since.
func TreeFiling(samples *sample.Commands, records analysisTrees, ingests *ingest.Commands) Kind {
	return runner.NewKind(events.KindFiling, func(ctx context.Context, j *Job, request events.FilingRequested) (Done, error) {
		owed, err := records.OwedTags(ctx, j.Request.Tenant, request.AnalysisID)
		if err != nil {
			return Done{}, err
		}
		for _, o := range owed {
			if err := samples.PassTag(ctx, j.Request.Tenant, sample.Ref{ID: o.ChildID, SHA256: o.SHA256}, events.Tag(o.Tag)); err != nil {
				return Done{}, err
			}
		}
		return Done{}, analysisFiler{j, records, ingests}.fileIfCompleted(ctx, request.AnalysisID)
	})
}

type analysisFiler struct {
	*Job
	records Analyses
	ingests *ingest.Commands
}

func (f analysisFiler) fileIfCompleted(ctx context.Context, id string) error {
	record, err := f.records.Analysis(ctx, f.Request.Tenant, id)
	if err == nil && record.Status == analysis.Completed {
		err = f.fileResults(ctx, record)
	}
	if err != nil {
		return err
	}
	return f.fileHolders(ctx, record)
}

// fileResults sends the results through the ingest rules as any add-on's, with the rights of whoever set each tag.
// Without a tag they still reach the workspace. An erased analysis has none to send.
func (f analysisFiler) fileResults(ctx context.Context, r analysis.Record) error {
	tags := r.Tags
	if len(tags) == 0 {
		tags = []analysis.Tag{{}}
	}
	for _, tag := range tags {
		cause := strings.Join([]string{r.ID, tag.InvestigationID, tag.LinkType, tag.TenantLabel, tag.OnlyOwnOf}, "\n")
		if at := r.Judging.LevelAt; at != nil {
			cause += "\n" + author.Timestamp(*at)
		}
		_, err := ingestOnce(ctx, f.Job, f.records, cause, func() (events.IngestRequested, error) {
			return f.ingestRequest(ctx, r, tag, cause)
		})
		if errors.Is(err, analysis.ErrErased) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// fileHolders files again the completed files that hold this one, if it has changed their verdict.
// One that has not completed, or not even been accepted yet, is filed by its own job.
func (f analysisFiler) fileHolders(ctx context.Context, r analysis.Record) (err error) {
	for err == nil && r.ParentID != nil {
		r, err = f.records.Analysis(ctx, f.Request.Tenant, *r.ParentID)
		if fault.KindOf(err) == fault.KindNotFound {
			return nil
		}
		if err == nil && r.Status == analysis.Completed && r.Judging.LevelAt != nil {
			err = f.fileResults(ctx, r)
		}
	}
	return err
}

func (f analysisFiler) ingestRequest(
	ctx context.Context, r analysis.Record, tag analysis.Tag, cause string,
) (events.IngestRequested, error) {
	found, err := f.records.Findings(ctx, r)
	if err != nil {
		return events.IngestRequested{}, err
	}
	request, err := f.ingests.Own(ctx, cause, auth.Addon, analysis.Objects(r, found, tag))
	request.OnlyOwnOf = tag.OnlyOwnOf
	return request, err
}

type ingestRecords interface {
	HasIngest(ctx context.Context, tenant, id string) (bool, error)
	AwaitIngest(ctx context.Context, tenant, id string) (completed bool, err error)
}

// ingestOnce asks for the ingest of a cause in a step, unless some job already has, and waits for its end.
func ingestOnce(
	ctx context.Context, j *Job, records ingestRecords, cause string, newRequest func() (events.IngestRequested, error),
) (completed bool, err error) {
	id := ingest.OwnID(cause)
	asked, err := records.HasIngest(ctx, j.Request.Tenant, id)
	if err != nil {
		return false, err
	}
	if !asked {
		request, err := newRequest()
		if err != nil {
			return false, err
		}
		if err := j.Step(ctx, Step{Message: "filing the results", Output: []events.Event{request}}); err != nil {
			return false, err
		}
	}
	return records.AwaitIngest(ctx, j.Request.Tenant, id)
}
