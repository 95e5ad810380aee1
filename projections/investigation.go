package projections

import (
	"fmt"
	"slices"
	"strings"

	"github.com/custody/custody/events"
)

func (b *batch) investigation(e event) {
	id, ok := strings.CutPrefix(e.Stream, events.InvestigationStream(""))
	if !ok {
		return
	}
	if slices.Contains(b.revisions.column(0), any(id)) {
		b.writeRevisions()
	}
	switch d := e.Event.(type) {
	case events.InvestigationCreated:
		b.exec(`INSERT INTO investigation (id, tenant, owner, sequence, revision, created_at, updated_at,
				title, description, lower_title, lower_description)
			VALUES ($1, $2, $3, $4, $5, $6, $6, $7, $8, $9, $10)`,
			id, e.Tenant, d.OwnerID, e.Sequence, e.Revision, e.Time, d.Title, d.Description, lowered(&d.Title), lowered(&d.Description))
	case events.InvestigationUpdated:
		b.exec(`UPDATE investigation SET revision = $2, updated_at = $3, status = coalesce($4, status),
				members = coalesce($5, members), campaign_ids = coalesce($6, campaign_ids),
				title = coalesce($7, title), description = coalesce($8, description),
				lower_title = coalesce($9, lower_title), lower_description = coalesce($10, lower_description),
				owner = coalesce($11, owner), visibility = coalesce($12, visibility),
				tags = coalesce($13, tags), lower_tags = coalesce($14, lower_tags),
				severity = coalesce($15, severity), resolution = coalesce($16, resolution),
				`+setOrClear("assignee", "$17", "uuid")+`, `+setOrClear("due_at", "$18", "timestamptz")+`
			WHERE id = $1`,
			id, e.Revision, e.Time, d.Status, d.Members, d.CampaignIDs, d.Title, d.Description, lowered(d.Title), lowered(d.Description),
			d.OwnerID, d.Visibility, d.Tags, allLowered(d.Tags), d.Severity, d.Resolution, d.AssigneeID, d.DueAt)
	case events.InvestigationDeleted:
		b.exec(`DELETE FROM investigation WHERE id = $1`, id)
	default:
		// A write's precondition is judged by the stream's revision, so every event on it counts.
		if e.Sequence == b.moment {
			b.revisions.add(id, e.Revision, e.Time, b.moment)
		} else {
			b.exec(`UPDATE investigation SET revision = $2, updated_at = $3 WHERE id = $1`, id, e.Revision, e.Time)
		}
	}
}

// writeRevisions moves each gathered investigation on by one event, and keeps its past.
// Each such event begins an append, so the row's state before it is of an earlier moment.
func (b *batch) writeRevisions() {
	b.execColumns(&b.revisions, `
		WITH next AS (
			SELECT * FROM unnest($1::uuid[], $2::bigint[], $3::timestamptz[], $4::bigint[]) AS next (id, revision, time, moment)
		), kept AS (
			INSERT INTO investigation_old SELECT i.*, moment FROM next JOIN investigation i USING (id)
		)
		UPDATE investigation i SET revision = next.revision, updated_at = time, _since = moment FROM next WHERE i.id = next.id`)
}

func lowered(text *string) *string {
	if text == nil {
		return nil
	}
	return new(strings.ToLower(*text))
}

func allLowered(texts *[]string) *[]string {
	if texts == nil {
		return nil
	}
	lower := make([]string, len(*texts))
	for n, text := range *texts {
		lower[n] = strings.ToLower(text)
	}
	return &lower
}

// setOrClear assigns a text parameter to a column of another type. NULL leaves the column alone, and an empty text clears it.
func setOrClear(column, parameter, columnType string) string {
	return fmt.Sprintf("%[1]s = CASE WHEN %[2]s::text IS NULL THEN %[1]s ELSE nullif(%[2]s, '')::%[3]s END", column, parameter, columnType)
}
