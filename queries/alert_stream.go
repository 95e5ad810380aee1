package queries

import (
	"context"
	"iter"
	"slices"

	"github.com/custody/custody/internal/access/auth"
)

// alertChangesAtOnce is how many are read together, but for the rest of the last one's event.
const alertChangesAtOnce = 200

// AlertChange is an event that concerns an alert, with the alert as it is now.
type AlertChange struct {
	Sequence int64
	// Change is opened, matched, updated or investigated.
	Change string
	Alert  Alert
}

// FollowAlerts yields every change to the tenant's alerts after a sequence, in order, and never a part of one event's.
// It takes its arguments, and ends, as [Queries.FollowChanges] does.
func (q *Queries) FollowAlerts(
	ctx context.Context, tenant string, after, present int64, identify func() (auth.Principal, error),
) iter.Seq[[]AlertChange] {
	return func(yield func([]AlertChange) bool) {
		catchUp := func() bool {
			for {
				changes, err := q.alertChanges(ctx, tenant, after)
				if err != nil || len(changes) == 0 {
					return err == nil
				}
				if after = changes[len(changes)-1].Sequence; !yield(changes) {
					return false
				}
			}
		}
		if after < present && !catchUp() {
			return
		}
		for round := range q.FollowChanges(ctx, present, present, identify) {
			if slices.ContainsFunc(round, func(c Change) bool { return c.Kind == "alert" }) && !catchUp() {
				return
			}
		}
	}
}

func (q *Queries) alertChanges(ctx context.Context, tenant string, after int64) ([]AlertChange, error) {
	if err := q.following.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer q.following.Release(1)
	return read(Arrived(ctx), q, tenant, func(v view) ([]AlertChange, error) {
		rows, err := all[struct {
			Sequence   int64
			ID, Change string
		}](ctx, v, `
			SELECT DISTINCT sequence, alert::text,
			       CASE WHEN sequence = (SELECT sequence FROM raised_alert WHERE id = alert) THEN 'opened' ELSE change END
			FROM (
				SELECT * FROM (
					SELECT tenant, sequence, alert, 'matched' AS change FROM alert_match UNION ALL
					SELECT tenant, sequence, alert, CASE WHEN status IS NULL THEN 'investigated' ELSE 'updated' END FROM alert_action
				) c WHERE tenant = $1 AND sequence > $2 ORDER BY sequence FETCH FIRST ($3::integer) ROWS WITH TIES
			) c ORDER BY 1, 2`, tenant, after, alertChangesAtOnce)
		if err != nil || len(rows) == 0 {
			return nil, err
		}
		ids := make([]string, len(rows))
		for i, row := range rows {
			ids[i] = row.ID
		}
		alerts, err := v.alertsByID(ctx, tenant, ids)
		byID := make(map[string]Alert, len(alerts))
		for _, a := range alerts {
			byID[a.ID] = a
		}
		changes := make([]AlertChange, len(rows))
		for i, row := range rows {
			changes[i] = AlertChange{row.Sequence, row.Change, byID[row.ID]}
		}
		return changes, err
	})
}
