package investigation

import (
	"cmp"
	"context"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
)

// Hypothesise puts a hypothesis forward.
func (n *Notebook) Hypothesise(
	ctx context.Context, by auth.Principal, target Target, edit HypothesisEdit,
) (_ Hypothesis, revision int64, _ error) {
	id := commands.NewID(ctx)
	return n.writeHypothesis(ctx, by, target, id, edit, Investigation.Hypothesise)
}

// Hypothesise needs only a title. Without more, the hypothesis is open and its source and information cannot be judged.
func (i Investigation) Hypothesise(by auth.Principal, id string, edit HypothesisEdit, filed []string) ([]events.Event, error) {
	if err := i.MayUpdate(by); err != nil {
		return nil, err
	}
	h := Hypothesis{ID: id, Status: Open, SourceReliability: reliabilityUnknown, InformationCredibility: credibilityUnknown}
	edit.Title = cmp.Or(edit.Title, new(""))
	sent, err := i.differences(h, edit, filed)
	if err != nil {
		return nil, err
	}
	h = h.updated(sent, events.Recorded{})
	return []events.Event{events.HypothesisAdded{
		InvestigationID: i.ID, HypothesisID: id, Title: h.Title, Description: h.Description, Status: h.Status,
		SourceReliability: h.SourceReliability, InformationCredibility: h.InformationCredibility,
		Tags: h.Tags, Supporting: h.Supporting, Refuting: h.Refuting,
	}}, nil
}
