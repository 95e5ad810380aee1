package investigation

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/custody/custody/internal/intel/stix"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

// HypothesisEdit holds the fields to set. A nil one stays as it is.
type HypothesisEdit struct {
	Title, Description, Status, SourceReliability *string
	// Confidence stands in for InformationCredibility, which prevails if both are given.
	InformationCredibility, Confidence *int
	Tags, Supporting, Refuting         *[]string
}

// cited returns the ids in the edit's lists. A list that is too long, or an id that is not text,
// is for the decider to refuse.
func (e HypothesisEdit) cited() (ids []string) {
	for _, list := range []*[]string{e.Supporting, e.Refuting} {
		if list != nil && len(*list) <= maxCited {
			for _, id := range *list {
				ids = append(ids, strings.TrimSpace(id))
			}
		}
	}
	return slices.DeleteFunc(ids, func(id string) bool { return input.Text("id", id) != nil })
}

// Revise sets some of a hypothesis's fields.
func (n *Notebook) Revise(
	ctx context.Context, by auth.Principal, target Target, id string, edit HypothesisEdit,
) (_ Hypothesis, revision int64, _ error) {
	target.part = id
	return n.writeHypothesis(ctx, by, target, id, edit, Investigation.Revise)
}

// Revise records the fields that differ. Filed are those of the cited objects that the read models have as evidence.
func (i Investigation) Revise(by auth.Principal, id string, edit HypothesisEdit, filed []string) ([]events.Event, error) {
	if err := i.MayUpdate(by); err != nil {
		return nil, err
	}
	h, ok := i.hypothesis(id)
	if !ok {
		return nil, fault.NotFound("no such hypothesis")
	}
	updated, err := i.differences(h, edit, filed)
	if err != nil || updated == (events.HypothesisUpdated{InvestigationID: i.ID, HypothesisID: id}) {
		return nil, err
	}
	return []events.Event{updated}, nil
}

func (n *Notebook) writeHypothesis(ctx context.Context, by auth.Principal, target Target, id string, edit HypothesisEdit,
	decide func(Investigation, auth.Principal, string, HypothesisEdit, []string) ([]events.Event, error),
) (_ Hypothesis, revision int64, err error) {
	var filed []string
	if cited := edit.cited(); len(cited) > 0 {
		if filed, err = n.evidence.FiledAmong(ctx, by.Tenant, target.ID, cited); err != nil {
			return Hypothesis{}, 0, err
		}
	}
	after, err := n.investigations.decide(
		ctx, by, target, func(i Investigation) ([]events.Event, error) { return decide(i, by, id, edit, filed) },
	)
	h, _ := after.hypothesis(id)
	return h, after.Revision, err
}

// differences reads an edit, and returns what it changes of the hypothesis.
func (i Investigation) differences(h Hypothesis, edit HypothesisEdit, filed []string) (events.HypothesisUpdated, error) {
	d := events.HypothesisUpdated{InvestigationID: i.ID, HypothesisID: h.ID}
	if edit.Confidence != nil {
		credibility, err := readConfidence(*edit.Confidence)
		if err != nil {
			return d, err
		}
		edit.InformationCredibility = cmp.Or(edit.InformationCredibility, &credibility)
	}
	err := cmp.Or(
		differ(&d.Title, h.Title, edit.Title, readTitle),
		differ(&d.Description, h.Description, edit.Description, readDescription),
		differ(&d.Status, h.Status, edit.Status, readHypothesisStatus),
		differ(&d.SourceReliability, h.SourceReliability, edit.SourceReliability, readReliability),
		differ(&d.InformationCredibility, h.InformationCredibility, edit.InformationCredibility, readCredibility),
		differ(&d.Tags, append([]string{}, h.Tags...), edit.Tags, readTags),
		differ(&d.Supporting, append([]string{}, h.Supporting...), edit.Supporting, i.citations("supporting_evidence", filed)),
		differ(&d.Refuting, append([]string{}, h.Refuting...), edit.Refuting, i.citations("refuting_evidence", filed)),
	)
	if err != nil || (d.Supporting == nil && d.Refuting == nil) {
		return d, err
	}
	return d, h.updated(d, events.Recorded{}).checkSides()
}

// checkSides refuses an object that is cited both for and against.
func (h Hypothesis) checkSides() error {
	for _, id := range h.Supporting {
		if slices.Contains(h.Refuting, id) {
			return fault.Invalid("%s cannot be in both supporting_evidence and refuting_evidence", stix.Printable(id))
		}
	}
	return nil
}

// citations returns the reader of a list that may name only evidence.
func (i Investigation) citations(list string, filed []string) func([]string) ([]string, error) {
	return func(ids []string) ([]string, error) {
		return readSet(list, ids, maxCited, func(field, id string) (string, error) {
			id, err := input.Required(field, id, maxObjectID)
			if err != nil {
				return "", err
			}
			if linkType, decided := i.Decided(id); linkType == "" && (decided || !slices.Contains(filed, id)) {
				return "", fault.Invalid("%s is not the id of an object that is filed in this investigation", field)
			}
			return id, nil
		})
	}
}
