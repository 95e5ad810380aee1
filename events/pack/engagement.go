package pack

import (
	"fmt"

	"github.com/custody/custody/events"
)

// Engagement counts what the engagement's history holds, and judges it. It shares no
// code with what the server enforces, so that a fault there cannot excuse itself here.
type Engagement struct {
	Steps, GatedSteps, Kills int

	token events.EngagementAuthorized
	// killedAt is the sequence of the kill that is in force, or 0.
	killedAt int64
	live     map[string]bool
	// authorised is the authorisation that the very next event may use.
	authorised events.StepAuthorized
}

func (g *Engagement) judge(sequence int64, e events.Event) error {
	authorised := g.authorised
	g.authorised = events.StepAuthorized{}
	switch d := e.(type) {
	case events.EngagementAuthorized:
		g.token = d
		return g.requireNoKill("a token was issued")
	case events.EngagementRevoked:
		g.token = events.EngagementAuthorized{}
	case events.EngagementKilled:
		g.Kills, g.killedAt, g.token, g.live = g.Kills+1, sequence, events.EngagementAuthorized{}, nil
	case events.EngagementLifted:
		g.killedAt = 0
	case events.RunQueued:
		if g.live == nil {
			g.live = map[string]bool{}
		}
		g.live[d.RunID] = true
		return g.requireNoKill("the run " + d.RunID + " was queued")
	case events.RunEnded:
		delete(g.live, d.RunID)
	case events.StepAuthorized:
		g.authorised = d
		return g.authorisation(d)
	case events.StepStarted:
		return g.step(d, authorised)
	}
	return nil
}

func (g *Engagement) requireNoKill(what string) error {
	if g.killedAt != 0 {
		return fmt.Errorf("%s after the kill at event %d", what, g.killedAt)
	}
	return nil
}

func (g *Engagement) authorisation(d events.StepAuthorized) error {
	what := fmt.Sprintf("the gated step %s of the run %s was authorised", d.TechniqueID, d.RunID)
	if g.killedAt == 0 && (d.TokenID != g.token.TokenID || !d.CheckedAt.Before(g.token.ExpiresAt)) {
		return fmt.Errorf("%s without a live token", what)
	}
	return g.requireNoKill(what)
}

func (g *Engagement) step(d events.StepStarted, authorised events.StepAuthorized) error {
	what := fmt.Sprintf("the step %s of the run %s was started", d.TechniqueID, d.RunID)
	g.Steps++
	switch {
	case g.killedAt != 0:
		return g.requireNoKill(what)
	case !g.live[d.RunID]:
		return fmt.Errorf("%s after the run had ended or been killed", what)
	case d.Gated && (authorised.RunID != d.RunID || authorised.TechniqueID != d.TechniqueID):
		return fmt.Errorf("%s, though it is gated and was not authorised", what)
	case d.Gated:
		g.GatedSteps++
	}
	return nil
}
