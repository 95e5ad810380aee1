package investigation

import (
	"context"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/auth"
)

// Evidence tells what a hypothesis may cite. An unfiling that overtakes its answer is on the stream, and prevails.
type Evidence interface {
	// FiledAmong returns those of the objects that are among the investigation's evidence.
	FiledAmong(ctx context.Context, tenant, investigationID string, objectIDs []string) ([]string, error)
}

// Notebook holds the verbs of hypotheses and notes. Each answers from its own append, with the
// investigation's new revision: were it to wait for the read models, a 503 would have the client write twice.
type Notebook struct {
	investigations *Commands
	evidence       Evidence
}

// NewNotebook returns the verbs over the investigations' own folds.
func NewNotebook(investigations *Commands, evidence Evidence) *Notebook {
	return &Notebook{investigations: investigations, evidence: evidence}
}

// write appends a decision on the target, and returns the state after it. A refusal comes before the precondition.
func (n *Notebook) write(ctx context.Context, by auth.Principal, target Target, decide func(Investigation) ([]events.Event, error)) (Investigation, error) {
	return n.investigations.folds.Decide(ctx, by, events.InvestigationStream(target.ID), func(i Investigation) ([]events.Event, error) {
		batch, err := decide(i)
		if err != nil {
			return nil, err
		}
		return batch, target.check(i)
	})
}
