package workbench

import (
	"net/http"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/queries"
)

func (w *Workbench) mountGraph(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/investigations/{id}/graph", Need: auth.InvestigationReadOwn, Load: api.Export,
		Tag: "Graph", Summary: "Read an investigation's evidence as a graph",
	}, w.readGraph)
}

type graphJSON struct {
	Nodes     []nodeJSON `json:"nodes"`
	Edges     []edgeJSON `json:"edges"`
	Truncated bool       `json:"truncated" doc:"There are more nodes than the limit."`
}

type nodeJSON struct {
	ID   string       `json:"id"`
	Type string       `json:"type"`
	Data nodeDataJSON `json:"data"`
}

type nodeDataJSON struct {
	Label          string `json:"label"`
	Platform       string `json:"platform" doc:"The origin."`
	LinkType       string `json:"link_type" enum:"suggested,inferred,confirmed"`
	STIXConfidence *int   `json:"stix_confidence"`
	Retracted      bool   `json:"retracted,omitzero" required:"false"`
}

func nodeOf(n queries.Node) nodeJSON {
	return nodeJSON{
		ID: n.ID, Type: n.Type,
		Data: nodeDataJSON{Label: n.Label, Platform: n.Origin, LinkType: n.LinkType, STIXConfidence: n.Confidence, Retracted: n.Retracted},
	}
}

type edgeJSON struct {
	ID         string  `json:"id"`
	Source     string  `json:"source"`
	Target     string  `json:"target"`
	Relation   string  `json:"relation" doc:"The relationship's type, or the property that holds the reference."`
	Confidence float64 `json:"confidence" minimum:"0" maximum:"1"`
	Platform   string  `json:"platform" doc:"The origin."`
	LinkType   string  `json:"link_type" enum:"suggested,inferred,confirmed"`
	Retracted  bool    `json:"retracted,omitzero" required:"false"`
}

func edgeOf(e queries.Edge) edgeJSON {
	return edgeJSON{
		ID: e.ID, Source: e.Source, Target: e.Target, Relation: e.Relation,
		Confidence: e.Confidence, Platform: e.Origin, LinkType: e.LinkType, Retracted: e.Retracted,
	}
}

func (w *Workbench) readGraph(c *api.Call, in struct {
	investigationPath
	Limit int `query:"limit" default:"5000" minimum:"1" maximum:"100000" doc:"The most nodes to return: the seeds, then the oldest."`
},
) (graphJSON, error) {
	graph, err := w.Queries.Graph(c, c.By, in.ID, in.Limit)
	return graphJSON{Nodes: api.Map(graph.Nodes, nodeOf), Edges: api.Map(graph.Edges, edgeOf), Truncated: graph.Truncated}, err
}
