package queries

import (
	"context"
	"math"
	"time"

	"github.com/custody/custody/internal/casework/correlate"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/storage/rowkey"
)

// seedIsNode holds for a seed s of the investigation $1 that no found object stands for, and that no analyst took out.
const seedIsNode = `s.investigation = $1 AND NOT s.found AND NOT EXISTS (SELECT FROM evidence_barred WHERE investigation = $1 AND key = s.key)`

func isEvidence(key string) string {
	return "EXISTS (SELECT FROM evidence WHERE key = " + key + " AND " + inInvestigation + ")"
}

// seedNodes returns the nodes that exist only in the graph. An analyst gave them, so they are confirmed.
func (v view) seedNodes(ctx context.Context, id string) ([]nodeRow, error) {
	return all[nodeRow](ctx, v, `SELECT s.id, s.type, s.value, 'platform', 'confirmed', NULL::integer, false, s.key, 0
		FROM seed s WHERE `+seedIsNode+` AND NOT `+isEvidence("s.key")+` ORDER BY s.sequence, s.ordinal`, id)
}

// correlationEdges returns the engine's edges between the drawn nodes, until they are evidence themselves.
func (v view) correlationEdges(ctx context.Context, drawn graphNodes) (edges []Edge, err error) {
	rows, err := all[struct {
		Source, Target rowkey.Key
		Confidence     int
	}](ctx, v, `SELECT source, target, confidence FROM correlation c
		WHERE c.investigation = $1 AND NOT `+isEvidence("c.key")+`
		  AND NOT EXISTS (SELECT FROM evidence_barred WHERE investigation = $1 AND key = c.key)
		ORDER BY sequence`, drawn.investigation)
	for _, row := range rows {
		if source, target := drawn.byKey[row.Source], drawn.byKey[row.Target]; source != nil && target != nil {
			edges = append(edges, Edge{
				ID: correlate.EdgeID(drawn.investigation, source.ID, target.ID), Source: source.ID, Target: target.ID, Relation: correlate.Relation,
				Origin: string(stix.Platform), LinkType: string(correlate.EdgeLink(row.Confidence)),
				Confidence: float64(row.Confidence) / 100,
			})
		}
	}
	return edges, err
}

// IsNode reports whether an id is that of a filed object, or of a seed.
func (q *Queries) IsNode(ctx context.Context, tenant, id, nodeID string) (bool, error) {
	return read(ctx, q, tenant, func(v view) (is bool, err error) {
		err = v.QueryRow(ctx, `SELECT `+isEvidence("$2")+` OR EXISTS (SELECT FROM seed s WHERE s.key = $2 AND `+seedIsNode+`)`,
			id, rowkey.Of(tenant, nodeID)).Scan(&is)
		return is, err
	})
}

// CountEdges returns how many edges of the whole graph have one of the ids, as their own or at an end.
func (q *Queries) CountEdges(ctx context.Context, tenant, id string, ids []string) (int, error) {
	among := map[string]bool{}
	for _, id := range ids {
		among[id] = true
	}
	return read(ctx, q, tenant, func(v view) (n int, err error) {
		graph, err := v.graph(ctx, id, math.MaxInt32)
		for _, edge := range graph.Edges {
			if among[edge.ID] || among[edge.Source] || among[edge.Target] {
				n++
			}
		}
		return n, err
	})
}

// Sketch returns the seeds and the edges that the correlation engine has in an investigation's graph.
func (q *Queries) Sketch(ctx context.Context, tenant, id string) (correlate.Sketch, error) {
	exists := func(key string) string { return "EXISTS (SELECT FROM object WHERE key = " + key + ")" }
	level := func(key string) string { return "(SELECT tlp_of(level, markings) FROM object WHERE key = " + key + ")" }
	return read(ctx, q, tenant, func(v view) (s correlate.Sketch, err error) {
		if err := v.requireInvestigation(ctx, tenant, id); err != nil {
			return s, err
		}
		err = v.QueryRow(ctx, `SELECT created_at, `+exists("$2")+` FROM investigation WHERE id = $1`,
			id, rowkey.Of(tenant, correlate.GroupingID(id))).Scan(&s.CreatedAt, &s.Grouped)
		if err != nil {
			return s, err
		}
		s.Seeds, err = all[correlate.SketchSeed](ctx, v,
			`SELECT kind, value, id, time, `+exists("s.key")+` FROM seed s WHERE `+seedIsNode+` ORDER BY sequence, ordinal`, id)
		if err != nil {
			return s, err
		}
		edges, err := all[struct {
			SourceID, TargetID string
			Confidence         int
			Time               time.Time
			TLP                stix.TLP
			Written            bool
		}](ctx, v, `SELECT source_id, target_id, confidence, time, greatest(`+level("c.source")+`, `+level("c.target")+`), `+exists("c.key")+`
			FROM correlation c WHERE c.investigation = $1 AND `+isEvidence("c.target")+`
			  AND NOT EXISTS (SELECT FROM evidence_barred WHERE investigation = $1 AND key IN (c.source, c.key))
			ORDER BY sequence`, id)
		for _, e := range edges {
			s.Edges = append(s.Edges, correlate.SketchEdge{
				ID: correlate.EdgeID(id, e.SourceID, e.TargetID), SourceID: e.SourceID, TargetID: e.TargetID,
				Confidence: e.Confidence, Time: e.Time, TLP: e.TLP, Written: e.Written,
			})
		}
		return s, err
	})
}
