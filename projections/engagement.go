package projections

import (
	"strings"

	"github.com/custody/custody/events"
)

func (b *batch) engagement(e event) {
	// The values start at $5.
	add := func(columns, values string, args ...any) {
		b.exec(`INSERT INTO engagement (sequence, time, action, actor`+columns+`) VALUES ($1, $2, $3, $4`+values+`)`,
			append([]any{e.Sequence, e.Time, strings.TrimPrefix(e.action(), "engagement."), e.Actor}, args...)...)
	}
	const operatorOfToken = `(SELECT operator FROM engagement WHERE action = 'authorized' AND token = $5)`
	switch d := e.Event.(type) {
	case events.GatesSet:
		b.exec(`INSERT INTO gates VALUES ($1, $2, $3, $4)`, e.Sequence, d.Flag, d.Unlock, d.KillKeyRequired)
	case events.EngagementAuthorized:
		add(`, token, operator, expires_at`, `, $5, $6, $7`, d.TokenID, d.Operator, d.ExpiresAt)
	case events.EngagementRevoked:
		add(`, token`, `, $5`, d.TokenID)
	case events.EngagementKilled:
		add(`, operator, reason`, `, nullif($5, ''), nullif($6, '')`, d.Operator, d.Reason)
	case events.EngagementLifted:
		add(``, ``)
	case events.StepAuthorized:
		add(`, token, run, technique, operator`, `, $5, $6, $7, `+operatorOfToken, d.TokenID, d.RunID, d.TechniqueID)
	}
}
