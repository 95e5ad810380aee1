package queries

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/storage/rowkey"
)

// Evidence is a filed object in its current version, with its link.
type Evidence struct {
	Object           Body
	Origin, LinkType string
	// Confidence is the link's, not the object's.
	Confidence *int
	FiledAt    time.Time
	// CampaignIDs are the investigation's.
	CampaignIDs []string
	TLP         stix.TLP
	Label       string
	// Reason and RejectedAt are set for one that an analyst took out.
	Reason     *string
	RejectedAt *time.Time
	Retracted  bool
}

// Credibility is the link's confidence on the admiralty scale: 1 is confirmed, 5 improbable, and 6 cannot be judged.
func (e Evidence) Credibility() int {
	if e.Confidence == nil {
		return 6
	}
	return max(1, 5-*e.Confidence/20)
}

const evidenceColumns = "origin, link_type, confidence, filed_at"

// ofCurrentVersion selects a column of arrival for the alias e.
func ofCurrentVersion(column string) string {
	return "(SELECT " + column + " FROM arrival WHERE sequence = (SELECT version FROM object WHERE key = e.key))"
}

// evidenceTable says how to read an [Evidence] from a table under the alias e.
type evidenceTable struct{ name, body, label, rejection string }

func filedEvidence() evidenceTable {
	return evidenceTable{"evidence", ofCurrentVersion(bodyColumn), ofCurrentVersion("label"), "NULL::text, NULL::timestamptz"}
}

// rejectedEvidence also holds seeds, which may have no object to show but their type and id.
func rejectedEvidence() evidenceTable {
	const bare = `convert_to(json_build_object('type', e.type, 'id', e.id)::text, 'UTF8')`
	return evidenceTable{
		name:      "evidence_barred",
		body:      "coalesce(" + ofCurrentVersion(bodyColumn) + ", " + bare + ")",
		label:     "coalesce(" + ofCurrentVersion("label") + ", e.seed_value, e.id)",
		rejection: "reason, rejected_at",
	}
}

// view starts a statement for the investigation $1.
func (t evidenceTable) view() string {
	return `SELECT ` + t.body + `, ` + evidenceColumns + `, (SELECT campaign_ids FROM investigation WHERE id = $1),
		coalesce((SELECT ` + levelColumn + ` FROM object o WHERE key = e.key), 0::smallint), ` + t.label + `, ` + t.rejection + `,
		coalesce((SELECT retracted FROM object WHERE key = e.key), false) FROM `
}

// inInvestigation goes with a look-up of evidence by key. Unlike an equality it cannot be
// answered from an index, so stale statistics cannot turn the look-up into a scan of the investigation.
const inInvestigation = "investigation IS NOT DISTINCT FROM $1::uuid"

// EvidenceFilter narrows an investigation's evidence.
type EvidenceFilter struct {
	Type, LinkType string
	// Text is looked for in the label and the id, in any letter case.
	Text string
	// Rejected chooses what analysts took out instead.
	Rejected bool
}

func (only EvidenceFilter) admits(objectType, linkType string) bool {
	kind := strings.TrimSpace(only.Type)
	return (kind == "" || strings.EqualFold(objectType, kind)) && (only.LinkType == "" || linkType == only.LinkType)
}

