package queries

import (
	"context"
	"slices"

	"github.com/custody/custody/internal/storage/witness"
)

// RecordedWitnesses returns the status of every witness that the log knows of, by name.
func (q *Queries) RecordedWitnesses(ctx context.Context) ([]witness.Status, error) {
	return read(ctx, q, anyTenant, func(v view) ([]witness.Status, error) {
		return all[witness.Status](ctx, v, `SELECT name, key, size, cosigned_at, error, refused FROM witness ORDER BY name, key`)
	})
}

// Witnesses returns the status of each of those in use, in their order, whether or not it has answered yet.
// The log does not say which were in use at a past moment, so a read of the past is [Queries.RecordedWitnesses].
func (q *Queries) Witnesses(ctx context.Context, inUse []witness.Witness) ([]witness.Status, error) {
	recorded, err := q.RecordedWitnesses(ctx)
	if _, past := ctx.Value(momentKey{}).(Moment); past || err != nil {
		return recorded, err
	}
	statuses := make([]witness.Status, len(inUse))
	for i, w := range inUse {
		statuses[i] = witness.Status{Name: w.Name(), Key: w.Key}
		if at := slices.IndexFunc(recorded, func(s witness.Status) bool { return s.Key == w.Key }); at >= 0 {
			statuses[i] = recorded[at]
		}
	}
	return statuses, nil
}
