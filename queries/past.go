package queries

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/custody/custody/internal/platform/fault"
)

// pastTimeout is how long a read waits for a past state to be built.
const pastTimeout = 20 * time.Second

// Past builds the read models as they were.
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
	return read(ctx, q, anyTenant, func(v view) (Moment, error) {
		sequence, err := count(ctx, v, `SELECT coalesce((SELECT first + count - 1 FROM append WHERE reached <= $1 ORDER BY reached DESC, first DESC LIMIT 1), 0)`, at)
		return Moment{Sequence: int64(sequence), Time: at}, err
	})
}

// MomentOf returns the last moment at or before a sequence.
func (q *Queries) MomentOf(ctx context.Context, sequence int64) (Moment, error) {
	return read(ctx, q, anyTenant, func(v view) (Moment, error) {
		if sequence > v.sequence {
			return Moment{}, fault.Invalid("as_of: the history ends at the sequence %d", v.sequence)
		}
		m, err := one[Moment](ctx, v, "append", `SELECT first + count - 1, reached FROM append WHERE first <= $1 AND first + count - 1 <= $1 ORDER BY first DESC LIMIT 1`, sequence)
		if fault.KindOf(err) == fault.KindNotFound {
			return Moment{}, nil // before the first event
		}
		return m, err
	})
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

// readPast runs a query over a past state, which needs no fence: it can never change.
func (q *Queries) readPast(ctx context.Context, tenant string, m Moment, query func(view) error) error {
	wait, cancel := context.WithTimeout(ctx, pastTimeout)
	defer cancel()
	for again := false; ; again = true {
		schema, release, err := q.past.View(wait, m.Sequence, again)
		if wait.Err() != nil && err != nil {
			return fault.Unavailable(err, "the state as of the sequence %d is still being built; ask again", m.Sequence)
		} else if err != nil {
			return asFault(err)
		}
		options := pgx.TxOptions{BeginQuery: `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL search_path = ` + schema}
		err = q.snapshot(ctx, options, tenant, func(v view) bool { return v.sequence == m.Sequence }, query)
		release()
		const undefinedTable = "42P01"
		if cause, ok := errors.AsType[*pgconn.PgError](err); !errors.Is(err, errRewound) && (!ok || cause.Code != undefinedTable) {
			return asFault(err)
		}
	}
}
