package projections

import "github.com/custody/custody/events"

func (b *batch) scenario(e event) {
	switch d := e.Event.(type) {
	case events.FeedIngested:
		b.exec(`INSERT INTO feed VALUES ($1, $2, $3, $4, $5, $6, $7)`, d.FeedID, e.Sequence, e.Time, d.Name, d.SourceType, d.SourceID, d.TechniqueIDs)
	case events.ScenarioCreated:
		b.exec(`INSERT INTO scenario VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
			d.ScenarioID, e.Sequence, e.Time, d.FeedID, d.Name, d.Description, d.TechniqueIDs, d.Unsupported)
	case events.ScenarioUpdated:
		b.exec(`UPDATE scenario SET name = $2, description = $3, technique_ids = $4, status = $5, revision = revision + 1
			WHERE id = $1`,
			d.ScenarioID, d.Name, d.Description, d.TechniqueIDs, d.Status)
	}
}
