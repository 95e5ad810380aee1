package ingest

import (
	"cmp"
	"context"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/intel/edition"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/storage/rowkey"
)

// compare returns the body's request and plan. It is compared with what its carrier has brought before
// if it was polled or holds lists. If that leaves nothing to do, the request names no body.
func (r *received) compare(ctx context.Context) (events.IngestRequested, edition.Plan, error) {
	request, t := r.base, r.terms
	if r.known == nil || (!t.Edition && !t.polled && !r.inParts) {
		return request, edition.Plan{}, nil
	}
	comparison, err := r.comparison(ctx)
	if err != nil {
		return request, edition.Plan{}, err
	}
	d := comparison.Difference(t.passesOver(r.inParts))
	err = r.withdraw(ctx, d)
	if err == nil && t.Edition && !t.Force {
		err = d.Doubt()
	}
	request.Changes = &events.Changes{Added: d.Added, Changed: d.Changed, Unchanged: d.Unchanged, Withdrawn: len(d.Lacking)}
	request.PassedOver = d.Plan.PassOver.Len()
	// A body of nothing but rejections passes over none, and is decided so that their causes can be read.
	if !changesAny(request) && (request.Entries == 0 || request.PassedOver > 0) {
		request.Body, d.Plan = "", edition.Plan{}
	}
	return request, d.Plan, err
}

func changesAny(request events.IngestRequested) bool {
	c := request.Changes
	return c != nil && c.Added+c.Changed+c.Withdrawn > 0
}

// comparison lists an edition first, so that its unchanged entries need not be made. Any other body must first say what to list.
func (r *received) comparison(ctx context.Context) (*edition.Comparison, error) {
	c := edition.New(func(id string) edition.Key { return rowkey.Of(r.tenant, id) })
	scope := edition.Scope{Tenant: r.tenant, Carrier: r.terms.Sender, Whole: r.terms.Edition}
	if r.terms.polled {
		// A source that is only being tried out has no id, and has brought nothing.
		scope.Carrier = r.terms.SourceID
	} else if err := r.known.AwaitCompared(ctx, scope.Tenant, scope.Carrier); err != nil {
		return nil, err
	}
	if scope.Whole {
		if err := r.known.Listed(ctx, scope, c.List); err != nil {
			return nil, err
		}
	}
	for entry, err := range r.entries(ctx) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		c.Add(entry)
	}
	scope.Parts = c.Parts()
	if !scope.Whole {
		scope.Keys = c.Loose()
		if err := r.known.Listed(ctx, scope, c.List); err != nil {
			return nil, err
		}
	}
	if r.terms.Force || !r.inParts {
		return c, nil
	}
	return c, r.known.PartDates(ctx, scope, c.Date)
}

// withdraw plans the withdrawal of each object that the body lacks.
func (r *received) withdraw(ctx context.Context, d *edition.Difference) error {
	if len(d.Lacking) == 0 {
		return nil
	}
	versions := make([]int64, len(d.Lacking))
	for at, lacking := range d.Lacking {
		versions[at] = lacking.Version
	}
	return r.known.Contents(ctx, r.tenant, versions, func(at int, body []byte) error {
		object, err := stix.Parse(body)
		if err == nil {
			d.Withdraw(d.Lacking[at].Part, object)
		}
		return err
	})
}
