package ingest

import (
	"context"
	"io"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
)

// previewEntries is how many decisions a preview shows.
const previewEntries = 100

// Preview is what the receipt of a body would say.
type Preview struct {
	events.Tally
	// Unchanged counts the entries that would bring no new content, with those that would be passed over for it.
	Unchanged int
	// Changes is set if the body was compared with what its carrier has brought before.
	Changes *events.Changes
	// Decisions are the first. Each has its Object unless that is large, even if it also has SameAs.
	Decisions []events.IngestDecided
}

// Preview decides a body, or refuses it, as [Commands.Send] would. It stores and records nothing.
func (c *Commands) Preview(ctx context.Context, by auth.Principal, t Terms, body io.Reader) (Preview, error) {
	r, err := c.checkAndReceive(ctx, by, t, body)
	if err != nil {
		return Preview{}, err
	}
	defer r.discard()
	request, plan, err := r.compare(ctx)
	preview := Preview{Unchanged: request.PassedOver, Changes: request.Changes}
	if err != nil || request.Body == "" {
		return preview, err
	}
	for chunk, err := range c.decisions(ctx, Rules{Tenant: by.Tenant, Request: request}, plan, r.entries(ctx)) {
		if err != nil {
			return preview, err
		}
		for _, d := range chunk {
			preview.add(d)
		}
	}
	return preview, nil
}

func (p *Preview) add(d decision) {
	p.Count(d.Outcome)
	if d.SameAs != 0 {
		p.Unchanged++
	}
	if len(p.Decisions) < previewEntries {
		d.Object = d.inline()
		p.Decisions = append(p.Decisions, d.IngestDecided)
	}
}
