package work

import (
	"context"

	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/commands/report"
	"github.com/custody/custody/events"
	document "github.com/custody/custody/internal/casework/report"
)

// Report drafts a report. The draft is appended with the job's end, so one that is cancelled or fails leaves none.
func Report(source Dossiers, reports *report.Commands) Kind {
	return runner.NewKind(events.KindReport, func(ctx context.Context, j *Job, request events.ReportRequested) (Done, error) {
		d, err := source.Dossier(ctx, j.Request.Tenant, request.InvestigationID)
		if err != nil {
			return Done{}, err
		}
		defer d.Release()
		if err := j.Step(ctx, Step{Progress: 0.4, Message: "read the evidence"}); err != nil {
			return Done{}, err
		}
		drafted, sections, err := reports.Draft(ctx, request, d, j.Request.Time)
		if err != nil {
			return Done{}, err
		}
		return Done{Output: []events.Event{drafted}, Result: reportResult{ReportID: request.ReportID, Sections: sections}}, nil
	})
}

type reportResult struct {
	ReportID string            `json:"report_id"`
	Sections document.Sections `json:"sections"`
}
