package workbench

import (
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/auth"
	"github.com/custody/custody/internal/stix"
	"github.com/custody/custody/queries"
)

func (w *Workbench) mountObjects(a *api.API) {
	route := func(path, summary string) api.Route {
		return api.Route{Method: http.MethodGet, Path: path, Tag: "Workspace", Summary: summary, Need: api.AnyUser}
	}
	api.Handle(a, route("/objects", "List and search the workspace"), w.listObjects)
	api.Handle(a, route("/objects/{id}", "Read an object and its links"), w.readObject)
	api.Handle(a, route("/objects/{id}/versions", "List an object's versions"), w.listVersions)
}

type objectJSON struct {
	Object jsontext.Value `json:"object"`
	TLP    *string        `json:"tlp" doc:"clear, green, amber, amber+strict or red"`
}

func objectOf(o queries.Object) objectJSON {
	if o.TLP == stix.NoTLP {
		return objectJSON{Object: o.Body}
	}
	return objectJSON{Object: o.Body, TLP: new(o.TLP.String())}
}

func (w *Workbench) listObjects(c *api.Call, in struct {
	api.Paging
	Type  string `query:"type"`
	Q     string `query:"q" doc:"Whole words of the name and description, all of them"`
	Value string `query:"value" doc:"An address, domain, URL, mail address or hash; it may be defanged"`
	Filed *bool  `query:"filed"`
},
) (api.Page[objectJSON], error) {
	filter := queries.ObjectFilter{Type: strings.TrimSpace(in.Type), Words: in.Q, Value: in.Value, Filed: in.Filed}
	page, err := w.Queries.Objects(c, c.By.Tenant, filter, in.Query())
	return api.PageOf(in.Paging, page, objectOf), err
}

type objectPath struct {
	ID string `path:"id" doc:"The STIX id"`
}

type linkedObjectJSON struct {
	objectJSON
	Links []objectLinkJSON `json:"links"`
}

type objectLinkJSON struct {
	InvestigationID string    `json:"investigation_id"`
	Title           string    `json:"title"`
	Origin          string    `json:"origin"`
	LinkType        string    `json:"link_type"`
	Confidence      *int      `json:"stix_confidence"`
	FiledAt         time.Time `json:"filed_at"`
}

func (w *Workbench) readObject(c *api.Call, in objectPath) (linkedObjectJSON, error) {
	o, err := w.Queries.Object(c, c.By, in.ID)
	links := api.Map(o.Links, func(link queries.ObjectLink) objectLinkJSON { return objectLinkJSON(link) })
	return linkedObjectJSON{objectJSON: objectOf(o.Object), Links: links}, err
}

type versionJSON struct {
	Object     jsontext.Value `json:"object"`
	IngestID   string         `json:"ingest_id"`
	ReceivedAt time.Time      `json:"received_at"`
	Actor      auth.Actor     `json:"actor"`
}

func (w *Workbench) listVersions(c *api.Call, in struct {
	objectPath
	api.Paging
},
) (api.Page[versionJSON], error) {
	page, err := w.Queries.Versions(c, c.By.Tenant, in.ID, in.Query())
	return api.PageOf(in.Paging, page, func(v queries.Version) versionJSON {
		return versionJSON{Object: v.Body, IngestID: v.IngestID, ReceivedAt: v.ReceivedAt, Actor: v.Actor}
	}), err
}
