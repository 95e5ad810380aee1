package workbench

import (
	"net/http"
	"strings"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/queries"
)

const maxNamed = 1000

func (w *Workbench) mountNames(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: "/names", Need: api.AnyUser, OnlyReads: true,
		Tag: "Overview", Summary: "Name up to 1,000 things that you may read, by their ids. It records nothing",
	}, w.readNames)
}

type namedIDsJSON struct {
	IDs []string `json:"ids" maxItems:"1000" byHandler:"maxItems"`
}

type nameJSON struct {
	ID   string `json:"id"`
	Kind string `json:"kind" enum:"object,user,investigation,rule,analysis,report,scenario,source,alert"`
	Name string `json:"name"`
}

func (w *Workbench) readNames(c *api.Call, in struct{ Body namedIDsJSON }) (out itemsJSON[nameJSON], _ error) {
	switch ids := in.Body.IDs; {
	case ids == nil:
		return out, fault.Invalid("ids is required")
	case len(ids) > maxNamed:
		return out, fault.Invalid("ids takes at most %d, and this has %d", maxNamed, len(ids))
	}
	names, err := w.Queries.Names(c, c.By, api.Map(in.Body.IDs, strings.TrimSpace))
	out.Items = api.Map(names, func(n queries.Name) nameJSON { return nameJSON(n) })
	return out, err
}
