package workbench

import (
	"net/http"
	"time"

	"github.com/custody/custody/internal/platform/etag"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/queries"
)

func (i *Intel) mountAllowlist(a *api.API) {
	route := func(method, path string, status int, summary string) api.Route {
		need := auth.IntelManage
		if method == http.MethodGet {
			need = api.AnyUser
		}
		return api.Route{Method: method, Path: "/allowlist" + path, Status: status, Need: need, Tag: "Values", Summary: summary}
	}
	api.Handle(a, route(http.MethodGet, "", http.StatusOK, "List the allowlist's entries"), i.listAllowed)
	api.Handle(a, route(http.MethodGet, "/{id}", http.StatusOK, "Read an entry with all its values"), i.readAllowed)
	api.Handle(a, route(http.MethodPost, "", http.StatusCreated, "Say that some values are harmless"), i.allow)
	api.Handle(a, route(http.MethodDelete, "/{id}", http.StatusNoContent, "Remove an entry"), i.removeAllowed)
	imports := route(http.MethodPost, "/import", http.StatusCreated, "Allow the values of a MISP warninglist")
	imports.BodyBytes, imports.BodySetting = 16*input.MiB, "of a warninglist"
	api.Handle(a, imports, i.importAllowed)
}

type allowlistEntryJSON struct {
	ID        string     `json:"id" format:"uuid"`
	Values    []string   `json:"values" doc:"The first 100, but for a read of one entry"`
	Count     int        `json:"count"`
	Skipped   int        `json:"skipped" doc:"How much of an imported list was no value, or a public suffix"`
	Reason    string     `json:"reason"`
	ExpiresAt *time.Time `json:"expires_at"`
	Expired   bool       `json:"expired"`
	CreatedAt time.Time  `json:"created_at"`
	CreatedBy auth.Actor `json:"created_by"`
	ETag      string     `json:"etag"`
}

func allowlistEntryOf(c *api.Call, e queries.AllowlistEntry) allowlistEntryJSON {
	out := allowlistEntryJSON{
		ID: e.ID, Values: e.Values, Count: e.Count, Skipped: e.Skipped, Reason: e.Reason, CreatedAt: e.CreatedAt.UTC(), CreatedBy: e.CreatedBy,
		ETag: etag.Digest(e.ID),
	}
	if e.ExpiresAt != nil {
		out.ExpiresAt, out.Expired = new(e.ExpiresAt.UTC()), !e.ExpiresAt.After(queries.Now(c))
	}
	return out
}

type allowlistPath struct {
	ID string `path:"id" format:"uuid"`
}

func (i *Intel) listAllowed(c *api.Call, in struct{ api.Paging }) (api.Page[allowlistEntryJSON], error) {
	page, err := i.Queries.AllowlistEntries(c, c.By.Tenant, in.Query())
	return api.PageOf(in.Paging, page, func(e queries.AllowlistEntry) allowlistEntryJSON { return allowlistEntryOf(c, e) }), err
}

func (i *Intel) readAllowed(c *api.Call, in allowlistPath) (allowlistEntryJSON, error) {
	entry, err := i.Queries.AllowlistEntry(c, c.By.Tenant, in.ID, true)
	c.SetETag(etag.Digest(entry.ID))
	return allowlistEntryOf(c, entry), err
}

func (i *Intel) added(c *api.Call, id string, err error) (allowlistEntryJSON, error) {
	if err != nil {
		return allowlistEntryJSON{}, err
	}
	entry, err := i.Queries.AllowlistEntry(c, c.By.Tenant, id, false)
	c.SetETag(etag.Digest(entry.ID))
	return allowlistEntryOf(c, entry), err
}

type allowingJSON struct {
	Values    []string `json:"values" doc:"Addresses, ranges, domains, URLs, mail addresses and hashes"`
	Reason    string   `json:"reason"`
	ExpiresAt string   `json:"expires_at,omitempty" doc:"A date or a time"`
}

func (i *Intel) allow(c *api.Call, in struct{ Body allowingJSON }) (allowlistEntryJSON, error) {
	var expiresAt *time.Time
	if in.Body.ExpiresAt != "" {
		at, err := input.Time("expires_at", in.Body.ExpiresAt)
		if err != nil {
			return allowlistEntryJSON{}, err
		}
		expiresAt = &at
	}
	id, err := i.Allowlist.Add(c, c.By, in.Body.Values, in.Body.Reason, expiresAt)
	return i.added(c, id, err)
}

type warninglistJSON struct {
	Name string   `json:"name,omitempty"`
	Type string   `json:"type" doc:"string, hostname or cidr"`
	List []string `json:"list"`
}

func (i *Intel) importAllowed(c *api.Call, in struct {
	Reason    string     `query:"reason" doc:"The list's name, unless given"`
	ExpiresAt *time.Time `query:"expires_at"`
	Body      warninglistJSON
},
) (allowlistEntryJSON, error) {
	id, err := i.Allowlist.Import(c, c.By, in.Body.Name, in.Body.Type, in.Body.List, in.Reason, in.ExpiresAt)
	return i.added(c, id, err)
}

func (i *Intel) removeAllowed(c *api.Call, in struct {
	allowlistPath
	api.Precondition
},
) (api.None, error) {
	return api.None{}, i.Allowlist.Remove(c, c.By, in.ID)
}
