package polling

import (
	"context"

	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/commands/source"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Preview is what the first poll of a source would bring.
type Preview struct {
	ingest.Preview
	// More is set if the server has more events or pages than the few that were fetched.
	More bool
}

// Preview fetches a source that has not been added, and fails as its poll would. It stores and records nothing.
func (p *Polls) Preview(ctx context.Context, by auth.Principal, kind string, e source.Edit) (Preview, error) {
	s, err := source.Draft(by, kind, e)
	if err != nil {
		return Preview{}, err
	}
	if s.Kind == events.SourcePush {
		return Preview{}, fault.Invalid("a source of the kind push is never fetched: preview a body with /ingest?preview=true")
	}
	var credential source.Credential
	if e.Credential.Value != nil {
		credential = *e.Credential.Value
	}
	request := requestOf(s, credential)
	request.Sample = true
	answer, err := p.Fetcher.Fetch(ctx, request)
	if err != nil || answer.Body == nil {
		return Preview{}, err
	}
	defer answer.Body.Close()
	preview, err := p.Ingests.PreviewPolled(ctx, auth.System(by.Tenant), termsOf(s, answer, false), answer.Body)
	return Preview{Preview: preview, More: answer.More}, err
}
