package queries

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/casework/report"
	"github.com/custody/custody/internal/storage/rowkey"
)

// Reliance is the work, of what a caller may read, that rests on a version which only a retraction's ingests brought.
// Each list is oldest first.
type Reliance struct {
	Investigations, Hypotheses, Reports []Relying
	Alerts                              []RelyingAlert
}

// Relying is an investigation, a hypothesis or a report, with the number of such objects that it files, cites or holds.
type Relying struct {
	ID, InvestigationID, Title, Status string
	Objects                            int
}

// objectIDs is a set of them.
type objectIDs map[string]bool

func (set objectIDs) add(ids ...string) {
	for _, id := range ids {
		set[id] = true
	}
}

// countIn returns how many of some ids are in the set.
func (set objectIDs) countIn(ids []string) (n int) {
	for _, id := range ids {
		if set[id] {
			n++
		}
	}
	return n
}

// affectedSQL selects for each investigation the objects that would have another version or none without the ingests:
// those that are filed, and those that once were, which a report may still hold.
var affectedSQL = withOwn + `
	SELECT investigation, array_agg(id), count(*) FILTER (WHERE filed) FROM (
		SELECT e.investigation, e.key, e.id, true AS filed FROM (
			SELECT DISTINCT key FROM own, LATERAL (SELECT key FROM arrival WHERE ingest = own.id AND version IS NOT NULL OFFSET 0) a ORDER BY key
		) brought, LATERAL (SELECT investigation, key, id FROM evidence WHERE key = brought.key OFFSET 0) e
		UNION ALL
		SELECT b.investigation, b.key, b.id, false
		FROM investigation i, LATERAL (SELECT * FROM evidence_barred WHERE investigation = i.id OFFSET 0) b
		WHERE i.tenant = $1 AND ` + hasArrival("b.key", ownStep) + ` OFFSET 0
	) e WHERE CASE WHEN ` + hasArrival("e.key", otherStep) + ` THEN
		(SELECT version FROM ` + versionAmong("e.key", otherStep) + ` v) <>
		(SELECT version FROM ` + versionAmong("e.key", `(`+ownStep+` OR `+notRetracted+`)`) + ` v) ELSE true END
	GROUP BY 1`

func (q *Queries) reliance(ctx context.Context, v view, by auth.Principal, s retractionScope) (relied Reliance, err error) {
	if _, err := v.Exec(ctx, onlyIndexScans); err != nil {
		return relied, err
	}
	if relied.Alerts, err = v.alertsRelying(ctx, s); err != nil {
		return relied, err
	}
	rows, err := all[struct {
		InvestigationID string
		IDs             []string
		Filed           int
	}](ctx, v, affectedSQL, s.args()...)
	if err != nil || len(rows) == 0 {
		return relied, err
	}
	affected, filed := objectIDs{}, map[string]int{}
	for _, row := range rows {
		affected.add(row.IDs...)
		filed[row.InvestigationID] = row.Filed
	}
	var f filter
	readableBy(&f, by)
	f.and("i.id = ANY (?::text[]::uuid[])", slices.Collect(maps.Keys(filed)))
	investigations, err := all[Relying](ctx, v, `SELECT id, id, title, status, 0 FROM investigation i`+f.where()+`ORDER BY sequence`, f.args...)
	if err != nil {
		return relied, err
	}
	for _, i := range investigations {
		i.Objects = filed[i.ID]
		relied.Investigations = appendRelying(relied.Investigations, i)
	}
	if relied.Hypotheses, err = v.hypothesesCiting(ctx, f, affected); err != nil {
		return relied, err
	}
	relied.Reports, err = q.reportsHolding(ctx, v, f, affected)
	return relied, err
}

func appendRelying(list []Relying, r Relying) []Relying {
	if r.Objects == 0 {
		return list
	}
	return append(list, r)
}

