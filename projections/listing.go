package projections

import (
	"cmp"
	"context"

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
