package workbench

import (
	"net/http"

	"github.com/custody/custody/commands/graph"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/queries"
)

// Builder holds what the routes that grow a graph call.
type Builder struct {
	Queries *queries.Queries
	Graphs  *graph.Commands
}

// Mount adds the routes.
func (b *Builder) Mount(a *api.API) {
	route := func(path string, need auth.Permission, summary string) api.Route {
		return api.Route{
			Method: http.MethodPost, Path: "/investigations" + path, Need: need, Status: http.StatusAccepted,
			Tag: "Graph", Summary: summary,
		}
	}
	api.Handle(a, route("/build", auth.InvestigationCreate, "Open an investigation from seeds, and link what they match"), b.build)
	api.Handle(a, route("/{id}/nodes/{node_id}/expand", auth.InvestigationUpdateOwn, "Link a node's neighbours"), b.expand)
	api.Handle(a, route("/{id}/materialize", auth.InvestigationMaterialize,
		"Write the seeds and the correlation edges to the workspace"), b.materialize)
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: "/analysis/investigations/{id}/seeds", Need: auth.InvestigationUpdateOwn,
		Status: http.StatusAccepted, Tag: "Graph", Summary: "Give an investigation more seeds, and link what they match",
	}, b.addSeeds)
}

type buildJSON struct {
	Seeds []seedJSON `json:"seeds" minItems:"1" maxItems:"1000" byHandler:"minItems,maxItems"`
	Title string     `json:"title,omitempty"`
}

type seedJSON struct {
	Type  string `json:"type,omitempty" doc:"ip, domain, url, email, hash, cve, technique, name or stix_id. With any other, the value's form decides."`
	Value string `json:"value" doc:"It may be padded or defanged."`
}

type buildingJSON struct {
	JobID           string `json:"job_id" format:"uuid"`
	InvestigationID string `json:"investigation_id" format:"uuid"`
}

func (b *Builder) build(c *api.Call, in struct{ Body buildJSON }) (out buildingJSON, err error) {
	out.InvestigationID, out.JobID, err = b.Graphs.Build(c, c.By, in.Body.Title, api.Map(in.Body.Seeds, seedJSON.typed))
	return out, err
}

func (s seedJSON) typed() graph.TypedSeed { return graph.TypedSeed(s) }

type moreSeedsJSON struct {
	Seeds []seedJSON `json:"seeds" minItems:"1" maxItems:"1000" byHandler:"minItems,maxItems"`
}

func (b *Builder) addSeeds(c *api.Call, in struct {
	investigationWrite
	Body moreSeedsJSON
},
) (out startedJSON, err error) {
	out.JobID, err = b.Graphs.AddSeeds(c, c.By, in.target(), api.Map(in.Body.Seeds, seedJSON.typed))
	return out, err
}

func (b *Builder) expand(c *api.Call, in struct {
	investigationPath
	NodeID string `path:"node_id"`
},
) (out startedJSON, err error) {
	nodeID, err := b.Queries.ObjectID(c, c.By.Tenant, in.NodeID)
	if err == nil {
		out.JobID, err = b.Graphs.Expand(c, c.By, in.ID, nodeID)
	}
	return out, err
}

func (b *Builder) materialize(c *api.Call, in investigationPath) (out startedJSON, err error) {
	out.JobID, err = b.Graphs.Materialize(c, c.By, in.ID)
	return out, err
}
