package sample

import (
	"slices"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/platform/fault"
)

// Sample is the analyses of one content in one tenant, oldest first.
type Sample struct{ analyses []Analysis }

// Analysis is what has been decided about one. What its engines found is not part of it.
type Analysis struct {
	events.SampleAccepted
	// JobID is its newest job.
	JobID string
	Tags  []events.Tag
	Held  bool
	// Suspended is set while it has no job, because the last one met a hold.
	Suspended bool
	Detonated bool
	// opened is set once its reader has ended, and encrypted if no password opened a part of it.
	opened, encrypted bool
}

// Evolve implements [commands.State].
func (s Sample) Evolve(e events.Recorded) Sample {
	s.analyses = slices.Clone(s.analyses)
	if accepted, ok := e.Event.(events.SampleAccepted); ok {
		s.analyses = append(s.analyses, Analysis{SampleAccepted: accepted})
		return s
	}
	// Every other event on the stream names its analysis first.
	i := slices.IndexFunc(s.analyses, func(a Analysis) bool { return a.AnalysisID == e.Event.Subjects()[0] })
	if i < 0 {
		return s
	}
	switch a := &s.analyses[i]; d := e.Event.(type) {
	case events.AnalysisRequested:
		a.JobID, a.Suspended = d.JobID, false
	case events.SampleOpened:
		a.opened, a.encrypted = true, d.Encrypted
	case events.SampleTagged:
		others := slices.DeleteFunc(slices.Clone(a.Tags), func(t events.Tag) bool {
			return t.InvestigationID == d.InvestigationID
		})
		a.Tags = append(others, d.Tag)
	case events.SampleQuarantined:
		a.Held = true
	case events.SampleReleased:
		a.Held = false
	case events.AnalysisSuspended:
		a.Suspended = true
	case events.DetonationStarted:
		a.Detonated = true
	}
	return s
}

// Analysis returns one by its id.
func (s Sample) Analysis(id string) (Analysis, error) {
	for _, a := range s.analyses {
		if a.AnalysisID == id {
			return a, nil
		}
	}
	return Analysis{}, fault.NotFound("no such analysis")
}

func (a Analysis) requestJob(jobID string) events.Event {
	return events.AnalysisRequested{AnalysisID: a.AnalysisID, JobID: jobID, SHA256: a.SHA256, Priority: a.Priority}
}
