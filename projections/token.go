package projections

import (
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/custody/custody/events"
)

func (b *batch) token(e event) {
	switch data := e.Event.(type) {
	case events.TokenCreated:
		expiry := pgtype.Timestamptz{Time: data.ExpiresAt, Valid: !data.ExpiresAt.IsZero()}
		b.exec(`INSERT INTO token VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			data.TokenID, data.UserID, data.Name, data.Digest, e.Sequence, e.Time, expiry)
	case events.TokenRevoked:
		b.exec(`DELETE FROM token WHERE id = $1`, data.TokenID)
	}
}
