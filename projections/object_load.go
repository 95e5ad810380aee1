package projections

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/storage/rowkey"
)

// loadForArrivals reads all that the gathered arrivals are judged by.
func (b *batch) loadForArrivals(ctx context.Context) (*objects, error) {
	keys := make([]rowkey.Key, len(b.arrivals))
	for i, a := range b.arrivals {
		keys[i] = a.key
	}
	all, err := loadObjects(ctx, b.tx, keys)
	if err != nil {
		return nil, err
	}
	for _, a := range b.arrivals {
		all.provenanceOf(a.decision.IngestID)
	}
	if err := all.loadProvenance(ctx); err != nil {
		return nil, err
	}
	for _, a := range b.arrivals {
		if a.accepted() && all.ingests[a.decision.IngestID].retracted {
			all.histories[a.key] = nil
		}
	}
	return all, cmp.Or(all.loadHistories(ctx), all.loadVersions(ctx), all.loadMarkings(ctx, b.arrivals))
}

// loadObjects reads those of the objects that exist. It asks for the history of each that is doubted.
func loadObjects(ctx context.Context, tx pgx.Tx, keys []rowkey.Key) (*objects, error) {
	all := &objects{
		tx: tx, byKey: make(map[rowkey.Key]*object, len(keys)), histories: map[rowkey.Key][]step{},
		versions: make(map[versionKey]int64, len(keys)), contents: make(map[int64]*content, len(keys)),
		ingests: map[string]*provenance{}, defined: map[rowkey.Key]stix.TLP{},
	}
	var (
		row            object
		lists, sources []rowkey.Key
		seen           []time.Time
	)
	rows, _ := tx.Query(ctx, `SELECT key, first, tenant, `+standingColumns+` FROM object WHERE key = ANY ($1)`, keys)
	_, err := pgx.ForEachRow(rows, []any{
		&row.key, &row.first, &row.tenant, &row.version, (*int8)(&row.restriction.Level), &row.restriction.Markings,
		(*int8)(&row.ever.Level), &row.ever.Markings, &row.kind, &row.modified, &row.undated, &row.origin,
		&row.Revoked, &row.Derived, &row.typed, &row.doubted, &row.Retracted, &row.Withdrawn, &row.held, &lists, &sources, &seen,
	}, func() error {
		o := row
		for i := range lists {
			o.carriers = append(o.carriers, carrier{lists[i], sources[i], seen[i]})
		}
		o.storedKind, o.countedAs = o.kind, o.countsAs()
		if all.byKey[o.key] = &o; o.doubted {
			all.histories[o.key] = nil
		}
		row = object{}
		return nil
	})
	return all, err
}

// provenanceOf returns that of an ingest, which is blank until loadProvenance has run.
func (all *objects) provenanceOf(ingestID string) *provenance {
	if all.ingests[ingestID] == nil {
		all.ingests[ingestID], all.unread = new(provenance), append(all.unread, ingestID)
	}
	return all.ingests[ingestID]
}

func (all *objects) loadProvenance(ctx context.Context) error {
	missing := all.unread
	if all.unread = nil; missing == nil {
		return nil
	}
	var id string
	var p provenance
	rows, _ := all.tx.Query(ctx, `
		SELECT i.id::text, coalesce(source, '00000000-0000-0000-0000-000000000000'), carrier, edition, retracted, by_custody OR typed, typed
		FROM ingest i JOIN provenance p ON p.ingest = i.id WHERE i.id = ANY ($1::text[]::uuid[])`, missing)
	_, err := pgx.ForEachRow(rows, []any{&id, &p.source, &p.carrier, &p.edition, &p.retracted, &p.derived, &p.typed}, func() error {
		*all.ingests[id] = p
		return nil
	})
	return err
}

// loadVersions reads those of the stored objects whose histories have not brought them.
func (all *objects) loadVersions(ctx context.Context) error {
	var keys []rowkey.Key
	for key := range all.byKey {
		if _, loaded := all.histories[key]; !loaded {
			keys = append(keys, key)
		}
	}
	if keys == nil {
		return nil
	}
	var row versionRow
	rows, _ := all.tx.Query(ctx, `SELECT `+versionColumns+` FROM arrival WHERE key = ANY ($1) AND digest IS NOT NULL`, keys)
	_, err := pgx.ForEachRow(rows, row.targets(), func() error { all.keep(&row); return nil })
	return err
}

// versionRow is a row of arrival as far as it describes a version.
type versionRow struct {
	versionKey
	content
}

const versionColumns = `key, coalesce(digest, key), version, coalesce(own_type, ''), coalesce(own_modified, ''), own_origin,
	coalesce(own_revoked, false), coalesce(own_level, 0::smallint), own_markings`

func (r *versionRow) targets() []any {
	return []any{
		&r.key, &r.digest, &r.version, &r.kind, &r.modified, &r.origin, &r.revokes, (*int8)(&r.restriction.Level), &r.restriction.Markings,
	}
}

func (all *objects) keep(row *versionRow) {
	all.versions[row.versionKey], all.contents[row.version] = row.version, new(row.content)
	row.content = content{}
}

// loadHistories reads those that have been asked for, with their versions.
func (all *objects) loadHistories(ctx context.Context) error {
	if len(all.histories) == 0 {
		return nil
	}
	var (
		row    versionRow
		next   step
		ingest string
	)
	rows, _ := all.tx.Query(ctx, `
		SELECT `+versionColumns+`, sequence, time, ingest::text, coalesce(part, '') FROM arrival WHERE key = ANY ($1) AND version IS NOT NULL
		UNION ALL
		SELECT key, key, 0, '', '', NULL, false, 0::smallint, NULL, sequence, 'epoch', ingest::text, coalesce(part, '')
		FROM withdrawal WHERE key = ANY ($1) ORDER BY sequence`, slices.Collect(maps.Keys(all.histories)))
	_, err := pgx.ForEachRow(rows, append(row.targets(), &next.sequence, &next.time, &ingest, &next.part), func() error {
		version := row.version
		if version == next.sequence {
			all.keep(&row)
		}
		if next.content = all.contents[version]; next.content == nil && version != 0 {
			return fmt.Errorf("the arrival %d has no version", next.sequence)
		}
		next.provenance = all.provenanceOf(ingest)
		all.histories[row.key] = append(all.histories[row.key], next)
		return nil
	})
	if err != nil {
		return err
	}
	return all.loadProvenance(ctx)
}

// loadMarkings reads what the markings of the arrivals and of the stored objects mean.
func (all *objects) loadMarkings(ctx context.Context, arrivals []arrival) error {
	named := map[rowkey.Key]bool{}
	name := func(markings []rowkey.Key) {
		for _, key := range markings {
			named[key] = true
		}
	}
	for _, a := range arrivals {
		name(a.restriction.Markings)
	}
	for _, o := range all.byKey {
		name(o.ever.Markings)
	}
	if len(named) == 0 {
		return nil
	}
	var key rowkey.Key
	var level stix.TLP
	rows, _ := all.tx.Query(ctx, `SELECT key, level FROM marking WHERE key = ANY ($1)`, slices.Collect(maps.Keys(named)))
	_, err := pgx.ForEachRow(rows, []any{&key, &level}, func() error { all.defined[key] = level; return nil })
	return err
}
