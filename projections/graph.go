package projections

import (
	"strings"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/casework/correlate"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/storage/rowkey"
)

func (b *batch) graph(e event) {
	switch d := e.Event.(type) {
	case events.InvestigationSeeded:
		for ordinal, stored := range d.Seeds {
			b.insertSeed(e, d.InvestigationID, ordinal, stored)
		}
	case events.CorrelationLinked:
		b.correlate(e, d)
	case events.InvestigationDeleted:
		b.exec(`DELETE FROM seed WHERE investigation = $1`, d.InvestigationID)
	}
}

func (b *batch) insertSeed(e event, investigation string, ordinal int, stored events.Seed) {
	s := correlate.Seed{Kind: stored.Type, Value: stored.Value}
	lookup := rowkey.Of(e.Tenant, s.Value)
	if s.Kind == correlate.STIXID {
		lookup = rowkey.Of(e.Tenant, strings.ToLower(s.Value))
	} else if s.Named() {
		lookup = rowkey.OfName(e.Tenant, stix.FoldName(s.Value))
	}
	var address any
	if one, ok := s.Address(); ok {
		address = one
	}
	nodeType, _, _ := strings.Cut(stored.NodeID, "--")
	b.exec(`INSERT INTO seed (investigation, key, ordinal, time, lookup, address, tenant, id, type, kind, value)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
		investigation, rowkey.Of(e.Tenant, stored.NodeID), ordinal, e.Time, lookup, address, e.Tenant, stored.NodeID, nodeType, s.Kind, s.Value)
}

func (b *batch) correlate(e event, d events.CorrelationLinked) {
	// What is filed already keeps its link: its producer's word, or an analyst's, outranks the engine's.
	b.exec(`INSERT INTO evidence (investigation, key, sequence, filed_at, confidence, type, origin, link_type, id)
		SELECT id, $2, $3, $4, $5, $6, $7, $8, $9 FROM investigation
		WHERE id = $1 AND NOT EXISTS (SELECT FROM evidence_barred WHERE investigation = $1 AND key = $2) ON CONFLICT DO NOTHING`,
		d.InvestigationID, rowkey.Of(e.Tenant, d.ObjectID), e.Sequence, e.Time, d.Confidence, d.ObjectType, d.Origin, d.LinkType, d.ObjectID)

	node := rowkey.Of(e.Tenant, d.NodeID)
	switch reason := correlate.Reason(d.Reason); {
	case reason == correlate.Named:
		b.exec(`UPDATE seed SET found = true WHERE investigation = $1 AND key = $2`, d.InvestigationID, node)
	case reason.Drawn() && d.NodeID != d.ObjectID:
		b.exec(`INSERT INTO correlation (investigation, source, target, key, sequence, time, confidence, source_id, target_id)
			SELECT id, $2, $3, $4, $5, $6, $7, $8, $9 FROM investigation WHERE id = $1 ON CONFLICT DO NOTHING`,
			d.InvestigationID, node, rowkey.Of(e.Tenant, d.ObjectID), rowkey.Of(e.Tenant, correlate.EdgeID(d.InvestigationID, d.NodeID, d.ObjectID)),
			e.Sequence, e.Time, d.Confidence, d.NodeID, d.ObjectID)
	}
}
