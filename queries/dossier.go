package queries

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/casework/dossier"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/storage/rowkey"
)

// Dossier returns all that an investigation holds, from one snapshot. The caller has checked the reader's rights,
// and releases the dossier when it is done with it.
func (q *Queries) Dossier(ctx context.Context, tenant, id string) (dossier.Dossier, error) {
	return q.readDossier(ctx, tenant, id, func(view) error { return nil })
}

// ReadableDossier is [Queries.Dossier] for a caller who may read the investigation.
func (q *Queries) ReadableDossier(ctx context.Context, by auth.Principal, id string) (dossier.Dossier, error) {
	return q.readDossier(ctx, by.Tenant, id, func(v view) error { return v.mayRead(ctx, by, id) })
}

func (q *Queries) dossierWithin(ctx context.Context, tenant, id string, allowed func(view) error, size *dossierSize) (dossier.Dossier, error) {
	return read(ctx, q, tenant, func(v view) (dossier.Dossier, error) {
		if err := allowed(v); err != nil {
			return dossier.Dossier{}, err
		}
		return q.dossier(ctx, v, tenant, id, size)
	})
}

func (q *Queries) dossier(ctx context.Context, v view, tenant, id string, size *dossierSize) (d dossier.Dossier, err error) {
	head, err := one[struct {
		Title, Description, Status, Owner string
		CampaignIDs                       []string
		CreatedAt, UpdatedAt              time.Time
	}](ctx, v, "investigation", `
		SELECT title, description, status, coalesce((SELECT username FROM account WHERE id = i.owner), ''),
		       campaign_ids, created_at, updated_at
		FROM investigation i WHERE id = $1 AND tenant = $2`, id, tenant)
	if err != nil {
		return d, err
	}
	d = dossier.Dossier{
		ID: id, Tenant: tenant, Title: head.Title, Description: head.Description, Status: head.Status, Owner: head.Owner,
		CampaignIDs: head.CampaignIDs, CreatedAt: head.CreatedAt.UTC(), UpdatedAt: head.UpdatedAt.UTC(), Sequence: v.sequence,
	}
	if d.Allowlist, err = q.allowlist(ctx, v, tenant); err != nil {
		return dossier.Dossier{}, err
	}
	referents := func(ctx context.Context, d *dossier.Dossier) error { return v.dossierReferents(ctx, d, size) }
	// Each part may rest on those before it.
	for _, part := range []func(context.Context, *dossier.Dossier) error{
		v.dossierItems, v.dossierWriting, v.dossierGraph, referents, v.dossierAnalysed, v.dossierRules, v.dossierUndetected,
	} {
		if err := part(ctx, &d); err != nil {
			return dossier.Dossier{}, err
		}
	}
	d.Workspace = workspace{q: q, tenant: tenant, investigation: id, filed: d.Items}
	return d, nil
}

// dossierItems sorts before it joins the bodies, and the LIMITs keep each join a look-up, whatever the statistics.
func (v view) dossierItems(ctx context.Context, d *dossier.Dossier) (err error) {
	d.Items, err = all[dossier.Item](ctx, v, `
		SELECT e.id, e.type, a.label, a.body, `+levelColumn+`, e.origin, e.link_type, e.confidence, e.filed_at, `+standingColumns+`,
		       `+fromOutside+`,
		       e.type = 'relationship' AND (EXISTS (SELECT FROM evidence_barred WHERE investigation = $1 AND key IN (a.source, a.target))
		           OR EXISTS (SELECT FROM object WHERE key IN (a.source, a.target) AND retracted))
		FROM (SELECT * FROM evidence WHERE investigation = $1 ORDER BY sequence, key) e
		CROSS JOIN LATERAL (SELECT * FROM object WHERE key = e.key LIMIT 1) o
		CROSS JOIN LATERAL (SELECT label, body, source, target FROM arrival WHERE sequence = o.version LIMIT 1) a
		ORDER BY e.sequence, e.key`, d.ID)
	for i := range d.Items {
		d.Items[i].FiledAt = d.Items[i].FiledAt.UTC()
	}
	return err
}

// levelColumn selects the TLP of the object o. Most have no marking to look up, and are spared the call.
const levelColumn = `CASE WHEN coalesce(cardinality(o.markings), 0) = 0 THEN o.level ELSE tlp_of(o.level, o.markings) END`

