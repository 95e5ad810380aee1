package projections

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/storage/rowkey"
)

// object is a row of the table of that name while a batch works on it.
type object struct {
	key    rowkey.Key
	first  int64
	tenant string
	standing

	// storedKind is its type in the table, and countedAs in object_count. Each is empty while it is not there.
	storedKind, countedAs string
	// touched is set while it is among those to write, and changed if its row must be.
	touched, changed bool
	// retyped is set when its versions disagree on the type, which its rows in evidence and placed repeat.
	retyped bool
}

func (o *object) countsAs() string {
	if o.Retracted {
		return ""
	}
	return o.kind
}

type versionKey struct{ key, digest [16]byte }

// objects are those that a batch touches, and every version of them that is known.
type objects struct {
	tx pgx.Tx
	// touched are those that the append at hand has named.
	touched  []*object
	byKey    map[rowkey.Key]*object
	versions map[versionKey]int64
	contents map[int64]*content
	// histories are kept only of the objects that a retraction bears on. The others move from one step to the next.
	histories map[rowkey.Key][]step
	ingests   map[string]*provenance
	unread    []string
	// defined holds the level of each marking that is known so far, among those that a revised object may name.
	defined map[rowkey.Key]stix.TLP
}

// current returns an object's current version: 0 if it has not arrived, and -1 while it is retracted.
func (all *objects) current(key rowkey.Key) int64 {
	switch o := all.byKey[key]; {
	case o == nil:
		return 0
	case o.Retracted:
		return -1
	default:
		return o.version
	}
}

// standing returns an object's, which is zero if it has not arrived.
func (all *objects) standing(key rowkey.Key) stix.Standing {
	if o := all.byKey[key]; o != nil {
		return o.Standing
	}
	return stix.Standing{}
}

// contentOf returns the version that an arrival brings, which is new unless an earlier one had the same.
func (all *objects) contentOf(a *arrival) (*content, error) {
	if a.object == nil {
		if same := all.contents[a.decision.SameAs]; same != nil {
			return same, nil
		}
		return nil, fmt.Errorf("same_as: the event %d is no version of the object", a.decision.SameAs)
	}
	a.digest = a.object.Digest()
	if version, known := all.versions[versionKey{a.key, a.digest}]; known {
		return all.contents[version], nil
	}
	fresh := &content{
		version: a.Sequence, kind: a.object.Kind(), modified: a.object.Modified(),
		revokes: a.object.Get("revoked").Bool(), restriction: a.restriction,
	}
	if origin, known := a.object.Origin(); known {
		fresh.origin = new(string(origin))
	}
	if a.object.Type() == "marking-definition" {
		all.defined[a.key] = max(all.defined[a.key], a.object.Defines())
	}
	all.versions[versionKey{a.key, a.digest}], all.contents[a.Sequence] = a.Sequence, fresh
	return fresh, nil
}

// add takes in one arrival, and gives it the warnings that only the workspace can.
func (all *objects) add(a *arrival, brought *content) {
	o := all.byKey[a.key]
	if o == nil {
		o = &object{key: a.key, first: a.Sequence, tenant: a.Tenant}
		all.byKey[a.key] = o
	}
	o.retyped = o.retyped || (o.kind != "" && o.kind != brought.kind)
	replaced, before := o.version, o.restriction.Resolve(all.defined)
	all.follow(o, step{brought, all.ingests[a.decision.IngestID], a.Sequence, a.Time, a.decision.Part})
	if o.Revoked && !brought.revokes && o.version == brought.version && o.version != replaced {
		a.warn("after_revocation", "a version of this object was revoked, which is final; it stays revoked")
	}
	if after := o.restriction.Resolve(all.defined); after < before {
		a.warn("marking_lowered", "this version lowers the object's TLP from "+before.String()+" to "+cmp.Or(after.String(), "none"))
	}
}

func (all *objects) follow(o *object, next step) {
	if history, kept := all.histories[o.key]; kept {
		all.histories[o.key] = append(history, next)
	}
	if o.doubted || (next.retracted && next.content != nil) {
		all.refold(o)
	} else if !next.retracted {
		all.touch(o, o.follow(next))
	}
}

// refold judges an object anew by its whole history.
func (all *objects) refold(o *object) {
	judged := standingOf(all.histories[o.key])
	o.retyped = o.retyped || (o.kind != "" && o.kind != judged.kind)
	o.standing = judged
	all.touch(o, true)
}

func (all *objects) touch(o *object, changed bool) {
	if o.changed = o.changed || changed; !o.touched {
		o.touched, all.touched = true, append(all.touched, o)
	}
}

