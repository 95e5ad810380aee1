// Package samples is the API through which suspicious files are submitted, and their analyses read.
package samples

import (
	"net/http"

	"github.com/custody/custody/commands/sample"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/queries"
)

// Samples holds what the routes call.
type Samples struct {
	Queries *queries.Queries
	Samples *sample.Commands
	// SampleBytes is the limit on a file, from which that on the whole form follows.
	SampleBytes input.Size
}

// Mount adds the routes.
func (s *Samples) Mount(a *api.API) {
	route := func(method, path string, need auth.Permission, summary string) api.Route {
		return api.Route{Method: method, Path: path, Need: need, Scope: auth.ScopeIntake, Tag: "Samples", Summary: summary}
	}
	const one = "/analyses/{id}"

	submit := route(http.MethodPost, "/submit", auth.SampleSubmit,
		"Submit a sample: file, and name, priority, force, submitter, password, tlp, investigation_id, investigation_tenant_id, investigation_link_type")
	submit.Status, submit.Consumes, submit.Unhurried = http.StatusAccepted, []string{"multipart/form-data"}, true
	submit.Load = api.Upload
	api.Handle(a, submit, s.submit)

	api.Handle(a, route(http.MethodGet, "/analyses", auth.SampleRead, "List analyses, newest first"), s.list)
	api.Handle(a, route(http.MethodGet, one, auth.SampleRead, "Read an analysis"), s.read)
	api.Handle(a, route(http.MethodGet, "/jobs/{id}", auth.SampleRead, "Read an analysis, under its older name"), s.read)
	api.Handle(a, route(http.MethodGet, one+"/static", auth.SampleRead, "Read what static analysis found"), s.static)
	api.Handle(a, route(http.MethodGet, one+"/similar", auth.SampleRead, "List similar analyses, best first"), s.similar)
	api.Handle(a, route(http.MethodGet, one+"/bundle", auth.SampleRead, "Read a completed analysis as STIX"), s.bundle)
	api.Handle(a, route(http.MethodPost, one+"/investigation", auth.SampleSubmit,
		"Send an analysis's results to an investigation"), s.tag)
	api.Handle(a, route(http.MethodPost, one+"/quarantine", auth.SampleSubmit, "Hold an analysis"), s.quarantine)

	reanalyse := route(http.MethodPost, one+"/reanalyse", auth.SampleSubmit, "Start a new analysis of the stored bytes")
	reanalyse.Status = http.StatusAccepted
	api.Handle(a, reanalyse, s.reanalyse)

	release := route(http.MethodDelete, one+"/quarantine", auth.SampleSubmit, "Return a held analysis to where it was")
	release.Status = http.StatusNoContent
	api.Handle(a, release, s.release)

	download := route(http.MethodGet, one+"/sample", auth.SampleSubmit,
		"Download the sample, in a zip with the password infected")
	download.PresentOnly = true // it is recorded
	download.Produces, download.Unhurried, download.Load = []string{"application/zip"}, true, api.Export
	api.Handle(a, download, s.download)
}
