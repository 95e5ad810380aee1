package queries

import "context"

// Status is the health of the read side.
type Status struct {
	Sequence int64
	// Parked are the oldest events that could not be applied, of ParkedTotal.
	Parked      []ParkedEvent
	ParkedTotal int
	Jobs        []JobCount
	Sources     []SourceCount
}

// ParkedEvent is an event that is in the log and the history, but in no other read model.
type ParkedEvent struct {
	Sequence int64
	Type     string
}

// JobCount is the number of live jobs of one kind and status.
type JobCount struct {
	Kind, Status string
	Count        int
}

// SourceCount is the number of sources that are ok, failing or stopped.
type SourceCount struct {
	State string
	Count int
}

// Status answers only if the log, the projector and the database all do.
func (q *Queries) Status(ctx context.Context) (Status, error) {
	return read(ctx, q, anyTenant, func(v view) (s Status, err error) {
		s.Sequence = v.sequence
		if s.ParkedTotal, err = count(ctx, v, `SELECT count(*) FROM parked`); err != nil {
			return s, err
		}
		if s.Parked, err = all[ParkedEvent](ctx, v, `SELECT sequence, type FROM parked ORDER BY sequence LIMIT 10`); err != nil {
			return s, err
		}
		s.Sources, err = all[SourceCount](ctx, v, `SELECT state, count(s.id) FROM unnest('{ok,failing,stopped}'::text[]) state
			LEFT JOIN source s ON NOT deleted AND state =
				CASE WHEN NOT enabled OR `+sourceRetracted+` THEN 'stopped' WHEN failures > 0 THEN 'failing' ELSE 'ok' END
			GROUP BY 1`)
		if err != nil {
			return s, err
		}
		s.Jobs, err = all[JobCount](ctx, v, `SELECT kind, status, count(*) FROM job WHERE status IN ('pending', 'running') GROUP BY 1, 2`)
		return s, err
	})
}
