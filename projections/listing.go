package projections

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/storage/rowkey"
)

// revise projects the events that change objects without bringing any. They read the tables, so all before them is written first.
func (b *batch) revise(ctx context.Context, e event) error {
	var load func() (*objects, error)
	switch d := e.Event.(type) {
	case events.IngestWithdrawn:
		load = func() (*objects, error) { return b.withdraw(ctx, e, d) }
	case events.RetractionApplied:
		load = func() (*objects, error) { return b.applyRetraction(ctx, e, d) }
	default:
		return nil
	}
	if err := b.flush(ctx); err != nil {
		return err
	}
	all, err := load()
	if err == nil {
		all.write(b, nil)
	}
	return err
}

func (b *batch) withdraw(ctx context.Context, e event, d events.IngestWithdrawn) (*objects, error) {
	keys := rowkey.All(e.Tenant, d.ObjectIDs)
	all, err := loadObjects(ctx, b.tx, keys)
	if err != nil {
		return nil, err
	}
	withdrawal := step{provenance: all.provenanceOf(d.IngestID), sequence: e.Sequence, part: d.Part}
	if err := cmp.Or(all.loadProvenance(ctx), all.loadHistories(ctx)); err != nil {
		return nil, err
	}
	for _, key := range keys {
		if o := all.byKey[key]; o != nil {
			all.follow(o, withdrawal)
		}
	}
	b.exec(`INSERT INTO withdrawal SELECT $1, $2, unnest($3::uuid[]), nullif($4, '')`, e.Sequence, d.IngestID, keys, d.Part)
	return all, nil
}

func (b *batch) applyRetraction(ctx context.Context, e event, d events.RetractionApplied) (*objects, error) {
	rows, _ := b.tx.Query(ctx, `
		SELECT DISTINCT key FROM (
			SELECT key, ingest FROM arrival WHERE sequence BETWEEN $2 AND $3 AND version IS NOT NULL
			UNION ALL SELECT key, ingest FROM withdrawal WHERE sequence BETWEEN $2 AND $3 OFFSET 0
		) touched WHERE ingest IN (SELECT ingest FROM retraction_ingest WHERE retraction = $1) IS TRUE`, d.RetractionID, d.First, d.Last)
	keys, err := pgx.CollectRows(rows, pgx.RowTo[rowkey.Key])
	if err != nil {
		return nil, err
	}
	all, err := loadObjects(ctx, b.tx, keys)
	if err != nil {
		return nil, err
	}
	for key := range all.byKey {
		all.histories[key] = nil
	}
	if err := all.loadHistories(ctx); err != nil {
		return nil, err
	}
	var changed []rowkey.Key
	for key, o := range all.byKey {
		before := all.current(key)
		all.refold(o)
		if all.current(key) != before {
			changed = append(changed, key)
		}
	}
	b.retractionItems(e, d.RetractionID, changed)
	return all, nil
}
