package http

import (
	"context"
	"net/http"
	"time"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/queries"
)

// probeLimit keeps a probe's answer inside the time that orchestrators wait for one.
const probeLimit = 3 * time.Second

type health struct{ queries *queries.Queries }

type healthJSON struct {
	Status string `json:"status"`
	// Parked events leave the server able to answer, so they do not take it out of a load balancer.
	Parked []parkedJSON `json:"parked,omitempty" doc:"The oldest events that could not be applied; the status is then degraded"`
}

type parkedJSON struct {
	Sequence int64  `json:"sequence"`
	Type     string `json:"type"`
}

func (h health) Mount(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/healthz", Tag: "Server", Summary: "Whether the process is up", Open: true, Load: api.Vital,
	},
		func(*api.Call, api.None) (healthJSON, error) { return healthJSON{Status: "ok"}, nil })
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/readyz", Tag: "Server", Summary: "Whether requests can be served", Open: true, Load: api.Vital,
	}, h.ready)
}

func (h health) ready(c *api.Call, _ api.None) (healthJSON, error) {
	ctx, cancel := context.WithTimeout(c, probeLimit)
	defer cancel()
	status, err := h.queries.Status(ctx)
	if status.ParkedTotal > 0 {
		return healthJSON{
			Status: "degraded", Parked: api.Map(status.Parked, func(p queries.ParkedEvent) parkedJSON { return parkedJSON(p) }),
		}, err
	}
	return healthJSON{Status: "ready"}, err
}
