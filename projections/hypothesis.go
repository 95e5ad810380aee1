package projections

import "github.com/custody/custody/events"

func (b *batch) hypothesis(e event) {
	switch d := e.Event.(type) {
	case events.HypothesisAdded:
		b.exec(`INSERT INTO hypothesis (id, investigation, author, sequence, created_at, updated_at,
				credibility, reliability, status, title, description, tags, supporting, refuting, revision)
			VALUES ($1, $2, $3, $4, $5, $5, $6, $7, $8, $9, $10,
				coalesce($11::text[], '{}'), coalesce($12::text[], '{}'), coalesce($13::text[], '{}'), $14)`,
			d.HypothesisID, d.InvestigationID, e.Actor.ID, e.Sequence, e.Time,
			d.InformationCredibility, d.SourceReliability, d.Status, d.Title, d.Description, d.Tags, d.Supporting, d.Refuting, e.Revision)
	case events.HypothesisUpdated:
		b.exec(`UPDATE hypothesis SET updated_at = $2, revision = $11,
				credibility = coalesce($3, credibility), reliability = coalesce($4, reliability), status = coalesce($5, status),
				title = coalesce($6, title), description = coalesce($7, description), tags = coalesce($8, tags),
				supporting = coalesce($9, supporting), refuting = coalesce($10, refuting)
			WHERE id = $1`,
			d.HypothesisID, e.Time,
			d.InformationCredibility, d.SourceReliability, d.Status, d.Title, d.Description, d.Tags, d.Supporting, d.Refuting, e.Revision)
	case events.EvidenceUnfiled:
		b.exec(`UPDATE hypothesis SET supporting = array_remove(supporting, $2), refuting = array_remove(refuting, $2), revision = $3
			WHERE investigation = $1 AND $2::text = ANY (supporting || refuting)`, d.InvestigationID, d.ObjectID, e.Revision)
	}
}
