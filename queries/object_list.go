package queries

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/rowkey"
)

// ObjectFilter narrows the workspace. Each part that is set must hold.
type ObjectFilter struct {
	Type string
	// Words must all be among the whole words that the object is found by, or those of its tags.
	Words string
	// Value is one as a person would type it.
	Value string
	Filed *bool
	// Live is whether the object is an indicator with a live value.
	Live *bool
	Tag  string
	// SourceID is that of a source which carries the object, or was the last to. With Live, it must be live through that source.
	SourceID string
}

// Objects lists a tenant's workspace, newest first by first arrival. With words, an object of exactly that name or id comes first.
func (q *Queries) Objects(ctx context.Context, tenant string, by ObjectFilter, p Paging) (Page[Object], error) {
	if by.Words != "" && len(stix.Words(by.Words)) == 0 {
		return Page[Object]{}, fault.Invalid("q must hold a word of letters or digits")
	}
	if by.Value != "" && by == (ObjectFilter{Type: by.Type, Value: by.Value}) {
		asked := value.Parse(by.Value)
		search := valueSearch{tenant: tenant, objectType: by.Type, scheme: asked.Scheme(), paging: p}
		return readShared(ctx, q, tenant, "page", search, valueSearch.queue, asked.AppendKey(rowkey.OfValues(tenant)))
	}
	return read(ctx, q, tenant, func(v view) (page Page[Object], err error) {
		if by == (ObjectFilter{Type: strings.ToLower(by.Type)}) {
			return v.newestObjects(ctx, tenant, by.Type, p)
		}
		s, err := q.selectObjects(ctx, v, tenant, by)
		if err != nil {
			return page, err
		}
		if page.Total, err = v.countObjects(ctx, tenant, by, s); err != nil {
			return page, err
		}
		sql, args := s.page(objectView, p)
		page.Items, err = all[Object](ctx, v, sql, args...)
		return page, err
	})
}

const (
	// talliedObjects counts without reading them. It takes the conditions of a selection by type.
	talliedObjects = "SELECT coalesce(sum(n), 0) FROM (SELECT *, false AS retracted FROM object_count) o"
	isFiled        = "EXISTS (SELECT FROM evidence e JOIN investigation i ON i.id = e.investigation WHERE e.key = o.key)"
)

// newestObjects is a page of all objects or of one type. Its plan is kept, since making one costs more than the page.
func (v view) newestObjects(ctx context.Context, tenant, objectType string, p Paging) (page Page[Object], err error) {
	var s objectSelection
	s.ofType(tenant, "")
	if objectType != "" {
		// Only the index by type gives a range of types in order.
		s.and("o.type BETWEEN ? AND ?", objectType, objectType)
		s.orderFirst = "o.type DESC, "
	}
	err = v.sendPoint(ctx, func(b pointBatch) {
		b.queue(talliedObjects+s.where(), s.args...).QueryRow(func(row pgx.Row) error { return row.Scan(&page.Total) })
		sql, args := s.page(objectView, p)
		queueAll(b, &page.Items, sql, args...)
	})
	return page, err
}

// countObjects returns the size of s, which is the selection by a filter.
func (v view) countObjects(ctx context.Context, tenant string, by ObjectFilter, s objectSelection) (int, error) {
	switch {
	case by == ObjectFilter{Type: by.Type}:
		return count(ctx, v, talliedObjects+s.where(), s.args...)
	case by == ObjectFilter{Type: by.Type, Filed: by.Filed} && !*by.Filed:
		// Feeds bring far more than is ever filed, so the filed ones are counted.
		var all objectSelection
		all.ofType(tenant, by.Type)
		return count(ctx, v, "SELECT ("+talliedObjects+all.where()+") - count(*) FROM object o"+all.where()+"AND "+isFiled, all.args...)
	}
	return count(ctx, v, "SELECT count(*) FROM "+s.from+s.where(), s.args...)
}

// objectSelection is some objects o, and those of them that come first.
type objectSelection struct {
	filter
	from  string
	exact []rowkey.Key
	// orderFirst starts the ORDER BY.
	orderFirst string
}

// page cuts the page before it selects the columns, so the rows that it skips cost no look-up.
func (s objectSelection) page(columns string, p Paging) (string, []any) {
	limit, all := s.paged(p)
	args, order := arguments(all), s.orderFirst+"o.first DESC"
	if len(s.exact) > 0 {
		order = "o.key = ANY (" + args.add(s.exact) + ") DESC, " + order
	}
	return "SELECT " + columns + " FROM (SELECT o.* FROM " + s.from + s.where() + "ORDER BY " + order + limit + ") o ORDER BY " + order, args
}

func (s *objectSelection) ofType(tenant, objectType string) {
	s.from = "object o"
	s.and("o.tenant = ? AND NOT o.retracted", tenant)
	if lower := strings.ToLower(objectType); lower != objectType { // a custom type may really have capitals
		s.and("o.type IN (?, ?)", lower, objectType)
	} else if lower != "" {
		s.and("o.type = ?", lower)
	}
}