// Evidence lists what is filed in an investigation, newest first.
func (q *Queries) Evidence(ctx context.Context, by auth.Principal, id string, only EvidenceFilter, p Paging) (Page[Evidence], error) {
	return read(ctx, q, by.Tenant, func(v view) (page Page[Evidence], err error) {
		if err := v.mayRead(ctx, by, id); err != nil {
			return page, err
		}
		switch {
		case only.Rejected:
			return v.searchEvidence(ctx, rejectedEvidence(), id, only, p)
		case typedForms(only.Text) != nil:
			return v.searchEvidence(ctx, filedEvidence(), id, only, p)
		}
		filed, err := v.evidencePartitions(ctx, id)
		if err != nil {
			return page, err
		}
		filed = filed.only(func(s evidencePartition) bool { return only.admits(s.Type, s.LinkType) })
		offset := (p.Page - 1) * p.Size
		if page.Total = filed.total(); offset >= page.Total {
			return page, nil
		}
		// The page is cut before the bodies are joined, so the rows that it skips cost no look-up.
		rows, args := filed.merged(evidenceColumns, newestFirst)
		cut := "(SELECT * FROM " + rows + " e ORDER BY " + newestFirst + " LIMIT " + args.add(p.Size) + " OFFSET " + args.add(offset) + ")"
		page.Items, err = all[Evidence](ctx, v, filedEvidence().view()+cut+" e ORDER BY "+newestFirst, args...)
		return page, err
	})
}

// searchEvidence reads every label of the investigation. Go compares them,
// since what Postgres makes of a letter's case depends on the database's locale.
func (v view) searchEvidence(ctx context.Context, table evidenceTable, id string, only EvidenceFilter, p Paging) (page Page[Evidence], err error) {
	var (
		forms                      = typedForms(only.Text)
		offset                     = (p.Page - 1) * p.Size
		keys                       []rowkey.Key
		key                        rowkey.Key
		objectType, linkType, text string
	)
	rows, _ := v.Query(ctx, `SELECT key, type, link_type, `+table.label+` || E'\n' || id FROM `+table.name+` e
		WHERE investigation = $1 ORDER BY `+newestFirst, id) // the rows carry the error
	_, err = pgx.ForEachRow(rows, []any{&key, &objectType, &linkType, &text}, func() error {
		if only.admits(objectType, linkType) && holdsAny(text, forms) {
			if page.Total >= offset && len(keys) < p.Size {
				keys = append(keys, key)
			}
			page.Total++
		}
		return nil
	})
	if err != nil || len(keys) == 0 {
		return page, err
	}
	page.Items, err = all[Evidence](ctx, v, table.view()+table.name+" e WHERE key = ANY ($2) AND investigation = $1 ORDER BY "+newestFirst, id, keys)
	return page, err
}

// holdsAny reports whether a text holds one of the [typedForms], or there are none.
func holdsAny(text string, forms []string) bool {
	text = strings.ToLower(text)
	return forms == nil || slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(text, form) })
}

// FiledObject returns one item of an investigation's evidence.
func (q *Queries) FiledObject(ctx context.Context, by auth.Principal, id, objectID string) (Evidence, error) {
	return read(ctx, q, by.Tenant, func(v view) (Evidence, error) {
		if err := v.mayRead(ctx, by, id); err != nil {
			return Evidence{}, err
		}
		return one[Evidence](ctx, v, "object is filed in this investigation",
			filedEvidence().view()+"evidence e WHERE key = $2 AND "+inInvestigation, id, rowkey.Of(by.Tenant, objectID))
	})
}

// IsFiled reports whether an object of the tenant is among an investigation's evidence.
func (q *Queries) IsFiled(ctx context.Context, tenant, id, objectID string) (bool, error) {
	return read(ctx, q, tenant, func(v view) (bool, error) {
		n, err := count(ctx, v, "SELECT count(*) FROM evidence WHERE key = $2 AND "+inInvestigation, id, rowkey.Of(tenant, objectID))
		return n > 0, err
	})
}

// ObjectOrigin returns the origin that a workspace object claims, which is empty without a known one.
func (q *Queries) ObjectOrigin(ctx context.Context, tenant, objectID string) (origin stix.Origin, exists bool, err error) {
	origins, err := read(ctx, q, tenant, func(v view) ([]stix.Origin, error) {
		return column[stix.Origin](ctx, v, "SELECT coalesce(origin, '') FROM object WHERE key = $1", rowkey.Of(tenant, objectID))
	})
	if len(origins) == 0 {
		return "", false, err
	}
	return origins[0], true, err
}
