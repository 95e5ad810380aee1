package queries

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/custody/custody/internal/casework/disclosure"
	"github.com/custody/custody/internal/intel/stix"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/storage/rowkey"
)

// Poll asks for one page of a collection.
type Poll struct {
	// Investigation is empty for the workspace.
	Investigation string
	Selection
	// After is exclusive.
	After time.Time
	Limit int
	// Bodies asks for the objects themselves.
	Bodies bool
	// AfterTie, if set, also asks for the versions that are dated After, and follow the one with this [Added.Tie].
	AfterTie int64
}

// Added is one version in a collection.
type Added struct {
	At                       time.Time
	ID, Version, SpecVersion string
	Body                     Body
	// Redacted is set if it mentions a value that is restricted for the caller.
	Redacted bool
	// Tie is set in a page that ends among versions with one date, and orders them.
	Tie int64
}

// Polled is a page, in the order of the dates added.
type Polled struct {
	Items []Added
	More  bool
	// Withheld counts the versions that were left out for holding a value that is restricted for the caller.
	Withheld int
	// Through is the date of the log as it was read. Whatever is added later gets a later one.
	Through time.Time

	check *disclosure.Check
}

// place is where a version stands in a collection; projections/taxii.sql explains it.
type place struct{ Sequence, Rank, Version int64 }

func (p place) compare(other place) int {
	return cmp.Or(cmp.Compare(p.Sequence, other.Sequence), cmp.Compare(p.Rank, other.Rank))
}

// Poll returns what was added to a collection after a date. Whatever is added later gets a later date than any in the page.
// Read a body with [Queries.PolledBody].
func (q *Queries) Poll(ctx context.Context, by auth.Principal, poll Poll) (Polled, error) {
	return read(ctx, q, by.Tenant, func(v view) (page Polled, err error) {
		if page.check, err = disclosure.New(ctx, workspace{q: q, tenant: by.Tenant, within: &v}, ceilingOf(by)); err != nil {
			return page, err
		}
		// A page of which all is withheld would give a poller no date to go on from.
		for page.More = true; page.More && len(page.Items) == 0; {
			items, more, err := v.pollOnce(ctx, by, poll)
			if err != nil || len(items) == 0 {
				return Polled{Withheld: page.Withheld}, err
			}
			last := items[len(items)-1]
			page.More, poll.After, poll.AfterTie = more, last.At, last.Tie
			if err := v.addDisclosed(ctx, &page, items); err != nil {
				return page, err
			}
		}
		err = v.QueryRow(ctx, `SELECT timestamptz 'epoch' + date_of($1) * interval '1 microsecond'`, v.sequence).Scan(&page.Through)
		return page, err
	})
}

func (v view) pollOnce(ctx context.Context, by auth.Principal, poll Poll) (items []Added, more bool, err error) {
	w := pollReader{view: v, Poll: poll, by: by, until: math.MaxInt64}
	if err := w.gather(ctx); err != nil {
		return nil, false, err
	}
	// The versions that one filing added share its date. A page ends among them only if they alone overfill it.
	end, tied := len(w.found), false
	if end > poll.Limit {
		end = slices.IndexFunc(w.found, func(p place) bool { return p.compare(w.found[poll.Limit]) == 0 })
		if tied = end == 0; tied {
			end = poll.Limit
		}
	}
	// A manifest must not list what the check would withhold.
	items, err = v.added(ctx, w.found[:end], poll.Bodies || ceilingOf(by) < stix.Red)
	for i := 0; tied && i < len(items); i++ {
		items[i].Tie = w.found[i].Version
	}
	return items, len(w.found) > poll.Limit, err
}

// pollReader gathers the first places after a date. They lie in a few runs, each of which an index holds in order.
type pollReader struct {
	view
	Poll
	by auth.Principal

	after place
	// until is the last sequence that can still be in the page.
	until int64
	found []place
}

