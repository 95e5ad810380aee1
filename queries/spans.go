package queries

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/custody/custody/internal/storage/rowkey"
)

// span is the part of one append that holds every event of it that a search can match.
type span struct {
	Stream string
	// First and Revision are those of the append's first event.
	First, Revision int64
	// From and To are sequences, both inclusive.
	From, To int64
	// Arrival is set if it is one ingest decision on the subject.
	Arrival bool
}

// spanSearch is where in the log to look, as of the sequence head.
type spanSearch struct {
	spans  []span
	parked []int64
	head   int64
}

// locate returns the first spans that reach past a sequence, in the search's order.
func (v view) locate(ctx context.Context, s search, after int64, limit int) (found spanSearch, err error) {
	found.head = v.sequence
	if after >= v.sequence || (s.Type != "" && len(s.types) == 0) {
		return found, nil
	}
	if found.spans, err = v.appendSpans(ctx, s, after, limit); err != nil {
		return found, err
	}
	if s.Subject != "" {
		arrivals, err := v.arrivalSpans(ctx, s, after, limit)
		if err != nil {
			return found, err
		}
		found.spans = append(found.spans, arrivals...)
		slices.SortStableFunc(found.spans, s.compare)
		found.spans = found.spans[:min(limit, len(found.spans))]
	}
	found.parked, err = column[int64](ctx, v, `SELECT sequence FROM parked WHERE sequence > $1`, after)
	return found, err
}

func (s search) compare(a, b span) int {
	if s.before != 0 {
		return cmp.Compare(b.To, a.To)
	}
	return cmp.Compare(a.From, b.From)
}

// appends returns the conditions on the alias a that hold for a whole append.
func (s search) appends() (f filter) {
	if s.tenant != anyTenant {
		f.and("a.tenant = ?", s.tenant)
	}
	if s.Type != "" {
		f.and("a.types && ?", s.types)
	}
	if s.Stream != "" {
		f.and("a.stream = ?", s.Stream)
	}
	if s.Actor != "" {
		lower := strings.ToLower(s.Actor)
		f.and("a.actor_id IN (?, ?) OR a.actor_name = ?", s.Actor, lower, lower)
	}
	if s.Since != nil {
		f.and("a.time >= ?", *s.Since)
	}
	if s.Until != nil {
		f.and("a.time <= ?", *s.Until)
	}
	return f
}

func (v view) appendSpans(ctx context.Context, s search, after int64, limit int) ([]span, error) {
	start, err := v.firstAppend(ctx, s, after)
	if err != nil {
		return nil, err
	}
	f := s.appends()
	args := (*arguments)(&f.args)
	tables, order, from, to := "append a", "a.first", "0", "a.count - 1"
	if s.Subject != "" {
		// The LIMIT keeps the subject's rows in the lead, whatever the statistics.
		tables = "subject s CROSS JOIN LATERAL (SELECT * FROM append WHERE first = s.append LIMIT 1) a"
		order, from, to = "s.append", "s.offset_from", "s.offset_to"
		f.and("s.key = ?", rowkey.Of("", strings.ToLower(s.Subject)))
	}
	if s.Type != "" {
		ofType := " FROM unnest(a.types, a.type_from, a.type_to) AS t (name, low, high) WHERE name = ANY (" + args.add(s.types) + "))"
		from, to = "greatest("+from+", (SELECT min(low)"+ofType+")", "least("+to+", (SELECT max(high)"+ofType+")"
		f.and(from + " <= " + to)
	}
	f.and(order+" >= ? AND a.first + "+to+" > ?", start, after)
	if s.before != 0 {
		f.and(order+" < ? AND a.first + "+from+" < ?", s.before, s.before)
		order += " DESC"
	}
	sql := "SELECT a.stream, a.first, a.revision, a.first + " + from + ", a.first + " + to + ", false FROM " + tables +
		f.where() + "ORDER BY " + order + " LIMIT " + args.add(limit)
	return all[span](ctx, v, sql, f.args...)
}

// firstAppend returns the sequence at which the first append that can match begins, or one past the head.
func (v view) firstAppend(ctx context.Context, s search, after int64) (first int64, err error) {
	err = v.QueryRow(ctx, `SELECT greatest(
		(SELECT max(first) FROM append WHERE first <= $1),
		CASE WHEN $2::timestamptz IS NOT NULL
		     THEN coalesce((SELECT first FROM append WHERE reached >= $2 ORDER BY reached, first LIMIT 1), $3) END)`,
		after+1, s.Since, v.sequence+1).Scan(&first)
	return first, err
}

// arrivalSpans finds the ingest decisions on an object, in every workspace that the search covers.
func (v view) arrivalSpans(ctx context.Context, s search, after int64, limit int) (_ []span, err error) {
	tenants := []string{s.tenant}
	if s.tenant == anyTenant {
		if tenants, err = column[string](ctx, v, `SELECT id FROM tenant`); err != nil {
			return nil, err
		}
	}
	var keys []rowkey.Key
	for _, tenant := range tenants {
		keys = append(keys, rowkey.Of(tenant, s.Subject), rowkey.Of(tenant, strings.ToLower(s.Subject)))
	}
	f := s.appends()
	f.and("r.sequence > ?", after)
	order := "r.sequence"
	if s.before != 0 {
		f.and("r.sequence < ?", s.before)
		order += " DESC"
	}
	args := arguments(f.args)
	// The OFFSET keeps the look-up by key apart from the order, which would tempt the planner to walk every arrival.
	sql := `SELECT a.stream, a.first, a.revision, r.sequence, r.sequence, true
		FROM (SELECT sequence FROM arrival WHERE key = ANY (` + args.add(keys) + `) OFFSET 0) r
		CROSS JOIN LATERAL (SELECT * FROM append WHERE first <= r.sequence ORDER BY first DESC LIMIT 1) a` +
		f.where() + "ORDER BY " + order + " LIMIT " + args.add(limit)
	return all[span](ctx, v, sql, args...)
}
