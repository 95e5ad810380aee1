package projections

import (
	"github.com/custody/custody/events"
)

func (b *batch) allowlist(e event) {
	switch d := e.Event.(type) {
	case events.AllowlistAdded:
		b.exec(`INSERT INTO allowlist VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
			d.EntryID, e.Sequence, e.Time, nullIfZero(d.ExpiresAt), d.Count, d.Skipped, e.Tenant, e.Actor, d.Reason, d.Values, d.ValuesBlob)
	case events.AllowlistRemoved:
		b.exec(`DELETE FROM allowlist WHERE id = $1`, d.EntryID)
	}
}
