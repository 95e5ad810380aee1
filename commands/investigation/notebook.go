package investigation

import (
	"context"
)

// Evidence tells what a hypothesis may cite. An unfiling that overtakes its answer is on the stream, and prevails.
type Evidence interface {
	// FiledAmong returns those of the objects that are among the investigation's evidence.
	FiledAmong(ctx context.Context, tenant, investigationID string, objectIDs []string) ([]string, error)
}

// Notebook holds the verbs of hypotheses, notes and tasks. Each answers from its own append, with the
// investigation's new revision: were it to wait for the read models, a 503 would have the client write twice.
type Notebook struct {
	investigations *Commands
	evidence       Evidence
}

// NewNotebook returns the verbs over the investigations' own folds.
func NewNotebook(investigations *Commands, evidence Evidence) *Notebook {
	return &Notebook{investigations: investigations, evidence: evidence}
}
