package projections

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/storage/rowkey"
)

// object is a row of the table of that name while a batch works on it.
type object struct {
	key            rowkey.Key
	first, version int64
	// restriction is the one that counts, and ever that of all versions together.
	restriction, ever stix.Restriction[rowkey.Key]
	tenant, kind      string
	modified          string
	undated           bool
	origin            *string

	stored     bool
	storedKind string
	changed    bool
	// retyped is set when its versions disagree on the type, which its rows in evidence and placed repeat.
	retyped bool
}

type versionKey struct{ key, digest [16]byte }

// objects are those that a batch touches, and every version of them that is known.
type objects struct {
	order    []*object
	byKey    map[rowkey.Key]*object
	versions map[versionKey]int64
}

func (b *batch) loadObjects(ctx context.Context) (*objects, error) {
	keys := make([]rowkey.Key, len(b.arrivals))
	for i, a := range b.arrivals {
		keys[i] = a.key
	}
	all := &objects{byKey: make(map[rowkey.Key]*object, len(keys)), versions: make(map[versionKey]int64, len(keys))}

	var row object
	var existing []rowkey.Key
	rows, _ := b.tx.Query(ctx, `SELECT key, first, version, level, markings, level_ever, markings_ever, tenant, type, modified, undated, origin FROM object WHERE key = ANY ($1)`, keys)
	_, err := pgx.ForEachRow(rows, []any{
		&row.key, &row.first, &row.version, &row.restriction.Level, &row.restriction.Markings, &row.ever.Level, &row.ever.Markings,
		&row.tenant, &row.kind, &row.modified, &row.undated, &row.origin,
	}, func() error {
		o := row
		o.stored, o.storedKind = true, o.kind
		all.order, all.byKey[o.key], existing = append(all.order, &o), &o, append(existing, o.key)
		row = object{}
		return nil
	})
	if err != nil || len(existing) == 0 {
		return all, err
	}

	var version versionKey
	var sequence int64
	rows, _ = b.tx.Query(ctx, `SELECT key, digest, sequence FROM arrival WHERE key = ANY ($1) AND digest IS NOT NULL`, existing)
	_, err = pgx.ForEachRow(rows, []any{&version.key, &version.digest, &sequence}, func() error {
		all.versions[version] = sequence
		return nil
	})
	return all, err
}

// current returns an object's current version, or 0 if it has not arrived.
func (all *objects) current(key rowkey.Key) int64 {
	if o := all.byKey[key]; o != nil {
		return o.version
	}
	return 0
}

// addVersion takes in one arrival, and returns the sequence of the first arrival with that content.
//
// The newest modified is current; on a tie, or where either lacks one, the later arrival is.
func (all *objects) addVersion(a arrival, digest [16]byte) (version int64) {
	version, known := all.versions[versionKey{a.key, digest}]
	if !known {
		version = a.Sequence
		all.versions[versionKey{a.key, digest}] = version
	}
	o := all.byKey[a.key]
	if o == nil {
		o = &object{key: a.key, first: a.Sequence, tenant: a.Tenant}
		all.order, all.byKey[a.key] = append(all.order, o), o
	}
	o.retyped = o.retyped || (o.kind != "" && o.kind != a.object.Kind())
	if version == o.version {
		return version
	}
	o.changed = true

	own := a.restriction()
	o.ever = o.ever.With(own)
	if modified := a.object.Modified(); modified == "" || modified >= o.modified {
		o.version, o.kind, o.restriction, o.origin = version, a.object.Kind(), own, nil
		o.modified, o.undated = max(o.modified, modified), modified == ""
		if origin, known := a.object.Origin(); known {
			o.origin = new(string(origin))
		}
	}
	// Without modified nothing says which version is meant to be newer, so none may lower the marking.
	if o.undated {
		o.restriction = o.ever
	}
	return version
}

// restriction is what the arrival's own content says of its TLP.
func (a arrival) restriction() stix.Restriction[rowkey.Key] {
	level, unresolved := a.object.Marking()
	return stix.Restriction[rowkey.Key]{Level: level, Markings: rowkey.All(a.Tenant, unresolved)}
}

// write queues the changes to stored objects and to the counts, and returns the new objects for COPY.
func (all *objects) write(b *batch) table {
	added := table{name: "object", columns: []string{
		"key", "first", "version", "level", "markings", "level_ever", "markings_ever", "tenant", "type", "modified", "undated", "origin",
	}}
	counts := map[[2]string]int{}
	for _, o := range all.order {
		switch {
		case !o.stored:
			added.add(o.key, o.first, o.version, o.restriction.Level, o.restriction.Markings, o.ever.Level, o.ever.Markings,
				o.tenant, o.kind, o.modified, o.undated, o.origin)
			counts[[2]string{o.tenant, o.kind}]++
		case o.changed:
			b.exec(`UPDATE object SET version = $2, level = $3, markings = $4, level_ever = $5, markings_ever = $6,
				type = $7, modified = $8, undated = $9, origin = $10 WHERE key = $1`,
				o.key, o.version, o.restriction.Level, o.restriction.Markings, o.ever.Level, o.ever.Markings,
				o.kind, o.modified, o.undated, o.origin)
			if o.kind != o.storedKind {
				counts[[2]string{o.tenant, o.storedKind}]--
				counts[[2]string{o.tenant, o.kind}]++
			}
		}
		if o.retyped {
			b.exec(`UPDATE evidence SET type = $2 WHERE key = $1`, o.key, o.kind)
			b.exec(`UPDATE placed SET type = $2 WHERE version IN (SELECT sequence FROM arrival WHERE key = $1)`, o.key, o.kind)
		}
	}
	for of, n := range counts {
		b.exec(`INSERT INTO object_count AS c VALUES ($1, $2, $3) ON CONFLICT (tenant, type) DO UPDATE SET n = c.n + excluded.n`, of[0], of[1], n)
	}
	return added
}
