package projections

import (
	"time"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/storage/rowkey"
)

func (b *batch) evidence(e event) {
	switch d := e.Event.(type) {
	case events.EvidenceFiled:
		key := rowkey.Of(e.Tenant, d.ObjectID)
		b.exec(`DELETE FROM evidence_barred WHERE investigation = $1 AND key = $2`, d.InvestigationID, key)
		b.exec(`INSERT INTO evidence (key, investigation, sequence, filed_at, decided, type, origin, link_type, id)
			SELECT key, $1, $3, $4, true, type, $5, 'confirmed', $6 FROM object WHERE key = $2
			ON CONFLICT (key, investigation) DO UPDATE SET decided = true, link_type = 'confirmed'`,
			d.InvestigationID, key, e.Sequence, e.Time, d.Origin, d.ObjectID)
	case events.EvidenceRelinked:
		b.exec(`UPDATE evidence SET decided = true, link_type = $3 WHERE investigation = $1 AND key = $2`,
			d.InvestigationID, rowkey.Of(e.Tenant, d.ObjectID), d.LinkType)
	case events.EvidenceUnfiled:
		key := rowkey.Of(e.Tenant, d.ObjectID)
		b.exec(`INSERT INTO evidence_barred (investigation, key, sequence, rejected_at, reason, id,
				filed_at, confidence, type, origin, link_type, seed_value)
			SELECT $1, $2, $3, $4, $5, $6, coalesce(e.filed_at, s.time, $4), e.confidence, coalesce(e.type, s.type, ''),
			       coalesce(e.origin, 'platform'), coalesce(e.link_type, 'confirmed'), s.value
			FROM (SELECT $1::uuid AS investigation, $2::uuid AS key) unfiled
			LEFT JOIN evidence e USING (investigation, key) LEFT JOIN seed s USING (investigation, key)
			ON CONFLICT DO NOTHING`,
			d.InvestigationID, key, e.Sequence, e.Time, d.Reason, stix.Printable(d.ObjectID))
		b.exec(`DELETE FROM evidence WHERE investigation = $1 AND key = $2`, d.InvestigationID, key)
	case events.InvestigationSeeded:
		keys := make([]rowkey.Key, len(d.Seeds))
		for n, seed := range d.Seeds {
			keys[n] = rowkey.Of(e.Tenant, seed.NodeID)
		}
		b.exec(`DELETE FROM evidence_barred WHERE investigation = $1 AND key = ANY ($2)`, d.InvestigationID, keys)
	}
}

// filings are the automatic links of one append, by investigation.
//
// A later link replaces an earlier one unless it is weaker, so a guess never undoes
// what was confirmed. The time of filing stays that of the first.
type filings struct {
	order []string
	into  map[string]*filingRows
}

type filingRows struct {
	row         map[rowkey.Key]int
	keys        []rowkey.Key
	sequences   []int64
	times       []time.Time
	confidences []*int
	types       []string
	origins     []string
	linkTypes   []string
	ids         []string
}

func (f *filings) add(e event, id, objectType string, link events.Link) {
	key := rowkey.Of(e.Tenant, id)
	rows := f.into[link.InvestigationID]
	if rows == nil {
		if f.into == nil {
			f.into = map[string]*filingRows{}
		}
		rows = &filingRows{row: map[rowkey.Key]int{}}
		f.order, f.into[link.InvestigationID] = append(f.order, link.InvestigationID), rows
	}
	if i, again := rows.row[key]; again {
		if stix.LinkType(link.LinkType).AtLeast(stix.LinkType(rows.linkTypes[i])) {
			rows.origins[i], rows.linkTypes[i], rows.confidences[i] = link.Origin, link.LinkType, link.Confidence
		}
		return
	}
	rows.row[key] = len(rows.keys)
	rows.keys, rows.sequences, rows.times = append(rows.keys, key), append(rows.sequences, e.Sequence), append(rows.times, e.Time)
	rows.confidences, rows.types = append(rows.confidences, link.Confidence), append(rows.types, objectType)
	rows.origins, rows.linkTypes = append(rows.origins, link.Origin), append(rows.linkTypes, link.LinkType)
	rows.ids = append(rows.ids, stix.Printable(id))
}

// write files the links. One that lost a race with a deletion or an unfiling does not count.
func (f *filings) write(b *batch) {
	for _, investigation := range f.order {
		rows := f.into[investigation]
		b.exec(`
			INSERT INTO evidence AS e (investigation, key, sequence, filed_at, confidence, type, origin, link_type, id)
			SELECT $1::uuid, link.*
			FROM unnest($2::uuid[], $3::bigint[], $4::timestamptz[], $5::smallint[], $6::text[], $7::text[], $8::text[], $9::text[]) AS link (key)
			WHERE EXISTS (SELECT FROM investigation WHERE id = $1)
			  AND NOT EXISTS (SELECT FROM evidence_barred WHERE investigation = $1 AND key = link.key)
			ON CONFLICT (key, investigation) DO UPDATE
			SET confidence = excluded.confidence, origin = excluded.origin, link_type = excluded.link_type
			WHERE NOT e.decided
			  AND (e.confidence, e.origin, e.link_type) IS DISTINCT FROM (excluded.confidence, excluded.origin, excluded.link_type)
			  AND array_position('{suggested,inferred,confirmed}', excluded.link_type) >= array_position('{suggested,inferred,confirmed}', e.link_type)`,
			investigation, rows.keys, rows.sequences, rows.times, rows.confidences, rows.types, rows.origins, rows.linkTypes, rows.ids)
	}
}
