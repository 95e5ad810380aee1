package projections

import (
	"cmp"
	"context"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/custody/custody/events"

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
	stix.Standing
	typed bool

	// storedKind is its type in the table, and empty until it has a row.
	storedKind string
	// touched is set while it is among those to write, and changed if its row must be.
	touched, changed bool
	// retyped is set when its versions disagree on the type, which its rows in evidence and placed repeat.
	retyped bool
}

type versionKey struct{ key, digest [16]byte }

// objects are those that a batch touches, and every version of them that is known.
type objects struct {
	// touched are those that the append at hand has named.
	touched  []*object
	byKey    map[rowkey.Key]*object
	versions map[versionKey]int64
	// derivedIngests are those of the batch that Custody or a user wrote, and true for the latter.
	derivedIngests map[string]bool
	// defined holds the level of each marking that is known so far, among those that a revised object may name.
	defined map[rowkey.Key]stix.TLP
}

func (b *batch) loadObjects(ctx context.Context) (*objects, error) {
	keys := make([]rowkey.Key, len(b.arrivals))
	for i, a := range b.arrivals {
		keys[i] = a.key
	}
	all := &objects{byKey: make(map[rowkey.Key]*object, len(keys)), versions: make(map[versionKey]int64, len(keys))}

	var row object
	var existing []rowkey.Key
	rows, _ := b.tx.Query(ctx, `SELECT key, first, version, level, markings, level_ever, markings_ever,
		tenant, type, modified, undated, origin, revoked, derived, typed FROM object WHERE key = ANY ($1)`, keys)
	_, err := pgx.ForEachRow(rows, []any{
		&row.key, &row.first, &row.version, &row.restriction.Level, &row.restriction.Markings, &row.ever.Level, &row.ever.Markings,
		&row.tenant, &row.kind, &row.modified, &row.undated, &row.origin, &row.Revoked, &row.Derived, &row.typed,
	}, func() error {
		o := row
		o.storedKind = o.kind
		all.byKey[o.key], existing = &o, append(existing, o.key)
		row = object{}
		return nil
	})
	if err == nil {
		err = b.loadProvenance(ctx, all)
	}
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

// loadProvenance reads who wrote the arrivals, and what their markings and those of the stored objects mean.
func (b *batch) loadProvenance(ctx context.Context, all *objects) error {
	all.derivedIngests, all.defined = map[string]bool{}, map[rowkey.Key]stix.TLP{}
	var ingests []string
	named := map[rowkey.Key]bool{}
	name := func(markings []rowkey.Key) {
		for _, key := range markings {
			named[key] = true
		}
	}
	for _, a := range b.arrivals {
		if a.object != nil {
			ingests = slices.Compact(append(ingests, a.decision.IngestID))
			name(a.restriction.Markings)
		}
	}
	for _, o := range all.byKey {
		name(o.ever.Markings)
	}
	var batch pgx.Batch
	batch.Queue(`SELECT ingest::text, typed FROM provenance WHERE ingest = ANY ($1::text[]::uuid[]) AND (by_custody OR typed)`, ingests).
		Query(func(rows pgx.Rows) error {
			var id string
			var typed bool
			_, err := pgx.ForEachRow(rows, []any{&id, &typed}, func() error { all.derivedIngests[id] = typed; return nil })
			return err
		})
	batch.Queue(`SELECT key, level FROM marking WHERE key = ANY ($1)`, slices.Collect(maps.Keys(named))).
		Query(func(rows pgx.Rows) error {
			var key rowkey.Key
			var level stix.TLP
			_, err := pgx.ForEachRow(rows, []any{&key, &level}, func() error { all.defined[key] = level; return nil })
			return err
		})
	return b.tx.SendBatch(ctx, &batch).Close()
}

// current returns an object's current version, or 0 if it has not arrived.
func (all *objects) current(key rowkey.Key) int64 {
	if o := all.byKey[key]; o != nil {
		return o.version
	}
	return 0
}

// addVersion takes in one arrival, and returns the sequence of the first arrival with that content.
// It adds the warnings that only the workspace can give.
//
// The newest modified is current; on a tie, or where either lacks one, the later arrival is.
func (all *objects) addVersion(a *arrival, digest [16]byte) (version int64) {
	version, known := all.versions[versionKey{a.key, digest}]
	if !known {
		version = a.Sequence
		all.versions[versionKey{a.key, digest}] = version
	}
	if a.object.Type() == "marking-definition" {
		all.defined[a.key] = max(all.defined[a.key], a.object.Defines())
	}
	o := all.byKey[a.key]
	if o == nil {
		o = &object{key: a.key, first: a.Sequence, tenant: a.Tenant, typed: a.typed}
		all.byKey[a.key] = o
	}
	if !o.touched {
		o.touched, all.touched = true, append(all.touched, o)
	}
	o.retyped = o.retyped || (o.kind != "" && o.kind != a.object.Kind())
	if version == o.version {
		// Whoever sends what Custody wrote makes it their own word.
		if o.Derived && !a.derived {
			o.Derived, o.changed = false, true
		}
		return version
	}

	before, revokes := o.restriction.Resolve(all.defined), a.object.Get("revoked").Bool()
	o.take(a, version)
	if o.Revoked && !revokes && o.version == version {
		a.warn("after_revocation", "a version of this object was revoked, which is final; it stays revoked")
	}
	if after := o.restriction.Resolve(all.defined); after < before {
		a.warn("marking_lowered", "this version lowers the object's TLP from "+before.String()+" to "+cmp.Or(after.String(), "none"))
	}
	o.Revoked = o.Revoked || revokes
	return version
}

// take makes a version current unless it is older, and keeps the marking from falling unless it is newer.
func (o *object) take(a *arrival, version int64) {
	o.changed, o.ever = true, o.ever.With(a.restriction)
	modified := a.object.Modified()
	switch {
	case modified == "":
		o.restriction = o.ever
	case modified > o.modified:
		o.restriction = a.restriction
	case modified == o.modified:
		o.restriction = o.restriction.With(a.restriction)
	case o.undated:
		o.restriction = o.ever
		return
	default:
		return
	}
	o.version, o.kind, o.Derived, o.origin = version, a.object.Kind(), a.derived, nil
	o.modified, o.undated = max(o.modified, modified), modified == ""
	if origin, known := a.object.Origin(); known {
		o.origin = new(string(origin))
	}
}

func (a *arrival) warn(code, message string) {
	a.decision.Warnings = append(slices.Clip(a.decision.Warnings), events.Warning{Code: code, Message: message})
}

var objectColumns = []string{
	"key", "first", "version", "level", "markings", "level_ever", "markings_ever", "tenant", "type", "modified", "undated", "origin",
	"revoked", "derived", "typed",
	"_born", "_since", // a COPY holds the rows of several appends, so each says its own moment
}

// write queues what one append has changed in stored objects and in the counts, and adds its new objects to the rows for COPY.
func (all *objects) write(b *batch, added *table) {
	var changed columns
	counts := map[[2]string]int{}
	for _, o := range all.touched {
		switch {
		case o.storedKind == "":
			added.add(o.key, o.first, o.version, int16(o.restriction.Level), o.restriction.Markings, int16(o.ever.Level), o.ever.Markings,
				o.tenant, o.kind, o.modified, o.undated, o.origin, o.Revoked, o.Derived, o.typed, b.moment, b.moment)
		case o.changed:
			changed.add(o.key, o.version, int16(o.restriction.Level), keyArray(o.restriction.Markings), int16(o.ever.Level), keyArray(o.ever.Markings),
				o.kind, o.modified, o.undated, o.origin, o.Revoked, o.Derived)
		}
		if o.kind != o.storedKind {
			counts[[2]string{o.tenant, o.kind}]++
			counts[[2]string{o.tenant, o.storedKind}]--
		}
		if o.retyped {
			b.exec(`UPDATE evidence SET type = $2 WHERE key = $1`, o.key, o.kind)
			b.exec(`UPDATE placed SET type = $2 WHERE version IN (SELECT sequence FROM arrival WHERE key = $1)`, o.key, o.kind)
		}
		o.storedKind, o.touched, o.changed, o.retyped = o.kind, false, false, false
	}
	all.touched = all.touched[:0]
	b.execColumns(&changed, `
		UPDATE object o SET version = c.version, level = c.level, markings = c.markings::uuid[], level_ever = c.level_ever,
			markings_ever = c.markings_ever::uuid[], type = c.type, modified = c.modified, undated = c.undated, origin = c.origin,
			revoked = c.revoked, derived = c.derived
		FROM unnest($1::uuid[], $2::bigint[], $3::smallint[], $4::text[], $5::smallint[], $6::text[], $7::text[], $8::text[],
			$9::boolean[], $10::text[], $11::boolean[], $12::boolean[])
			AS c (key, version, level, markings, level_ever, markings_ever, type, modified, undated, origin, revoked, derived)
		WHERE o.key = c.key`)
	for of, n := range counts {
		if of[1] != "" {
			b.exec(`INSERT INTO object_count AS c VALUES ($1, $2, $3) ON CONFLICT (tenant, type) DO UPDATE SET n = c.n + excluded.n`, of[0], of[1], n)
		}
	}
}

// keyArray makes a list one value, since unnest would flatten a list of lists.
func keyArray(keys []rowkey.Key) string {
	texts := make([]string, len(keys))
	for i, key := range keys {
		texts[i] = hex.EncodeToString(key[:])
	}
	return "{" + strings.Join(texts, ",") + "}"
}
