package queries

import (
	"context"

	"github.com/google/uuid"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/casework/correlate"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/storage/rowkey"
)

// Graph is an investigation's evidence, drawn. Both ends of every edge are among its nodes.
type Graph struct {
	Nodes []Node
	Edges []Edge
	// Truncated is set when there are more nodes than the limit.
	Truncated bool
}

// Node is a filed object or a seed.
type Node struct {
	ID, Type, Label, Origin, LinkType string
	// Confidence is the link's.
	Confidence *int
	Retracted  bool
}

// Edge is a filed relationship, or a reference, which has the link of the node that holds it.
type Edge struct {
	ID, Source, Target, Relation, Origin, LinkType string
	// Confidence is from 0 to 1.
	Confidence float64
	// Retracted is set for a relationship that is.
	Retracted bool
}

// Graph returns up to limit nodes, the seeds and then the oldest evidence, and the edges between them.
func (q *Queries) Graph(ctx context.Context, by auth.Principal, id string, limit int) (Graph, error) {
	return read(ctx, q, by.Tenant, func(v view) (Graph, error) {
		if err := v.mayRead(ctx, by, id); err != nil {
			return Graph{}, err
		}
		return v.graph(ctx, id, limit)
	})
}

func (v view) graph(ctx context.Context, id string, limit int) (graph Graph, err error) {
	rows, err := v.seedNodes(ctx, id)
	if err != nil {
		return graph, err
	}
	filed, err := v.nodes(ctx, id, limit+1)
	rows = append(rows, filed...)
	if err != nil || len(rows) == 0 {
		return graph, err
	}
	if graph.Truncated = len(rows) > limit; graph.Truncated {
		rows = rows[:limit]
	}
	drawn := graphNodes{investigation: id, byKey: make(map[rowkey.Key]*Node, len(rows))}
	for n, row := range rows {
		graph.Nodes = append(graph.Nodes, row.Node)
		drawn.byKey[row.Key] = &rows[n].Node
		if row.Version != 0 {
			drawn.keys, drawn.versions = append(drawn.keys, row.Key), append(drawn.versions, row.Version)
		}
	}
	for _, edgesOf := range []func(context.Context, graphNodes) ([]Edge, error){v.relationshipEdges, v.referenceEdges, v.correlationEdges} {
		edges, err := edgesOf(ctx, drawn)
		if err != nil {
			return graph, err
		}
		graph.Edges = append(graph.Edges, edges...)
	}
	return graph, nil
}

type nodeRow struct {
	Node
	Key rowkey.Key
	// Version is 0 for a seed.
	Version int64
}

// graphNodes is the nodes that are returned, with the key and the current version of each that is evidence.
type graphNodes struct {
	investigation string
	byKey         map[rowkey.Key]*Node
	keys          []rowkey.Key
	versions      []int64
}

// currentVersion joins the object o and its version a to the evidence e. LIMIT keeps each a look-up for each row, whatever the statistics.
const currentVersion = ` CROSS JOIN LATERAL (SELECT version, retracted FROM object WHERE key = e.key LIMIT 1) o
	CROSS JOIN LATERAL (SELECT sequence AS version, label, confidence, relation, source, target FROM arrival
	WHERE sequence = o.version LIMIT 1) a `

// nodes leaves out the relationships: one is an edge if both of its ends are nodes, and is otherwise not drawn.
func (v view) nodes(ctx context.Context, id string, limit int) ([]nodeRow, error) {
	filed, err := v.evidencePartitions(ctx, id)
	if err != nil {
		return nil, err
	}
	filed = filed.only(func(s evidencePartition) bool { return s.Type != "relationship" })
	rows, args := filed.merged("id, type, origin, link_type, confidence", oldestFirst)
	sql := `SELECT e.id, e.type, a.label, e.origin, e.link_type, e.confidence, o.retracted, e.key, a.version
		FROM (SELECT * FROM ` + rows + ` e ORDER BY ` + oldestFirst + `) e` + currentVersion + `
		ORDER BY ` + oldestFirst + ` LIMIT ` + args.add(limit)
	return all[nodeRow](ctx, v, sql, args...)
}

// relationshipEdges starts from the nodes, so its cost does not grow with the evidence that the limit cut off.
func (v view) relationshipEdges(ctx context.Context, drawn graphNodes) (edges []Edge, err error) {
	rows, err := all[struct {
		ID, Relation, Origin, LinkType string
		Confidence                     *int
		Source, Target                 rowkey.Key
		Retracted, TargetFiled         bool
	}](ctx, v, `
		SELECT e.id, a.relation, e.origin, e.link_type, coalesce(a.confidence, e.confidence), a.source, a.target,
		       o.retracted, `+isEvidence("a.target")+`
		FROM reference r
		CROSS JOIN LATERAL (SELECT * FROM evidence WHERE key = r.source AND `+inInvestigation+` LIMIT 1) e`+currentVersion+`
		WHERE r.target = ANY ($2) AND r.property = 'source_ref' AND e.type = 'relationship'
		  AND r.version = a.version AND r.target = a.source
		ORDER BY e.sequence, e.key`, drawn.investigation, drawn.keys)
	for _, row := range rows {
		source, target := drawn.byKey[row.Source], drawn.byKey[row.Target]
		if source != nil && target != nil && row.TargetFiled {
			edges = append(edges, Edge{
				ID: row.ID, Source: source.ID, Target: target.ID, Relation: row.Relation,
				Origin: row.Origin, LinkType: row.LinkType, Retracted: row.Retracted,
				Confidence: correlate.EdgeConfidence(row.Confidence, stix.LinkType(row.LinkType)),
			})
		}
	}
	return edges, err
}

func (v view) referenceEdges(ctx context.Context, drawn graphNodes) (edges []Edge, err error) {
	rows, err := all[struct {
		Source, Target rowkey.Key
		Property       string
	}](ctx, v, `SELECT source, target, property FROM reference WHERE target = ANY ($1) AND version = ANY ($2)
		ORDER BY version, property COLLATE "C", target`, drawn.keys, drawn.versions)
	for _, row := range rows {
		source, target := drawn.byKey[row.Source], drawn.byKey[row.Target]
		id := uuid.NewSHA1(uuid.NameSpaceOID, []byte(source.ID+"\x00"+row.Property+"\x00"+target.ID))
		edges = append(edges, Edge{
			ID: "reference--" + id.String(), Source: source.ID, Target: target.ID, Relation: row.Property,
			Origin: source.Origin, LinkType: source.LinkType,
			Confidence: correlate.EdgeConfidence(source.Confidence, stix.LinkType(source.LinkType)),
		})
	}
	return edges, err
}