func (v view) dossierWriting(ctx context.Context, d *dossier.Dossier) error {
	hypotheses, err := v.hypotheses(ctx, d.ID)
	if err != nil {
		return err
	}
	for _, h := range hypotheses {
		d.Hypotheses = append(d.Hypotheses, dossier.Hypothesis{
			ID: h.ID, Title: h.Title, Description: h.Description, Status: h.Status,
			SourceReliability: h.SourceReliability, InformationCredibility: h.InformationCredibility,
			Tags: h.Tags, Supporting: h.Supporting, Refuting: h.Refuting,
		})
	}
	notes, err := v.notes(ctx, d.ID)
	for _, n := range notes {
		d.Notes = append(d.Notes, dossier.Note{Content: n.Content, Author: n.Author, CreatedAt: n.CreatedAt.UTC()})
	}
	return err
}

// dossierGraph keeps the seeds that are not evidence, and the matches whose two ends are still nodes.
func (v view) dossierGraph(ctx context.Context, d *dossier.Dossier) error {
	seeds, err := all[dossier.Seed](ctx, v, `SELECT id, type, value FROM seed s WHERE `+seedIsNode+` ORDER BY sequence, ordinal, key`, d.ID)
	if err != nil {
		return err
	}
	matches, err := all[dossier.Match](ctx, v, `SELECT source_id, target_id FROM correlation WHERE investigation = $1 ORDER BY sequence, source, target`, d.ID)
	if err != nil {
		return err
	}
	filed, seeded := filedIDs(d), map[string]bool{}
	for _, seed := range seeds {
		if !filed[seed.ID] {
			d.Seeds, seeded[seed.ID] = append(d.Seeds, seed), true
		}
	}
	d.Matches = slices.DeleteFunc(matches, func(m dossier.Match) bool {
		return !filed[m.Target] || (!filed[m.Source] && !seeded[m.Source])
	})
	return nil
}

func filedIDs(d *dossier.Dossier) map[string]bool {
	filed := make(map[string]bool, len(d.Items))
	for _, item := range d.Items {
		filed[item.ID] = true
	}
	return filed
}

// dossierReferents looks up what the dossier names without holding it. An author or a marking comes
// with its body, which may name more, so this goes round until nothing is new.
func (v view) dossierReferents(ctx context.Context, d *dossier.Dossier, size *dossierSize) error {
	// Asked says of each id whether that was with its body. Wanted says the same for the next round.
	asked, wanted := filedIDs(d), map[string]bool{}
	want := func(mentions ...dossier.Mention) {
		for _, m := range mentions {
			if withBody, ok := asked[m.ID]; !ok || (m.Travels && !withBody) {
				asked[m.ID], wanted[m.ID] = m.Travels, m.Travels
			}
		}
	}
	for _, item := range d.Items {
		want(dossier.Mentions(item.Body)...)
	}
	for _, id := range d.Named() {
		want(dossier.Mention{ID: id})
	}
	found := map[string]dossier.Referent{}
	for len(wanted) > 0 {
		referents, err := v.referents(ctx, d.Tenant, wanted, size)
		if err != nil {
			return err
		}
		clear(wanted)
		for _, referent := range referents {
			found[referent.ID] = referent
			want(dossier.Mentions(referent.Body)...)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(found)) {
		d.Referents = append(d.Referents, found[id])
	}
	return nil
}

// referents returns those of the ids that are in the workspace, with a body where the map says so.
func (v view) referents(ctx context.Context, tenant string, withBody map[string]bool, size *dossierSize) ([]dossier.Referent, error) {
	var (
		ids    []string
		keys   []rowkey.Key
		bodies []bool
	)
	for id, body := range withBody {
		ids, keys, bodies = append(ids, stix.Printable(id)), append(keys, rowkey.Of(tenant, id)), append(bodies, body)
	}
	const asked = ` FROM unnest($1::text[], $2::uuid[], $3::boolean[]) AS w (id, key, with_body)
		CROSS JOIN LATERAL (SELECT version, level, markings FROM object WHERE key = w.key LIMIT 1) o`
	bytes, err := count(ctx, v, `SELECT coalesce(sum((SELECT octet_length(body) FROM arrival WHERE sequence = o.version)), 0)`+asked+`
		WHERE w.with_body`, ids, keys, bodies)
	if err == nil {
		err = size.add(bytes)
	}
	if err != nil {
		return nil, err
	}
	return all[dossier.Referent](ctx, v, `
		SELECT w.id, `+levelColumn+`, CASE WHEN w.with_body THEN (SELECT body FROM arrival WHERE sequence = o.version) END`+asked, ids, keys, bodies)
}