func (w *pollReader) gather(ctx context.Context) (err error) {
	if w.Investigation != "" {
		if err := w.mayRead(ctx, w.by, w.Investigation); err != nil {
			return err
		}
	}
	if w.after, err = w.placeAt(ctx, w.After); err != nil {
		return err
	}
	w.after.Version = cmp.Or(w.AfterTie, math.MaxInt64)
	if len(w.IDs) > 0 {
		return w.named(ctx)
	}
	// As for evidence partitions: statistics lag far behind an ingest, and must not decide between an index and a sort.
	if _, err := w.Exec(ctx, `SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL enable_sort = off`); err != nil {
		return err
	}
	if w.Investigation != "" {
		return cmp.Or(w.filed(ctx), w.eachType(ctx, w.placed))
	}
	return cmp.Or(w.eachType(ctx, w.arrived), w.eachType(ctx, w.placed))
}

// eachType walks one run for each chosen type, or else the run of all types, whose kind is empty.
func (w *pollReader) eachType(ctx context.Context, run func(ctx context.Context, kind string) error) error {
	if len(w.Types) == 0 {
		return run(ctx, "")
	}
	for _, kind := range w.Types {
		if err := run(ctx, kind); err != nil {
			return err
		}
	}
	return nil
}

func ofType(kind string, args *arguments) string {
	if kind == "" {
		return ""
	}
	return " AND type = " + args.add(kind)
}

// placeAt returns the last place that is dated no later than a time.
func (v view) placeAt(ctx context.Context, at time.Time) (place, error) {
	found, err := all[place](ctx, v, `
		SELECT event, $1 - date_of(event), 0 FROM (
			SELECT least(c.sequence + $1 - c.at, (SELECT min(sequence) - 1 FROM clock WHERE sequence > c.sequence)) AS event
			FROM (SELECT * FROM clock WHERE at <= $1::bigint ORDER BY at DESC LIMIT 1) c) last`, at.UnixMicro())
	if len(found) == 0 {
		return place{}, err
	}
	return found[0], nil
}

// arrived walks the first versions that still stand where they arrived in the workspace.
func (w *pollReader) arrived(ctx context.Context, kind string) error {
	var args arguments
	run := "SELECT key, first, version, level, markings, type, doubted, retracted FROM object WHERE tenant = " + args.add(w.by.Tenant) + ofType(kind, &args)
	sql := `SELECT o.first, 0, o.first FROM (` + run + w.within("first", w.after.Sequence, &args) + ` ORDER BY first OFFSET 0) o,
		LATERAL (SELECT FROM arrival a WHERE a.sequence = o.first AND ` + w.condition(w.by, &args) + ` OFFSET 0) selected
		WHERE NOT EXISTS (SELECT FROM placed WHERE version = o.first OFFSET 0) ORDER BY o.first`
	return w.take(ctx, sql, args)
}

// filed walks the versions that still stand where their object was filed in the investigation.
func (w *pollReader) filed(ctx context.Context) error {
	filed, err := w.evidencePartitions(ctx, w.Investigation)
	filed = filed.only(func(s evidencePartition) bool { return len(w.Types) == 0 || slices.Contains(w.Types, s.Type) })
	if err != nil || filed.total() == 0 {
		return err
	}
	rows, args := filed.merged("type", oldestFirst)
	sql := `SELECT e.sequence, 0, selected.version
		FROM (SELECT * FROM ` + rows + ` e WHERE true` + w.within("sequence", w.after.Sequence-1, &args) + ` ORDER BY ` + oldestFirst + ` OFFSET 0) e,
		LATERAL (` + w.versionsOf("e.key", &args) + `) selected
		WHERE (e.sequence, 0::bigint, selected.version) > ` + w.afterRow(&args) + `
		  AND NOT EXISTS (SELECT FROM placed WHERE version = selected.version AND collection IS NOT DISTINCT FROM $1::uuid AND sequence > e.sequence OFFSET 0)
		ORDER BY e.sequence`
	return w.take(ctx, sql, args)
}

// placed walks the versions that stand anywhere else.
func (w *pollReader) placed(ctx context.Context, kind string) error {
	args := arguments{w.collection(), w.after.Sequence, w.after.Rank, w.until}
	sql := `SELECT p.sequence, p.rank, p.version FROM placed p,
		LATERAL (SELECT a.key FROM arrival a, ` + objectOf("a.key") + ` WHERE a.sequence = p.version AND ` + w.condition(w.by, &args) + ` OFFSET 0) selected
		WHERE p.collection = $1 AND (p.sequence, p.rank) > ($2, $3) AND p.sequence <= $4` + ofType(kind, &args)
	if w.Investigation != "" {
		sql += " AND p.sequence > (SELECT sequence FROM evidence WHERE key = selected.key AND " + inInvestigation + ")"
	}
	return w.take(ctx, sql+" ORDER BY p.sequence, p.rank", args)
}