// hypothesesCiting looks among those of the investigations i that a filter selects, and so does reportsHolding.
func (v view) hypothesesCiting(ctx context.Context, f filter, objects objectIDs) (citing []Relying, _ error) {
	rows, err := all[struct {
		Relying
		Cited []string
	}](ctx, v, `SELECT h.id, i.id, h.title, h.status, 0, h.supporting || h.refuting
		FROM hypothesis h JOIN investigation i ON i.id = h.investigation`+f.where()+`ORDER BY h.sequence`, f.args...)
	for _, h := range rows {
		h.Objects = objects.countIn(h.Cited)
		citing = appendRelying(citing, h.Relying)
	}
	return citing, err
}

func (q *Queries) reportsHolding(ctx context.Context, v view, f filter, objects objectIDs) (holding []Relying, _ error) {
	rows, err := all[struct {
		ReportSummary
		Blob string
	}](ctx, v, `SELECT `+reportColumns+`, r.objects_blob FROM `+reportsWithInvestigation+f.where()+`ORDER BY r.sequence`, f.args...)
	for _, r := range rows {
		held, err := q.heldByReport(ctx, r.Blob)
		if err != nil {
			return nil, err
		}
		holding = appendRelying(holding, Relying{r.ID, r.InvestigationID, r.Title, r.Status(), objects.countIn(held)})
	}
	return holding, err
}

// heldByReport reads the ids with which the blob of a report's objects starts.
func (q *Queries) heldByReport(ctx context.Context, objectsBlob string) ([]string, error) {
	frozen, err := q.blobs.Open(ctx, objectsBlob)
	if err != nil {
		return nil, fmt.Errorf("read the objects of a report: %w", err)
	}
	defer frozen.Close()
	ids, _, err := report.ReadFrozen(frozen)
	return ids, err
}

// anyRetraction holds once the tenant $1 has made one. It spares the others every look for retracted evidence.
const anyRetraction = `EXISTS (SELECT FROM retraction WHERE tenant = $1)`

// flagReports sets RetractedEvidence. It opens a report's blob only if its investigation has, or had, evidence that is retracted.
func (q *Queries) flagReports(ctx context.Context, v view, tenant string, reports []ReportSummary) error {
	ids := make([]string, len(reports))
	for i, r := range reports {
		ids[i] = r.ID
	}
	rows, err := all[struct{ ReportIDs, Blobs, Retracted []string }](ctx, v, `
		SELECT ids, blobs, ARRAY(
			SELECT id FROM (SELECT key, id FROM evidence WHERE investigation = r.investigation
			                UNION ALL SELECT key, id FROM evidence_barred WHERE investigation = r.investigation) e
			WHERE (SELECT retracted FROM object WHERE key = e.key))
		FROM (SELECT investigation, array_agg(id::text) AS ids, array_agg(objects_blob) AS blobs
		      FROM report WHERE id = ANY ($2::text[]::uuid[]) AND `+anyRetraction+` GROUP BY 1) r`, tenant, ids)
	for _, row := range rows {
		retracted := objectIDs{}
		if retracted.add(row.Retracted...); len(retracted) == 0 {
			continue
		}
		for n, id := range row.ReportIDs {
			held, err := q.heldByReport(ctx, row.Blobs[n])
			if err != nil {
				return err
			}
			reports[slices.Index(ids, id)].RetractedEvidence = retracted.countIn(held) > 0
		}
	}
	return err
}

// RetractedCitations returns the retracted objects that a hypothesis cites.
func (q *Queries) RetractedCitations(ctx context.Context, tenant string, h Hypothesis) ([]string, error) {
	if len(h.Supporting)+len(h.Refuting) == 0 {
		return nil, nil
	}
	return read(ctx, q, tenant, func(v view) ([]string, error) { return v.retractedCitations(ctx, tenant, h) })
}

func (v view) retractedCitations(ctx context.Context, tenant string, hypotheses ...Hypothesis) ([]string, error) {
	var cited []string
	for _, h := range hypotheses {
		cited = append(append(cited, h.Supporting...), h.Refuting...)
	}
	if cited == nil {
		return nil, nil
	}
	return column[string](ctx, v, `SELECT id FROM unnest($2::uuid[], $3::text[]) AS cited (key, id)
		WHERE `+anyRetraction+` AND (SELECT retracted FROM object WHERE key = cited.key)`, tenant, rowkey.All(tenant, cited), cited)
}
