package polling

import (
	"context"

	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/commands/source"
	"github.com/custody/custody/internal/intel/feed"
	"github.com/custody/custody/internal/intel/poll"
	"github.com/custody/custody/internal/platform/outbound"
)

// fetch asks a source's server for what it has after the source's place.
func (p *Polls) fetch(ctx context.Context, s source.Source, force bool) (poll.Result, error) {
	credential, err := p.Sources.Credential(ctx, s)
	if err != nil {
		return poll.Result{}, err
	}
	request := requestOf(s, credential)
	request.Force = force
	// Editions that came meanwhile were compared without the retracted one, so even a file that has not changed is compared again.
	if isFile := s.Kind != poll.TAXII && s.Kind != feed.MISP; isFile && !force {
		if request.Force, err = p.Tables.SourceIsOutOfStep(ctx, s.Tenant, s.ID); err != nil {
			return poll.Result{}, err
		}
	}
	if request.Place, err = p.Sources.Place(ctx, s); err != nil {
		return poll.Result{}, err
	}
	return p.Fetcher.Fetch(ctx, request)
}

func requestOf(s source.Source, credential source.Credential) poll.Request {
	return poll.Request{Tenant: s.Tenant, Kind: s.Kind, URL: s.URL, Credential: outbound.Credential(credential)}
}

func termsOf(s source.Source, answer poll.Result, force bool) ingest.Terms {
	return ingest.Terms{
		Options:  feed.Options{Format: answer.Format, Column: s.Column, TLP: s.TLP},
		SourceID: s.ID, Expires: s.ExpireAfterDays > 0, Edition: answer.Edition, Force: force,
	}
}