// named looks the objects up by id, and sorts their few versions.
func (w *pollReader) named(ctx context.Context) error {
	args := arguments{w.collection(), rowkey.All(w.by.Tenant, w.IDs)}
	entered := "SELECT first AS sequence FROM object WHERE key = named.key"
	if w.Investigation != "" {
		entered = "SELECT sequence FROM evidence WHERE key = named.key AND " + inInvestigation
	}
	sql := `SELECT * FROM (
			SELECT coalesce(p.sequence, e.sequence) AS sequence, coalesce(p.rank, 0) AS rank, selected.version
			FROM unnest($2::uuid[]) AS named (key)
			CROSS JOIN LATERAL (` + entered + ` OFFSET 0) e
			CROSS JOIN LATERAL (` + w.versionsOf("named.key", &args) + `) selected
			LEFT JOIN LATERAL (SELECT * FROM placed WHERE version = selected.version AND collection IS NOT DISTINCT FROM $1::uuid OFFSET 0) p
				ON p.sequence > e.sequence
		) places WHERE (sequence, rank, version) > ` + w.afterRow(&args) + ` ORDER BY sequence, rank`
	return w.take(ctx, sql, args)
}

// versionsOf selects the chosen versions of one object. Here and above, OFFSET 0 keeps a look-up from becoming a join.
func (w *pollReader) versionsOf(key string, args *arguments) string {
	which := "key = o.key"
	if w.onlyLast() {
		which = "sequence = o.version"
	}
	return "SELECT a.sequence AS version FROM " + objectOf(key) + ", LATERAL (SELECT * FROM arrival WHERE " + which + " OFFSET 0) a WHERE " +
		w.condition(w.by, args) + " OFFSET 0"
}

func objectOf(key string) string {
	return "LATERAL (SELECT * FROM object WHERE key = " + key + " OFFSET 0) o"
}

func (w *pollReader) collection() any {
	if w.Investigation != "" {
		return w.Investigation
	}
	return rowkey.Of(w.by.Tenant, "")
}

func (w *pollReader) afterRow(args *arguments) string {
	return "(" + args.add(w.after.Sequence) + ", " + args.add(w.after.Rank) + ", " + args.add(w.after.Version) + ")"
}

func (w *pollReader) within(column string, after int64, args *arguments) string {
	return " AND " + column + " > " + args.add(after) + " AND " + column + " <= " + args.add(w.until)
}

// take adds the start of one run: a page, and one more to tell whether more follow.
func (w *pollReader) take(ctx context.Context, sql string, args arguments) error {
	sql += " FETCH FIRST (" + args.add(w.Limit+1) + "::bigint) ROWS WITH TIES"
	run, err := all[place](ctx, w.view, sql, args...)
	w.found = append(w.found, run...)
	slices.SortFunc(w.found, func(a, b place) int { return cmp.Or(a.compare(b), cmp.Compare(a.Version, b.Version)) })
	if len(w.found) > w.Limit {
		w.until = w.found[w.Limit].Sequence
	}
	return err
}

// added reads what stands at the places.
func (v view) added(ctx context.Context, places []place, bodies bool) ([]Added, error) {
	var sequences, ranks, versions []int64
	for _, p := range places {
		sequences, ranks, versions = append(sequences, p.Sequence), append(ranks, p.Rank), append(versions, p.Version)
	}
	body := "NULL::bytea"
	if bodies {
		body = bodyColumn
	}
	return all[Added](ctx, v, `
		SELECT timestamptz 'epoch' + (date_of(p.event) + p.rank) * interval '1 microsecond', item.*, false, 0
		FROM unnest($1::bigint[], $2::bigint[], $3::bigint[]) WITH ORDINALITY AS p (event, rank, version, n),
		LATERAL (SELECT a.id, `+versionName+`, a.spec_version, `+body+` FROM arrival a WHERE a.sequence = p.version OFFSET 0) item
		ORDER BY p.n`, sequences, ranks, versions)
}
