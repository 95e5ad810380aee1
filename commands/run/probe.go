package run

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/attack"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/redteam/emulate"
)

const (
	maxRationale = 10_000
	maxParams    = 16 << 10
)

// priorities are a probe's, the most urgent first.
func priorities() []string { return []string{"critical", "high", "medium"} }

// Probe is a request to test one technique.
type Probe struct {
	TechniqueID, Priority, Rationale          string
	SuggestedParams                           jsontext.Value
	SourceGapID, SourceRunID, InvestigationID string
}

// Probe queues a run of one technique, and returns the run's id and the technique's as it was understood.
func (c *Commands) Probe(ctx context.Context, by auth.Principal, request Probe) (runID, techniqueID string, err error) {
	probe, err := request.read()
	if err != nil {
		return "", "", err
	}
	run := events.RunQueued{TriggeredBy: "probe", Priority: slices.Index(priorities(), probe.Priority), Probe: &probe}
	if run.InvestigationID, err = c.target(ctx, by, request.InvestigationID); err != nil {
		return "", "", err
	}
	// Queueing checks the switch again. This check is so that a refused probe leaves no scenario.
	if state, err := c.Engagement.Load(ctx); err != nil || state.Kill != nil {
		return "", "", cmp.Or(err, state.Accepting())
	}
	s, err := c.Scenarios.ForProbe(ctx, by, probe.TechniqueID)
	if err != nil {
		return "", "", err
	}
	run.ScenarioID, run.ScenarioName, run.TechniqueIDs = s.ScenarioID, s.Name, s.TechniqueIDs
	queued, err := c.queue(ctx, by, run)
	return queued.ID, probe.TechniqueID, err
}

func (p Probe) read() (probe events.Probe, err error) {
	var errs [6]error
	probe.TechniqueID, errs[0] = readTechnique(p.TechniqueID)
	probe.Priority, errs[1] = input.Enum("priority", cmp.Or(strings.TrimSpace(p.Priority), "high"), priorities()...)
	probe.Rationale, errs[2] = input.Bounded("rationale", p.Rationale, maxRationale)
	probe.SourceGapID, errs[3] = input.Bounded("source_gap_id", strings.TrimSpace(p.SourceGapID), maxLabel)
	probe.SourceRunID, errs[4] = input.Bounded("source_run_id", strings.TrimSpace(p.SourceRunID), maxLabel)
	probe.SuggestedParams, errs[5] = readParams(probe.TechniqueID, p.SuggestedParams)
	return probe, cmp.Or(errs[:]...)
}

func readTechnique(text string) (string, error) {
	id, ok := attack.ParseID(text)
	if !ok {
		return "", fault.Invalid("technique_id is required, and must be a technique id such as T1082 or T1059.004")
	}
	return id, nil
}

func readParams(techniqueID string, params jsontext.Value) (jsontext.Value, error) {
	switch {
	case len(params) == 0 || params.Kind() == 'n':
		return nil, nil
	case params.Kind() != '{' || !params.IsValid():
		return nil, fault.Invalid("suggested_params must be an object, in valid UTF-8")
	case len(params) > maxParams:
		return nil, fault.Invalid("suggested_params must be at most %s", input.Size(maxParams))
	}
	for _, id := range emulate.StandIns(techniqueID) {
		t, _ := emulate.Find(id)
		if _, err := t.Settings(params); err != nil {
			return nil, err
		}
	}
	return params, nil
}
