package projections

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/samples/similarity"
)

// IndexSketches projects the sketches of an analysis without the events that lead up to them.
func IndexSketches(ctx context.Context, tx pgx.Tx, tenant string, sequence int64, analysisID string, s similarity.Sketches) error {
	b, e := &batch{tx: tx}, event{Sequence: sequence}
	e.Tenant, b.moment = tenant, sequence
	b.similarity(e, analysisID, s)
	return b.send(ctx)
}
