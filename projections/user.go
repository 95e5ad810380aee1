package projections

import "github.com/custody/custody/events"

func (b *batch) user(e event) {
	switch data := e.Event.(type) {
	case events.UserCreated:
		b.exec(`INSERT INTO account VALUES ($1, $2, $3, $4, true, $5, $6, 0, $7, false)`,
			data.UserID, e.Tenant, data.Username, data.Role, e.Sequence, e.Time, data.Issuer)
	case events.PasswordChanged:
		b.exec(`UPDATE account SET password_changes = password_changes + 1 WHERE id = $1`, data.UserID)
	case events.RoleMapped:
		b.exec(`UPDATE account SET role = coalesce(nullif($2, ''), role), no_group = ($2 = '') WHERE id = $1`,
			data.UserID, data.Role)
	case events.AccessChanged:
		b.exec(`UPDATE account SET role = $2, is_active = $3 WHERE id = $1`, data.UserID, data.Role, data.IsActive)
	}
}
