package investigation

import (
	"slices"
	"time"

	"github.com/custody/custody/events"
)

// The statuses of a hypothesis, beside [Open]. Any move between them is allowed.
const (
	Supported    = "supported"
	Refuted      = "refuted"
	Inconclusive = "inconclusive"
)

// The admiralty scale's grades for "cannot be judged".
const (
	reliabilityUnknown = "F"
	credibilityUnknown = 6
)

// Hypothesis is a claim under test, graded on the admiralty scale.
type Hypothesis struct {
	ID, Title, Description, Status, SourceReliability string
	InformationCredibility                            int
	// Supporting and Refuting hold ids of filed objects.
	Tags, Supporting, Refuting []string
	AuthorID                   string
	CreatedAt, UpdatedAt       time.Time
	// Revision is the investigation's when the hypothesis last changed.
	Revision int64
}

func newHypothesis(d events.HypothesisAdded, e events.Recorded) Hypothesis {
	return Hypothesis{
		ID: d.HypothesisID, Title: d.Title, Description: d.Description, Status: d.Status,
		SourceReliability: d.SourceReliability, InformationCredibility: d.InformationCredibility,
		Tags: d.Tags, Supporting: d.Supporting, Refuting: d.Refuting,
		AuthorID: e.Actor.ID, CreatedAt: e.Time, UpdatedAt: e.Time, Revision: e.Revision,
	}
}

// updated applies an update, if it is this hypothesis's.
func (h Hypothesis) updated(d events.HypothesisUpdated, e events.Recorded) Hypothesis {
	if d.HypothesisID != h.ID {
		return h
	}
	replace(&h.Title, d.Title)
	replace(&h.Description, d.Description)
	replace(&h.Status, d.Status)
	replace(&h.SourceReliability, d.SourceReliability)
	replace(&h.InformationCredibility, d.InformationCredibility)
	replace(&h.Tags, d.Tags)
	replace(&h.Supporting, d.Supporting)
	replace(&h.Refuting, d.Refuting)
	h.UpdatedAt, h.Revision = e.Time, e.Revision
	return h
}

// without stops citing an object.
func (h Hypothesis) without(objectID string, revision int64) Hypothesis {
	if !slices.Contains(h.Supporting, objectID) && !slices.Contains(h.Refuting, objectID) {
		return h
	}
	h.Revision = revision
	isObject := func(id string) bool { return id == objectID }
	h.Supporting = slices.DeleteFunc(slices.Clone(h.Supporting), isObject)
	h.Refuting = slices.DeleteFunc(slices.Clone(h.Refuting), isObject)
	return h
}

func (i Investigation) hypothesesWith(change func(Hypothesis) Hypothesis) []Hypothesis {
	changed := make([]Hypothesis, len(i.hypotheses))
	for n, h := range i.hypotheses {
		changed[n] = change(h)
	}
	return changed
}

func (i Investigation) hypothesis(id string) (Hypothesis, bool) {
	n := slices.IndexFunc(i.hypotheses, func(h Hypothesis) bool { return h.ID == id })
	if n < 0 {
		return Hypothesis{}, false
	}
	return i.hypotheses[n], true
}
