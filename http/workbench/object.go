package workbench

import (
	"net/http"
	"time"

	"github.com/custody/custody/internal/platform/etag"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/queries"
)

func (w *Workbench) mountObjects(a *api.API) {
	route := func(path, summary string) api.Route {
		return api.Route{Method: http.MethodGet, Path: path, Tag: "Workspace", Summary: summary, Need: api.AnyUser}
	}
	api.Handle(a, route("/objects", "List and search the workspace"), w.listObjects)
	api.Handle(a, route("/objects/{id}", "Read an object and its links"), w.readObject)
	api.Handle(a, route("/objects/{id}/versions", "List an object's versions"), w.listVersions)
	api.Handle(a, route("/objects/{id}/neighbours", "List what relationships and references join to an object"), w.listNeighbours)
	api.Handle(a, route("/objects/{id}/coverage", "List the techniques that an actor uses, with what covers each"), w.readCoverage)
}

// ObjectJSON is exported because the OpenAPI generator skips an embedded type that is not.
type ObjectJSON struct {
	Object    api.Lazy         `json:"object"`
	TLP       *string          `json:"tlp" doc:"clear, green, amber, amber+strict or red"`
	Tags      []string         `json:"tags" doc:"The team's own"`
	Retracted bool             `json:"retracted" doc:"Every ingest that brought it is retracted"`
	Withdrawn bool             `json:"withdrawn" doc:"Every list that had it has dropped it"`
	Sources   []sourceNameJSON `json:"sources" doc:"Those that carry it; if it is withdrawn, the last that did"`
	ExpiresAt *time.Time       `json:"expires_at" doc:"When the last of its sources lets it expire; null if anything carries it for good"`
	Expired   bool             `json:"expired" doc:"That time has passed. An indicator's own valid_until is not meant"`
}

type sourceNameJSON struct {
	ID   string `json:"id" format:"uuid"`
	Name string `json:"name"`
}

func (w *Workbench) body(c *api.Call, body queries.Body) api.Lazy {
	return func() ([]byte, error) { return w.Queries.Whole(c, body) }
}

func (w *Workbench) objectOf(c *api.Call, o queries.Object) ObjectJSON {
	return ObjectJSON{
		Object: w.body(c, o.Body), TLP: api.OrNull(o.TLP.String()), Tags: o.Tags, Retracted: o.Retracted, Withdrawn: o.Withdrawn,
		Sources:   api.Map(o.Sources, func(s queries.SourceName) sourceNameJSON { return sourceNameJSON(s) }),
		ExpiresAt: o.ExpiresAt, Expired: o.ExpiresAt != nil && !o.ExpiresAt.After(queries.Now(c)),
	}
}

func (w *Workbench) listObjects(c *api.Call, in struct {
	api.Paging
	Type     string `query:"type"`
	Q        string `query:"q" doc:"Whole words of the name, aliases, catalogue ids, labels, tags and description, all of them"`
	Value    string `query:"value" doc:"An address, domain, URL, mail address, hash or file name; it may be defanged"`
	Filed    *bool  `query:"filed"`
	Live     *bool  `query:"live" doc:"Whether it is an indicator with a live value"`
	Tag      string `query:"tag"`
	SourceID string `query:"source_id" format:"uuid" doc:"A source that carries it, or was the last to"`
},
) (api.Page[ObjectJSON], error) {
	filter := queries.ObjectFilter{
		Type: stixType(in.Type), Words: in.Q, Value: in.Value, Filed: in.Filed, Live: in.Live, Tag: in.Tag, SourceID: in.SourceID,
	}
	page, err := w.Queries.Objects(c, c.By.Tenant, filter, in.Query())
	return api.PageOf(in.Paging, page, func(o queries.Object) ObjectJSON { return w.objectOf(c, o) }), err
}

type objectPath struct {
	ID string `path:"id" doc:"The STIX id"`
}

type linkedObjectJSON struct {
	ObjectJSON
	Links    []objectLinkJSON `json:"links"`
	TagsETag string           `json:"tags_etag" doc:"The If-Match for replacing its tags"`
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
	id, err := w.Queries.ObjectID(c, c.By.Tenant, in.ID)
	if err != nil {
		return linkedObjectJSON{}, err
	}
	o, err := w.Queries.Object(c, c.By, id)
	links := api.Map(o.Links, func(link queries.ObjectLink) objectLinkJSON { return objectLinkJSON(link) })
	return linkedObjectJSON{ObjectJSON: w.objectOf(c, o.Object), Links: links, TagsETag: etag.Digest(o.Tags...)}, err
}

type versionJSON struct {
	Object     api.Lazy   `json:"object"`
	IngestID   string     `json:"ingest_id"`
	ReceivedAt time.Time  `json:"received_at"`
	Actor      auth.Actor `json:"actor"`
	Retracted  bool       `json:"retracted" doc:"Every ingest that brought it is retracted"`
}

func (w *Workbench) listVersions(c *api.Call, in struct {
	objectPath
	api.Paging
},
) (api.Page[versionJSON], error) {
	id, err := w.Queries.ObjectID(c, c.By.Tenant, in.ID)
	if err != nil {
		return api.Page[versionJSON]{}, err
	}
	page, err := w.Queries.Versions(c, c.By.Tenant, id, in.Query())
	return api.PageOf(in.Paging, page, func(v queries.Version) versionJSON {
		return versionJSON{Object: w.body(c, v.Body), IngestID: v.IngestID, ReceivedAt: v.ReceivedAt, Actor: v.Actor, Retracted: v.Retracted}
	}), err
}

type adjacentJSON struct {
	ObjectJSON
	Relation  string `json:"relation" doc:"The relationship's type, or the reference's property"`
	Direction string `json:"direction" enum:"out,in" doc:"out where the object that was asked about is the source"`
}

func (w *Workbench) listNeighbours(c *api.Call, in struct {
	objectPath
	api.Paging
	Type string `query:"type"`
},
) (api.Page[adjacentJSON], error) {
	id, err := w.Queries.ObjectID(c, c.By.Tenant, in.ID)
	if err != nil {
		return api.Page[adjacentJSON]{}, err
	}
	page, err := w.Queries.ObjectNeighbours(c, c.By.Tenant, id, stixType(in.Type), in.Query())
	return api.PageOf(in.Paging, page, func(n queries.Neighbour) adjacentJSON {
		return adjacentJSON{w.objectOf(c, n.Object), n.Relation, n.Direction}
	}), err
}
