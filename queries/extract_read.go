package queries

import (
	"context"
	"slices"
	"strings"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/storage/rowkey"
)

// selection says where in the log some events of an extract are. After an error it does nothing more.
type selection struct {
	view   view
	tenant string
	spans  []selectedSpan
	err    error
}

// selectedSpan is a part of one append, with the test that tells its wanted events from those between them.
type selectedSpan struct {
	span
	wants func(numberedEvent) bool
}

// selectColumn is [column] for a selection, which keeps the error.
func selectColumn[T any](ctx context.Context, s *selection, sql string, args ...any) (rows []T) {
	if s.err == nil {
		rows, s.err = column[T](ctx, s.view, sql, args...)
	}
	return rows
}

// addSequences adds the events whose sequences a query gives.
func (s *selection) addSequences(ctx context.Context, sql string, args ...any) {
	bounded := arguments(args)
	sql = `SELECT DISTINCT * FROM (` + sql + `) found ORDER BY 1 LIMIT ` + bounded.add(extractEvents+1)
	sequences := selectColumn[int64](ctx, s, sql, bounded...)
	if len(sequences) > extractEvents {
		s.err = errExtractTooLarge()
	}
	if len(sequences) == 0 {
		return
	}
	listed := func(e numberedEvent) bool {
		_, found := slices.BinarySearch(sequences, e.sequence)
		return found
	}
	s.addSpans(ctx, listed, `
		SELECT a.stream, a.first, a.revision, min(sequence), max(sequence), false FROM unnest($1::bigint[]) AS sequence,
		LATERAL (SELECT stream, first, revision FROM append WHERE first <= sequence ORDER BY first DESC LIMIT 1) a
		GROUP BY 1, 2, 3`, sequences)
}

// addSubjects adds the tenant's events that have one of the ids as a subject. If any kinds are given, they must be of one.
func (s *selection) addSubjects(ctx context.Context, ids []string, kinds ...events.Event) {
	s.addSubjectsIf(ctx, ids, func(events.Event) bool { return true }, kinds...)
}

// addSubjectsIf adds only those of them that pass a test.
func (s *selection) addSubjectsIf(ctx context.Context, ids []string, passes func(events.Event) bool, kinds ...events.Event) {
	if len(ids) == 0 {
		return
	}
	asked := map[string]bool{}
	var keys []rowkey.Key
	for _, id := range ids {
		if id = strings.ToLower(id); !asked[id] {
			asked[id], keys = true, append(keys, rowkey.Of("", id))
		}
	}
	var types []string
	for _, kind := range kinds {
		types = append(types, kind.Type())
	}
	concerns := func(e numberedEvent) bool {
		return e.Event != nil && (types == nil || slices.Contains(types, e.Event.Type())) && passes(e.Event) &&
			slices.ContainsFunc(e.Event.Subjects(), func(id string) bool { return asked[strings.ToLower(id)] })
	}
	s.addSpans(ctx, concerns, `
		SELECT a.stream, a.first, a.revision, a.first + min(s.offset_from), a.first + max(s.offset_to), false
		FROM unnest($1::uuid[]) AS asked, LATERAL (SELECT * FROM subject WHERE key = asked OFFSET 0) s,
		LATERAL (SELECT stream, first, revision, tenant, types FROM append WHERE first = s.append OFFSET 0) a
		WHERE a.tenant = $2 AND ($3::text[] IS NULL OR a.types && $3)
		GROUP BY 1, 2, 3 LIMIT $4`, keys, s.tenant, types, extractEvents+1)
}

func (s *selection) addSpans(ctx context.Context, wants func(numberedEvent) bool, sql string, args ...any) {
	if s.err != nil {
		return
	}
	var spans []span
	if spans, s.err = all[span](ctx, s.view, sql, args...); len(spans) > extractEvents {
		s.err = errExtractTooLarge()
	}
	for _, found := range spans {
		s.spans = append(s.spans, selectedSpan{found, wants})
	}
}

// take reads the events that find selects, but for those that were taken before. It leaves out other tenants and secrets.
func (x *extraction) take(ctx context.Context, find func(context.Context, *selection)) ([]numberedEvent, error) {
	spans, err := askWorkspace(ctx, workspace{q: x.q, tenant: x.tenant}, func(v view) ([]selectedSpan, error) {
		s := selection{view: v, tenant: x.tenant}
		find(ctx, &s)
		return s.spans, s.err
	})
	if err != nil {
		return nil, err
	}
	var found []numberedEvent
	for _, s := range spans {
		if found, err = x.readSpan(ctx, found, s); err != nil {
			return nil, asFault(err)
		}
	}
	found, err = x.withoutOtherTenants(ctx, found)
	return x.withoutSecrets(found), err
}

// readSpan appends a span's wanted events, as far as the checkpoint covers them.
func (x *extraction) readSpan(ctx context.Context, found []numberedEvent, s selectedSpan) ([]numberedEvent, error) {
	next, last := s.From, min(s.To, x.tree.N)
	if next > last {
		return found, nil
	}
	for record, err := range x.q.log.Read(ctx, s.Stream, s.Revision+next-s.First, int(last-next+1)) {
		if err != nil {
			return nil, err
		}
		e := numberedEvent{sequence: next}
		e.Recorded, _ = events.Decode(record.Stored) // one that does not decode is still history
		next++
		if x.taken[e.sequence] || !s.wants(e) {
			continue
		}
		x.taken[e.sequence] = true
		if err := x.count(ctx, len(e.Metadata)+len(e.Data)); err != nil {
			return nil, err
		}
		found = append(found, e)
	}
	if next <= last {
		return nil, errAltered(next)
	}
	return found, nil
}
