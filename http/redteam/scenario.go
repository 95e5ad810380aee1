package redteam

import (
	"net/http"
	"time"

	"github.com/custody/custody/internal/platform/etag"

	"github.com/custody/custody/commands/scenario"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/queries"
)

func (x *RedTeam) mountScenarios(a *api.API) {
	api.Handle(a, readRoute("/scenarios", "List scenarios"), x.listScenarios)
	api.Handle(a, readRoute("/scenarios/{id}", "Read a scenario"), x.readScenario)
	api.Handle(a, route(http.MethodPost, "/scenarios", http.StatusCreated, auth.RedTeamRun, "Make a scenario"), x.createScenario)
	api.Handle(a, route(http.MethodPatch, "/scenarios/{id}", http.StatusOK, auth.RedTeamRun,
		"Change or archive a scenario"), x.updateScenario)
}

type scenarioJSON struct {
	ID           string    `json:"scenario_id" format:"uuid"`
	FeedID       string    `json:"feed_id" format:"uuid"`
	Name         string    `json:"name"`
	Description  string    `json:"description"`
	Status       string    `json:"status" enum:"active,archived"`
	TechniqueIDs []string  `json:"technique_ids"`
	Unsupported  []string  `json:"unsupported_technique_ids" doc:"The feed's techniques that the catalogue has no stand-in for"`
	CreatedAt    time.Time `json:"created_at"`
	ETag         string    `json:"etag"`
}

func scenarioOf(s queries.Scenario) scenarioJSON {
	return scenarioJSON{
		ID: s.ID, FeedID: s.FeedID, Name: s.Name, Description: s.Description, Status: s.Status,
		TechniqueIDs: s.TechniqueIDs, Unsupported: s.Unsupported, CreatedAt: s.CreatedAt, ETag: etag.Of(s.Revision),
	}
}

type scenarioEditJSON struct {
	Name         *string   `json:"name,omitempty" doc:"Required at first"`
	Description  *string   `json:"description,omitempty"`
	TechniqueIDs *[]string `json:"technique_ids,omitempty" doc:"Required at first"`
	Status       *string   `json:"status,omitempty" enum:"active,archived" byHandler:"enum"`
}

func (x *RedTeam) listScenarios(c *api.Call, in Window) ([]scenarioJSON, error) {
	found, err := x.Queries.Scenarios(c, in.query())
	return api.Map(found, scenarioOf), err
}

func (x *RedTeam) readScenario(c *api.Call, in idPath) (scenarioJSON, error) {
	found, err := x.Queries.Scenario(c, in.id())
	c.SetETag(etag.Of(found.Revision))
	return scenarioOf(found), err
}

func (x *RedTeam) createScenario(c *api.Call, in struct{ Body scenarioEditJSON }) (scenarioJSON, error) {
	id, err := x.Scenarios.Create(c, c.By, scenario.Edit(in.Body))
	if err != nil {
		return scenarioJSON{}, err
	}
	return x.readScenario(c, idPath{id})
}

func (x *RedTeam) updateScenario(c *api.Call, in struct {
	idPath
	api.Precondition
	Body scenarioEditJSON
},
) (scenarioJSON, error) {
	if err := x.Scenarios.Update(c, c.By, in.id(), scenario.Edit(in.Body)); err != nil {
		return scenarioJSON{}, err
	}
	return x.readScenario(c, in.idPath)
}
