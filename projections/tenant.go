package projections

import (
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
)

func (b *batch) tenant(e event) {
	switch data := e.Event.(type) {
	case events.LogCreated:
		b.exec(`UPDATE tenant SET created_at = $2 WHERE id = $1`, auth.DefaultTenant, e.Time)
	case events.TenantCreated:
		b.exec(`INSERT INTO tenant VALUES ($1, $2, $3, $4)`, data.TenantID, data.Name, e.Sequence, e.Time)
	}
}
