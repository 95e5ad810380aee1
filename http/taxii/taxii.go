// Package taxii is the TAXII 2.1 server: one API root, with a collection for the workspace and one for each investigation.
package taxii

import (
	"mime"
	"net/http"
	"strconv"
	"strings"

	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/queries"
)

// Prefix is where the standard puts discovery.
const Prefix = "/taxii2"

const (
	root      = "/api/"
	mediaType = "application/taxii+json;version=2.1"
	stixType  = "application/stix+json;version="
)

type taxiiErrorJSON struct {
	Title       string `json:"title"`
	Description string `json:"description"`
	HTTPStatus  string `json:"http_status"`
}

func refusal(status int, message string) any {
	return taxiiErrorJSON{Title: http.StatusText(status), Description: message, HTTPStatus: strconv.Itoa(status)}
}

// Dialect is how TAXII clients sign in, and expect to be answered.
func Dialect() api.Dialect {
	return api.Dialect{
		Invalid: http.StatusBadRequest, Unauthenticated: http.StatusUnauthorized, Body: refusal,
		Service: true, Basic: true, MediaType: mediaType, SlashOptional: true,
	}
}

// TAXII holds what the routes call.
type TAXII struct {
	Queries *queries.Queries
	Ingests *ingest.Commands
	// BodyBytes limits an envelope that is added.
	BodyBytes input.Size
}

// Mount adds the routes.
func (t *TAXII) Mount(a *api.API) {
	const collection = root + "collections/{collection}/"
	get := func(path, summary string) api.Route {
		return api.Route{Method: http.MethodGet, Path: path, Summary: summary, Need: api.AnyUser}
	}
	handle(a, get("/", "Discover the API root"), discover)
	handle(a, get(root, "Describe the API root"), t.describeRoot)
	handle(a, get(root+"collections/", "List the collections"), t.collections)
	handle(a, get(collection, "Describe a collection"), t.collection)
	handle(a, get(collection+"manifest/", "List what a collection holds, by date added"), t.manifest)
	handle(a, get(collection+"objects/", "Get a collection's objects, by date added"), t.objects)
	handle(a, get(collection+"objects/{id}/", "Get one object"), t.object)
	handle(a, get(collection+"objects/{id}/versions/", "List an object's versions"), t.versions)
	handle(a, api.Route{
		Method: http.MethodPost, Path: collection + "objects/", Need: auth.ObjectIngest, Status: http.StatusAccepted,
		Summary: "Add objects, as an ingest. A key needs the scope ingest too", Consumes: []string{mediaType},
		Unhurried: true, Load: api.Upload,
	}, t.add)
	handle(a, api.Route{
		Method: http.MethodDelete, Path: collection + "objects/{id}/", Need: api.AnyUser, Summary: "Always 403: objects cannot be deleted",
	}, t.refuseDeletion)
	handle(a, api.Route{
		Method: http.MethodGet, Path: root + "status/{id}/", Need: auth.ObjectIngest, Summary: "Read the status of an addition",
	}, t.status)
}

// handle adds a route with what all of them share.
func handle[In, Out any](a *api.API, route api.Route, handler func(*api.Call, In) (Out, error)) {
	route.Tag, route.Scope, route.PresentOnly = "TAXII", auth.ScopeTAXII, true
	api.Handle(a, route, func(c *api.Call, in In) (out Out, err error) {
		if !acceptable(c.Request.Header.Values("Accept")) {
			c.Answer(http.StatusNotAcceptable, refusal(http.StatusNotAcceptable, "Accept must allow "+mediaType))
			return out, nil
		}
		return handler(c, in)
	})
}

// acceptable turns away only a client that asks for nothing but another version of TAXII, and would misread this one.
func acceptable(accept []string) bool {
	for choice := range strings.SplitSeq(strings.Join(accept, ","), ",") {
		name, parameters, _ := mime.ParseMediaType(choice) // what cannot be read asks for nothing
		if version := parameters["version"]; !strings.HasPrefix(name, "application/vnd.oasis.") && (version == "" || version == "2.1") {
			return true
		}
	}
	return false
}

type discoveryJSON struct {
	Title    string   `json:"title"`
	Default  string   `json:"default"`
	APIRoots []string `json:"api_roots"`
}

// discover names the root by its path, which holds behind any proxy.
func discover(*api.Call, api.None) (discoveryJSON, error) {
	return discoveryJSON{Title: "Custody", Default: Prefix + root, APIRoots: []string{Prefix + root}}, nil
}

type apiRootJSON struct {
	Title            string   `json:"title"`
	Versions         []string `json:"versions"`
	MaxContentLength int64    `json:"max_content_length"`
}

func (t *TAXII) describeRoot(*api.Call, api.None) (apiRootJSON, error) {
	return apiRootJSON{Title: "Custody", Versions: []string{mediaType}, MaxContentLength: int64(t.BodyBytes)}, nil
}
