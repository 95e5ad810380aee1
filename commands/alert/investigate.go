package alert

import (
	"context"
	"slices"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/commands/sample"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/detection/queue"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/truncate"
)

const maxInvestigationTitle = 190

// Investigate files an alert's evidence into an investigation, or without one into a new one.
// It returns that investigation's id, and the id of the ingest that is writing what the workspace lacked.
// A sample has no such ingest: its results are filed as for any tag.
func (t *Triage) Investigate(ctx context.Context, by auth.Principal, id, into string) (investigationID, ingestID string, _ error) {
	evidence, err := t.Workspace.AlertEvidence(ctx, by.Tenant, id)
	if err != nil {
		return "", "", err
	}
	if evidence.Subject == (queue.Subject{}) {
		return "", "", fault.Conflict("an overflow has no one value or rule to investigate")
	}
	if into, err = t.destination(ctx, by, evidence, into); err != nil {
		return "", "", err
	}
	if evidence.Sample != "" {
		return into, "", t.investigateSample(ctx, by, evidence, into)
	}
	for _, objectID := range slices.Concat([]string{evidence.IndicatorID}, evidence.ObjectIDs) {
		if objectID == "" {
			continue
		}
		if err := t.Investigations.File(ctx, by, investigation.Target{ID: into}, objectID); err != nil {
			return "", "", err
		}
	}
	request, err := t.Ingests.Own(ctx, commands.NewID(ctx), auth.Addon, evidence.Objects())
	if err != nil {
		return "", "", err
	}
	request.InvestigationID, request.AlertID = into, id
	investigated := events.AlertInvestigated{AlertID: id, InvestigationID: into, IngestID: request.IngestID}
	err = t.Alerts.decide(ctx, by, queue.Part{Since: commands.Now()}, func(queue.State) ([]events.Event, error) {
		return []events.Event{investigated, request}, nil
	})
	return into, request.IngestID, err
}

func (t *Triage) investigateSample(ctx context.Context, by auth.Principal, evidence queue.Evidence, into string) error {
	upload := sample.Ref{ID: evidence.AnalysisID, SHA256: evidence.Sample}
	if err := t.Samples.Tag(ctx, by, upload, sample.TypedTag{InvestigationID: into, LinkType: string(stix.Confirmed)}); err != nil {
		return err
	}
	if evidence.IndicatorID != "" {
		if err := t.Investigations.File(ctx, by, investigation.Target{ID: into}, evidence.IndicatorID); err != nil {
			return err
		}
	}
	return t.Alerts.decide(ctx, by, queue.Part{Since: commands.Now()}, func(queue.State) ([]events.Event, error) {
		return []events.Event{events.AlertInvestigated{AlertID: evidence.AlertID, InvestigationID: into}}, nil
	})
}

func (t *Triage) destination(ctx context.Context, by auth.Principal, evidence queue.Evidence, named string) (string, error) {
	if named == "" {
		title := truncate.RunesThenEllipsis(evidence.Title, maxInvestigationTitle)
		created, err := t.Investigations.Create(ctx, by, title, "Opened from an alert.")
		return created.ID, err
	}
	existing, err := t.Investigations.Load(ctx, named)
	if err != nil {
		return "", err
	}
	return named, existing.MayUpdate(by)
}