// holding takes SQL for a value's key.
func (s *objectSelection) holding(key, scheme string) {
	holders := "SELECT DISTINCT key, version FROM observable WHERE value = " + key
	if scheme != "" { // one key stands for a URL under every scheme
		holders += " AND (starts_with(text, " + (*arguments)(&s.args).add(scheme) + ") OR text !~ '^[^/]*://')"
	}
	// The holders lead, whatever the statistics: they lag far behind an ingest.
	s.from = "(" + holders + ") holder JOIN " + objectOf("holder.key") + " ON o.version = holder.version"
}

// valueSearch finds a page of the objects that hold a value, by the value's key.
type valueSearch struct {
	tenant, objectType, scheme string
	paging                     Paging
}

func (r valueSearch) queue(b pointBatch, keys []any, found []*Page[Object]) {
	s := objectSelection{filter: filter{args: []any{keys}}}
	s.ofType(r.tenant, r.objectType)
	s.holding("asked.key", r.scheme)
	queueEach(b, forEachKey("bytea", "SELECT count(*) FROM "+s.from+s.where()), s.args, func(place int, row *struct{ Total int }) {
		found[place] = &Page[Object]{Items: []Object{}, Total: row.Total}
	})
	sql, args := s.page(objectView, r.paging)
	queueEach(b, forEachKey("bytea", sql), args, func(place int, o *Object) { found[place].Items = append(found[place].Items, *o) })
}

func (q *Queries) selectObjects(ctx context.Context, v view, tenant string, by ObjectFilter) (s objectSelection, err error) {
	s.ofType(tenant, by.Type)
	if by.Value != "" {
		asked := value.Parse(by.Value)
		s.holding((*arguments)(&s.args).add(asked.AppendKey(rowkey.OfValues(tenant))), asked.Scheme())
	}
	if by.Tag != "" {
		s.and("o.key IN (SELECT key FROM tagged WHERE folded @> ?)", []string{stix.FoldName(by.Tag)})
	}
	if by.Filed != nil {
		s.and(notUnless(*by.Filed) + isFiled)
	}
	if by.SourceID != "" {
		s.and(carriedBy("?"), by.SourceID)
	}
	if by.Live != nil {
		err = q.selectLive(ctx, v, &s, tenant, by)
	}
	if by.Words != "" && err == nil {
		var matches string
		matches, err = v.wordMatches(ctx, &s, tenant, by.Words)
		s.and("(o.key, o.version) IN (" + matches + ")")
	}
	return s, err
}

func notUnless(holds bool) string {
	if holds {
		return ""
	}
	return "NOT "
}

// nameKeys are those of an object's own name, and of one that it holds.
func nameKeys(tenant, name string) [][]byte {
	own := rowkey.OfName(tenant, stix.FoldName(name))
	return [][]byte{own[:], value.Parse(name).AppendKey(rowkey.OfValues(tenant))}
}

// wordMatches returns a query for the keys and versions that have the words, and gives s its arguments and the exact matches.
func (v view) wordMatches(ctx context.Context, s *objectSelection, tenant, typed string) (matches string, err error) {
	const mostExact = 1000
	id := rowkey.Of(tenant, strings.ToLower(strings.TrimSpace(typed)))
	words := stix.Words(typed)
	// Postgres expects even the rarest word in 1 row of 200, so with a long history it would start workers to fetch one row.
	if _, err := v.Exec(ctx, `SET LOCAL max_parallel_workers_per_gather = 0`); err != nil {
		return "", err
	}
	// An indicator's name is not in observable, which it would double, so it is found by its words.
	s.exact, err = column[rowkey.Key](ctx, v, `SELECT named.key FROM (
			SELECT key, version FROM observable WHERE value = ANY ($1)
			UNION ALL SELECT key, sequence FROM arrival WHERE words @> $2 AND lower(label) = lower($3)
		) named, `+objectOf("named.key")+` WHERE o.version = named.version AND o.tenant = $4 ORDER BY o.first DESC LIMIT $5`,
		nameKeys(tenant, typed), words, strings.Join(strings.Fields(typed), " "), tenant, mostExact)
	if err != nil {
		return "", err
	}
	others, err := column[rowkey.Key](ctx, v, `
		SELECT key FROM object WHERE key = $2 UNION ALL
		SELECT t.key FROM tagged t, `+objectOf("t.key")+`
		WHERE t.words && $1 AND t.words || (SELECT words FROM arrival WHERE sequence = o.version) @> $1`, words, id)
	args := (*arguments)(&s.args)
	matches = "SELECT key, sequence FROM arrival WHERE words @> " + args.add(words)
	if len(others) == 0 {
		return matches, err
	}
	s.exact = append(s.exact, id)
	return matches + " UNION ALL SELECT key, version FROM object WHERE key = ANY (" + args.add(others) + ")", err
}

func (q *Queries) selectLive(ctx context.Context, v view, s *objectSelection, tenant string, by ObjectFilter) error {
	excused, err := q.excused(ctx, v, tenant)
	if err != nil {
		return err
	}
	args := (*arguments)(&s.args)
	condition := inForce
	if by.SourceID != "" {
		condition = func(now string) string { return inForceThrough(args.add(by.SourceID), now) }
	}
	s.and(notUnless(*by.Live) + `EXISTS (SELECT FROM observable h WHERE (h.key, h.version) = (o.key, o.version)
		AND ` + condition(args.add(Now(ctx))) + ` AND h.text <> ALL (` + args.add(excused) + `))`)
	return v.joinAllValues(ctx)
}
