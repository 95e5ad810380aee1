package projections

import "github.com/custody/custody/events"

func (b *batch) key(e event) {
	switch data := e.Event.(type) {
	case events.KeyCreated:
		b.exec(`INSERT INTO service_key VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
			data.KeyID, e.Tenant, data.Name, data.Scopes, data.Producer, data.MaxTLP, data.Digest, e.Sequence, e.Time)
	case events.KeyRevoked:
		b.exec(`DELETE FROM service_key WHERE id = $1`, data.KeyID)
	}
}
