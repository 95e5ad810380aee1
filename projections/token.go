package projections

import (
	"github.com/custody/custody/events"
)

func (b *batch) token(e event) {
	switch data := e.Event.(type) {
	case events.TokenCreated:
		b.exec(`INSERT INTO token VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			data.TokenID, data.UserID, data.Name, data.Digest, e.Sequence, e.Time, nullIfZero(data.ExpiresAt))
	case events.TokenRevoked:
		b.exec(`DELETE FROM token WHERE id = $1`, data.TokenID)
	}
}
