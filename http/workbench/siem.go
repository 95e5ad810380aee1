package workbench

import (
	"net/http"
	"time"

	"github.com/custody/custody/commands/siem"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/outbound"
	"github.com/custody/custody/queries"
)

// SIEMs are the routes of the clusters that sweeps ask.
type SIEMs struct {
	Queries  *queries.Queries
	Commands *siem.Commands
}

// Mount adds the routes.
func (s *SIEMs) Mount(a *api.API) {
	route := func(method, path string, status int, summary string) api.Route {
		return api.Route{Method: method, Path: "/siems" + path, Status: status, Need: auth.IntelManage, Tag: "SIEMs", Summary: summary}
	}
	api.Handle(a, route(http.MethodPost, "", http.StatusCreated, "Add an OpenSearch or Elasticsearch cluster to sweeps"), s.add)
	api.Handle(a, route(http.MethodGet, "", http.StatusOK, "List the SIEMs, newest first"), s.list)
	api.Handle(a, route(http.MethodGet, "/{id}", http.StatusOK, "Read a SIEM"), s.read)
	api.Handle(a, route(http.MethodDelete, "/{id}", http.StatusNoContent, "Remove a SIEM"), s.remove)
}

type siemJSON struct {
	ID            string    `json:"id" format:"uuid"`
	Name          string    `json:"name"`
	URL           string    `json:"url"`
	Index         string    `json:"index"`
	TimeField     string    `json:"time_field"`
	HasCredential bool      `json:"has_credential"`
	CreatedAt     time.Time `json:"created_at"`
}

func siemOf(s queries.SIEM) siemJSON {
	s.CreatedAt = s.CreatedAt.UTC()
	return siemJSON(s)
}

type newSIEMJSON struct {
	Name       string          `json:"name"`
	URL        string          `json:"url" doc:"The cluster's address, such as https://siem.example:9200"`
	Index      string          `json:"index" doc:"Names or patterns with commas between them, such as logs-*"`
	TimeField  string          `json:"time_field,omitempty" doc:"@timestamp unless given"`
	Credential *credentialJSON `json:"credential,omitempty" doc:"{header, value} or {username, password}. It is never shown."`
}

type siemPath struct {
	ID string `path:"id" format:"uuid"`
}

func (s *SIEMs) add(c *api.Call, in struct{ Body newSIEMJSON }) (siemJSON, error) {
	b := in.Body
	id, err := s.Commands.Add(c, c.By, siem.Settings{
		Name: b.Name, URL: b.URL, Index: b.Index, TimeField: b.TimeField, Credential: (*outbound.Credential)(b.Credential),
	})
	if err != nil {
		return siemJSON{}, err
	}
	return s.read(c, siemPath{id})
}

func (s *SIEMs) list(c *api.Call, in struct{ api.Paging }) (api.Page[siemJSON], error) {
	page, err := s.Queries.SIEMs(c, c.By.Tenant, in.Query())
	return api.PageOf(in.Paging, page, siemOf), err
}

func (s *SIEMs) read(c *api.Call, in siemPath) (siemJSON, error) {
	found, err := s.Queries.SIEM(c, c.By.Tenant, in.ID)
	return siemOf(found), err
}

func (s *SIEMs) remove(c *api.Call, in siemPath) (api.None, error) {
	return api.None{}, s.Commands.Remove(c, c.By, in.ID)
}
