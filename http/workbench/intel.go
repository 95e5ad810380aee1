package workbench

import (
	"net/http"

	"github.com/custody/custody/internal/platform/etag"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/commands/allowlist"
	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/commands/tag"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/queries"
)

// Intel holds what the routes call that look values up, and that add a team's own word to its workspace.
type Intel struct {
	Queries   *queries.Queries
	Ingests   *ingest.Commands
	Tags      *tag.Commands
	Allowlist *allowlist.Commands
}

// Mount adds the routes.
func (i *Intel) Mount(a *api.API) {
	i.mountLookup(a)
	i.mountAllowlist(a)
	i.mountBlocklist(a)
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: "/objects", Need: auth.ObjectIngest, Status: http.StatusCreated,
		Tag: "Workspace", Summary: "Write one STIX object by hand; the server adds its id and its times",
	}, i.writeObject)
	api.Handle(a, api.Route{
		Method: http.MethodPut, Path: "/objects/{id}/tags", Need: auth.ObjectIngest,
		Tag: "Workspace", Summary: "Replace an object's tags",
	}, i.setTags)
}

func (i *Intel) writeObject(c *api.Call, in struct {
	InvestigationID string `query:"investigation_id" format:"uuid" doc:"Files the object there"`
	Body            jsontext.Value
},
) (out linkedObjectJSON, _ error) {
	id, accepted, err := i.Ingests.Write(c, c.By, in.InvestigationID, in.Body, i.Queries)
	if err != nil {
		return out, err
	}
	const unfinished = "the object %s is accepted, but its ingest %s has not completed"
	switch completed, err := i.Queries.AwaitIngest(c, c.By.Tenant, accepted.IngestID); {
	case err != nil:
		return out, fault.Unavailable(err, unfinished+": %s", id, accepted.IngestID, c.WhyNotAwaited(err))
	case !completed:
		return out, fault.Unavailable(nil, unfinished, id, accepted.IngestID)
	}
	return (&Workbench{Queries: i.Queries}).readObject(c, objectPath{id})
}

type tagsJSON struct {
	Tags []string `json:"tags" maxItems:"50" byHandler:"maxItems"`
}

func (i *Intel) setTags(c *api.Call, in struct {
	objectPath
	api.Precondition
	Body tagsJSON
},
) (out tagsJSON, _ error) {
	id, err := i.Queries.ObjectID(c, c.By.Tenant, in.ID)
	if err == nil {
		out.Tags, err = i.Tags.Set(c, c.By, id, in.Body.Tags)
	}
	c.SetETag(etag.Digest(out.Tags...))
	return out, err
}