func (a *arrival) warn(code, message string) {
	a.decision.Warnings = append(slices.Clip(a.decision.Warnings), events.Warning{Code: code, Message: message})
}

const standingColumns = `version, level, markings, level_ever, markings_ever, type, modified, undated, origin,
	revoked, derived, typed, doubted, retracted, withdrawn, held, lists, sources, seen`

// objectColumns end in _born and _since, as a COPY holds the rows of several appends, each with its own moment.
var objectColumns = strings.Fields("key first tenant " + strings.ReplaceAll(standingColumns, ",", "") + " _born _since")

// write queues what one append has changed in stored objects and in the counts, and adds its new objects to the rows for COPY.
func (all *objects) write(b *batch, added *table) {
	var changed columns
	counts := map[[2]string]int{}
	for _, o := range all.touched {
		lists, sources, seen := o.carrierColumns()
		switch {
		case o.storedKind == "":
			added.add(o.key, o.first, o.tenant, o.version, int16(o.restriction.Level), orNull(o.restriction.Markings),
				int16(o.ever.Level), orNull(o.ever.Markings), o.kind, o.modified, o.undated, o.origin,
				o.Revoked, o.Derived, o.typed, o.doubted, o.Retracted, o.Withdrawn, o.held,
				orNull(lists), orNull(sources), orNull(seen), b.moment, b.moment)
		case o.changed:
			changed.add(o.key, o.version, int16(o.restriction.Level), literal(o.restriction.Markings, keyText),
				int16(o.ever.Level), literal(o.ever.Markings, keyText), o.kind, o.modified, o.undated, o.origin,
				o.Revoked, o.Derived, o.typed, o.doubted, o.Retracted, o.Withdrawn, o.held,
				literal(lists, keyText), literal(sources, keyText), literal(seen, timeText))
		}
		if o.countsAs() != o.countedAs {
			counts[[2]string{o.tenant, o.countsAs()}]++
			counts[[2]string{o.tenant, o.countedAs}]--
		}
		if o.retyped {
			b.exec(`UPDATE evidence SET type = $2 WHERE key = $1`, o.key, o.kind)
			b.exec(`UPDATE placed SET type = $2 WHERE version IN (SELECT sequence FROM arrival WHERE key = $1)`, o.key, o.kind)
		}
		o.storedKind, o.countedAs, o.touched, o.changed, o.retyped = o.kind, o.countsAs(), false, false, false
	}
	all.touched = all.touched[:0]
	b.execColumns(&changed, `
		UPDATE object o SET (`+standingColumns+`) = (
			c.version, c.level, c.markings::uuid[], c.level_ever, c.markings_ever::uuid[], c.type, c.modified, c.undated, c.origin,
			c.revoked, c.derived, c.typed, c.doubted, c.retracted, c.withdrawn, c.held,
			c.lists::uuid[], c.sources::uuid[], c.seen::timestamptz[])
		FROM unnest($1::uuid[], $2::bigint[], $3::smallint[], $4::text[], $5::smallint[], $6::text[], $7::text[], $8::text[],
			$9::boolean[], $10::text[], $11::boolean[], $12::boolean[], $13::boolean[], $14::boolean[], $15::boolean[],
			$16::boolean[], $17::boolean[], $18::text[], $19::text[], $20::text[]) AS c (key, `+standingColumns+`)
		WHERE o.key = c.key`)
	for of, n := range counts {
		if of[1] != "" {
			b.exec(`INSERT INTO object_count AS c VALUES ($1, $2, $3) ON CONFLICT (tenant, type) DO UPDATE SET n = c.n + excluded.n`, of[0], of[1], n)
		}
	}
}

func (s *standing) carrierColumns() (lists, sources []rowkey.Key, seen []time.Time) {
	for _, c := range s.carriers {
		lists, sources, seen = append(lists, c.list), append(sources, c.source), append(seen, c.seen)
	}
	return lists, sources, seen
}

func orNull[T any](list []T) any {
	if len(list) == 0 {
		return nil
	}
	return list
}

// literal makes a list one value, since unnest would flatten a list of lists. An empty one is NULL.
func literal[T any](list []T, text func(T) string) any {
	if len(list) == 0 {
		return nil
	}
	texts := make([]string, len(list))
	for i, item := range list {
		texts[i] = text(item)
	}
	return "{" + strings.Join(texts, ",") + "}"
}

func keyText(key rowkey.Key) string { return hex.EncodeToString(key[:]) }

func timeText(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }
