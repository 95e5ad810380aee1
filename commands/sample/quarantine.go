package sample

import (
	"context"

	"github.com/google/uuid"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Quarantine holds an analysis. One that is running stops before its next stage.
func (c *Commands) Quarantine(ctx context.Context, by auth.Principal, ref Ref, reason string) error {
	reason, err := readLabel("reason", reason)
	if err != nil {
		return err
	} else if reason == "" {
		return fault.Invalid("reason is required")
	}
	_, err = c.decideOnAnalysis(ctx, by, ref, func(a Analysis) ([]events.Event, error) {
		if a.Held {
			return nil, fault.Conflict("the analysis is quarantined already")
		}
		return []events.Event{events.SampleQuarantined{AnalysisID: a.AnalysisID, Reason: reason}}, nil
	})
	return err
}

// Release returns a held analysis to where it was.
func (c *Commands) Release(ctx context.Context, by auth.Principal, ref Ref) error {
	_, err := c.decideOnAnalysis(ctx, by, ref, func(a Analysis) ([]events.Event, error) { return a.Release(uuid.NewString()) })
	return err
}

// Release asks for what the hold kept from happening: the rest of the analysis, or the filing of its results.
func (a Analysis) Release(jobID string) ([]events.Event, error) {
	released := events.SampleReleased{AnalysisID: a.AnalysisID}
	switch {
	case !a.Held:
		return nil, fault.Conflict("the analysis is not quarantined")
	case a.Suspended:
		return []events.Event{released, a.requestJob(jobID)}, nil
	}
	return []events.Event{released, events.FilingRequested{AnalysisID: a.AnalysisID, JobID: jobID}}, nil
}

// MayGoOn is a job's question before each stage. A no is recorded, and then the job must end.
func (c *Commands) MayGoOn(ctx context.Context, tenant string, ref Ref, jobID string) (bool, error) {
	a, err := c.decideOnAnalysis(ctx, auth.System(tenant), ref, func(a Analysis) ([]events.Event, error) {
		if !a.Held || a.Suspended || a.JobID != jobID {
			return nil, nil
		}
		return []events.Event{events.AnalysisSuspended{AnalysisID: a.AnalysisID}}, nil
	})
	return err == nil && !a.Suspended && a.JobID == jobID, err
}
