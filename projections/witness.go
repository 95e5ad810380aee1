package projections

import "github.com/custody/custody/events"

func (b *batch) witness(e event) {
	switch d := e.Event.(type) {
	case events.WitnessCosigned:
		b.exec(`INSERT INTO witness (key, name, size, cosigned_at) VALUES ($1, $2, $3, $4)
			ON CONFLICT (key) DO UPDATE SET size = $3, cosigned_at = $4, error = '', refused = false`, d.Key, d.Name, d.Size, e.Time)
	case events.WitnessFailed:
		b.exec(`INSERT INTO witness (key, name, error, refused) VALUES ($1, $2, $3, $4)
			ON CONFLICT (key) DO UPDATE SET error = $3, refused = $4`, d.Key, d.Name, d.Error, d.Refused)
	}
}
