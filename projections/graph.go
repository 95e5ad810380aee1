package projections

import (
	"strings"

	"github.com/custody/custody/internal/intel/value"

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
	var (
		lookups                  = [][]byte{}
		spanEnd, address, object any
	)
	switch held, prefix := s.Held(), rowkey.OfValues(e.Tenant); {
	case s.Kind == correlate.STIXID:
		object = rowkey.Of(e.Tenant, strings.ToLower(s.Value))
	case s.Named():
		name := rowkey.OfName(e.Tenant, stix.FoldName(s.Value))
		lookups = [][]byte{name[:], held.AppendKey(prefix)}
	default:
		for _, coverer := range held.Coverers() {
			lookups = append(lookups, coverer.AppendKey(prefix))
		}
		if network, ok := held.Host().Network(); ok {
			address = network
		}
		if held.Kind == value.Domain {
			_, spanEnd = held.Span(prefix)
		}
	}
	nodeType, _, _ := strings.Cut(stored.NodeID, "--")
	b.exec(`INSERT INTO seed (investigation, key, ordinal, time, lookups, span_end, address, object, tenant, id, type, kind, value, sequence)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14) ON CONFLICT DO NOTHING`,
		investigation, rowkey.Of(e.Tenant, stored.NodeID), ordinal, e.Time, lookups, spanEnd, address, object,
		e.Tenant, stored.NodeID, nodeType, s.Kind, s.Value, e.Sequence)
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
