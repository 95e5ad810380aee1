package projections

import "github.com/custody/custody/events"

func (b *batch) siem(e event) {
	switch d := e.Event.(type) {
	case events.SIEMAdded:
		b.exec(`INSERT INTO siem (id, sequence, created_at, tenant, name, url, index_pattern, time_field, has_credential)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
			d.SIEMID, e.Sequence, e.Time, e.Tenant, d.Name, d.URL, d.Index, d.TimeField, d.Credential != "")
	case events.SIEMRemoved:
		b.exec(`DELETE FROM siem WHERE id = $1`, d.SIEMID)
	}
}
