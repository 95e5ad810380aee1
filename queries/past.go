package queries

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/platform/fault"
)

// replayTimeout is how long a read waits for a [Past] to build a state.
const replayTimeout = 20 * time.Second

// pastPath finds each table as it was at the sequence custody.moment; projections/past.sql explains it.
const pastPath = "custody_past, custody_read"

// Past builds the read models as they were, by a replay. Queries that have none read the past that the tables keep.
type Past interface {
	// View returns the schema that holds the state at a sequence. With again, the one that it last returned did not.
	View(ctx context.Context, sequence int64, again bool) (schema string, release func(), err error)
}

// Moment is a point in the history, at the end of an append.
type Moment struct {
	Sequence int64
	Time     time.Time
}

// MomentAt returns the last moment at or before a time. It goes by arrival, and a clock that ran behind another does not reorder events.
func (q *Queries) MomentAt(ctx context.Context, at time.Time) (Moment, error) {
	m, _, err := q.findMoment(ctx, `
		SELECT coalesce((SELECT first + count - 1 FROM append WHERE reached <= $1 ORDER BY reached DESC, first DESC LIMIT 1), 0), $1::timestamptz,
		       sequence, (SELECT max(reached) FROM append) > $1 FROM checkpoint`, at)
	m.Time = at
	return m, err
}

// MomentOf returns the last moment at or before a sequence.
func (q *Queries) MomentOf(ctx context.Context, sequence int64) (Moment, error) {
	m, head, err := q.findMoment(ctx, `
		SELECT coalesce(last, 0), coalesce(reached, '0001-01-01Z'), sequence, sequence >= $1 FROM checkpoint LEFT JOIN (
			SELECT first + count - 1 AS last, reached FROM append WHERE first <= $1 AND first + count - 1 <= $1 ORDER BY first DESC LIMIT 1
		) a ON true`, sequence)
	if err == nil && sequence > head {
		return Moment{}, fault.Invalid("as_of: the history ends at the sequence %d", head)
	}
	return m, err
}

// findMoment runs a query that selects a moment, the checkpoint's sequence, and whether the tables have passed the moment.
// If they have, no later event can change the answer, so it needs no fence.
func (q *Queries) findMoment(ctx context.Context, sql string, arg any) (m Moment, head int64, err error) {
	var passed *bool
	if err := q.pool.QueryRow(ctx, sql, arg).Scan(&m.Sequence, &m.Time, &head, &passed); err == nil && passed != nil && *passed {
		return m, head, nil
	}
	_, err = read(ctx, q, anyTenant, func(v view) (any, error) {
		return nil, v.QueryRow(ctx, sql, arg).Scan(&m.Sequence, &m.Time, &head, &passed)
	})
	return m, head, err
}

type momentKey struct{}

// AsOf makes every query under the returned context answer as it did at the moment.
func AsOf(ctx context.Context, m Moment) context.Context {
	return context.WithValue(ctx, momentKey{}, m)
}

// Now is the time that answers under the context are for.
func Now(ctx context.Context) time.Time {
	if m, past := ctx.Value(momentKey{}).(Moment); past {
		return m.Time
	}
	return time.Now()
}

// IsPast reports whether answers under the context are for a past moment.
func IsPast(ctx context.Context) bool {
	_, past := ctx.Value(momentKey{}).(Moment)
	return past
}

// withPast calls query with a past state, which can never change.
func (q *Queries) withPast(ctx context.Context, m Moment, query func(state) error) error {
	if q.past != nil {
		return q.withReplayed(ctx, m, query)
	}
	return q.withKept(ctx, m, query)
}

// readKept runs a query over the past that the tables keep.
func (q *Queries) readKept(ctx context.Context, tenant string, m Moment, query func(view) error) error {
	return q.withKept(ctx, m, func(s state) error { return q.snapshot(ctx, tenant, s, query) })
}

// withKept needs the fence only if the tables have been rewound to before the moment.
func (q *Queries) withKept(ctx context.Context, m Moment, query func(state) error) error {
	kept := state{searchPath: pastPath, moment: m.Sequence}
	if err := query(kept); !errors.Is(err, errRewound) {
		return asFault(err)
	}
	return q.fenced(ctx, func(eventlog.Position) error { return query(kept) })
}

func (q *Queries) withReplayed(ctx context.Context, m Moment, query func(state) error) error {
	wait, cancel := context.WithTimeout(ctx, replayTimeout)
	defer cancel()
	for again := false; ; again = true {
		schema, release, err := q.past.View(wait, m.Sequence, again)
		if wait.Err() != nil && err != nil {
			return fault.Unavailable(err, "the state as of the sequence %d is still being built; ask again", m.Sequence)
		} else if err != nil {
			return asFault(err)
		}
		err = query(state{searchPath: schema, moment: m.Sequence})
		release()
		const undefinedTable = "42P01"
		if cause, ok := errors.AsType[*pgconn.PgError](err); !errors.Is(err, errRewound) && (!ok || cause.Code != undefinedTable) {
			return asFault(err)
		}
	}
}
