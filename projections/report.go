package projections

import "github.com/custody/custody/events"

func (b *batch) report(e event) {
	switch d := e.Event.(type) {
	case events.ReportDrafted:
		b.exec(`INSERT INTO report (id, investigation, sequence, rests_on, created_at, updated_at,
				author_id, author_name, type, tlp, title, sections_blob, objects_blob)
			VALUES ($1, $2, $3, $4, $5, $5, $6, $7, $8, $9, $10, $11, $12)`,
			d.ReportID, d.InvestigationID, e.Sequence, d.Sequence, e.Time,
			e.Actor.ID, e.Actor.Name, d.ReportType, d.TLP, d.Title, d.SectionsBlob, d.ObjectsBlob)
	case events.ReportEdited:
		b.exec(`UPDATE report SET updated_at = $2, revision = revision + 1,
			title = coalesce($3, title), edits = edits || coalesce($4::jsonb, '{}') WHERE id = $1`,
			d.ReportID, e.Time, d.Title, d.Texts)
	case events.ReportPublished:
		b.exec(`UPDATE report SET updated_at = $2, revision = revision + 1,
			published_at = $2, publisher_id = $3, publisher_name = $4, sha256 = $5 WHERE id = $1`,
			d.ReportID, d.PublishedAt, e.Actor.ID, e.Actor.Name, d.SHA256)
	}
}
