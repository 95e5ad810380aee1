package projections

import (
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/storage/rowkey"
)

func (b *batch) preference(e event) {
	if d, ok := e.Event.(events.PreferenceSet); ok {
		b.exec(`INSERT INTO preference (account, key, value, blob) VALUES ($1, $2, $3, $4)
			ON CONFLICT (account, key) DO UPDATE SET value = excluded.value, blob = excluded.blob`,
			d.UserID, rowkey.Of(e.Tenant, d.Key), []byte(d.Value), d.ValueBlob)
	}
}
