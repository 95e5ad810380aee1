package queries

import (
	"context"
	"strings"
	"time"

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
}

// Credibility is the link's confidence on the admiralty scale: 1 is confirmed, 5 improbable, and 6 cannot be judged.
func (e Evidence) Credibility() int {
	if e.Confidence == nil {
		return 6
	}
	return max(1, 5-*e.Confidence/20)
}

const evidenceColumns = "origin, link_type, confidence, filed_at"

// evidenceView selects an [Evidence] from the alias e, for the investigation $1.
const evidenceView = `SELECT (SELECT ` + bodyColumn + ` FROM arrival WHERE sequence = (SELECT version FROM object WHERE key = e.key)), ` +
	evidenceColumns + `, (SELECT campaign_ids FROM investigation WHERE id = $1),
	(SELECT ` + levelColumn + ` FROM object o WHERE key = e.key) FROM `

// inInvestigation goes with a look-up of evidence by key. Unlike an equality it cannot be
// answered from an index, so stale statistics cannot turn the look-up into a scan of the investigation.
const inInvestigation = "investigation IS NOT DISTINCT FROM $1::uuid"

// EvidenceFilter narrows an investigation's evidence.
type EvidenceFilter struct{ Type, LinkType string }

// Evidence lists what is filed in an investigation, newest first.
func (q *Queries) Evidence(ctx context.Context, by auth.Principal, id string, only EvidenceFilter, p Paging) (Page[Evidence], error) {
	kind := strings.TrimSpace(only.Type)
	return read(ctx, q, by.Tenant, func(v view) (page Page[Evidence], err error) {
		if err := v.mayRead(ctx, by, id); err != nil {
			return page, err
		}
		filed, err := v.evidencePartitions(ctx, id)
		if err != nil {
			return page, err
		}
		filed = filed.only(func(s evidencePartition) bool {
			return (kind == "" || strings.EqualFold(s.Type, kind)) && (only.LinkType == "" || s.LinkType == only.LinkType)
		})
		offset := (p.Page - 1) * p.Size
		if page.Total = filed.total(); offset >= page.Total {
			return page, nil
		}
		// The page is cut before the bodies are joined, so the rows that it skips cost no look-up.
		rows, args := filed.merged(evidenceColumns, newestFirst)
		cut := "(SELECT * FROM " + rows + " e ORDER BY " + newestFirst + " LIMIT " + args.add(p.Size) + " OFFSET " + args.add(offset) + ")"
		page.Items, err = all[Evidence](ctx, v, evidenceView+cut+" e ORDER BY "+newestFirst, args...)
		return page, err
	})
}

// FiledObject returns one item of an investigation's evidence.
func (q *Queries) FiledObject(ctx context.Context, by auth.Principal, id, objectID string) (Evidence, error) {
	return read(ctx, q, by.Tenant, func(v view) (Evidence, error) {
		if err := v.mayRead(ctx, by, id); err != nil {
			return Evidence{}, err
		}
		return one[Evidence](ctx, v, "object is filed in this investigation",
			evidenceView+"evidence e WHERE key = $2 AND "+inInvestigation, id, rowkey.Of(by.Tenant, objectID))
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
