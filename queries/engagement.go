package queries

import (
	"context"
	"time"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
)

// EngagementEntry is one authorisation, revocation, kill, lift or authorised step.
type EngagementEntry struct {
	Sequence                                      int64
	Time                                          time.Time
	Action                                        string
	Actor                                         auth.Actor
	Operator, TokenID, RunID, TechniqueID, Reason *string
	ExpiresAt                                     *time.Time
}

const engagementColumns = `sequence, time, action, actor, operator, token, run, technique, reason, expires_at`

// EngagementStatus is the token, which may have expired or be missing, and the switch.
type EngagementStatus struct {
	ExpiresAt *time.Time
	Killed    bool
}

// EngagementStatus is told by the latest entry that is not a step, since a kill ends the token and no token follows it unlifted.
func (q *Queries) EngagementStatus(ctx context.Context) (EngagementStatus, error) {
	return read(ctx, q, auth.DefaultTenant, func(v view) (EngagementStatus, error) {
		return one[EngagementStatus](ctx, v, "status", `SELECT max(expires_at), coalesce(bool_or(action = 'killed'), false)
			FROM (SELECT * FROM engagement WHERE action <> 'step_authorized' ORDER BY sequence DESC LIMIT 1) latest`)
	})
}

// LastGates returns the settings of the last process to start, or nil if the history holds none.
func (q *Queries) LastGates(ctx context.Context) (*events.GatesSet, error) {
	last, err := read(ctx, q, auth.DefaultTenant, func(v view) ([]events.GatesSet, error) {
		return all[events.GatesSet](ctx, v, `SELECT flag, unlock, kill_key_required FROM gates ORDER BY sequence DESC LIMIT 1`)
	})
	if len(last) == 0 {
		return nil, err
	}
	return &last[0], nil
}

// EngagementHistory lists the entries, oldest first. With a run, it lists that run's steps,
// the authorisations of their tokens, and every revocation, kill and lift since it was queued.
func (q *Queries) EngagementHistory(ctx context.Context, runID string, w Window) ([]EngagementEntry, error) {
	var f filter
	if runID != "" {
		f.and(`run = ? OR (action = 'authorized' AND token IN (SELECT token FROM engagement WHERE run = $1))
			OR (action IN ('revoked', 'killed', 'lifted') AND sequence > (SELECT sequence FROM run WHERE id = $1::uuid))`, runID)
	}
	limit, args := f.window(w.Offset, w.Limit)
	return read(ctx, q, auth.DefaultTenant, func(v view) ([]EngagementEntry, error) {
		return all[EngagementEntry](ctx, v, `SELECT `+engagementColumns+` FROM engagement`+f.where()+`ORDER BY sequence`+limit, args...)
	})
}
