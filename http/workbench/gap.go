package workbench

import (
	"net/http"

	"github.com/custody/custody/commands/gap"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
)

// Gaps is the route that starts gap detection.
type Gaps struct{ Commands *gap.Commands }

// Mount adds the route.
func (g *Gaps) Mount(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: "/analysis/investigations/{id}/gap-detection", Need: auth.InvestigationReadOwn,
		Status: http.StatusAccepted, Tag: "Gaps", Summary: "Start a job that says what the evidence lacks",
	}, g.detect)
}

func (g *Gaps) detect(c *api.Call, in investigationPath) (startedJSON, error) {
	id, err := g.Commands.Detect(c, c.By, in.ID)
	return startedJSON{JobID: id}, err
}
