package workbench

import (
	"net/http"
	"strings"
	"time"

	"github.com/custody/custody/commands/polling"
	"github.com/custody/custody/commands/source"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/etag"
	"github.com/custody/custody/queries"
)

// Sources holds what the routes of sources call.
type Sources struct {
	Queries  *queries.Queries
	Commands *source.Commands
	Polls    *polling.Polls
}

// Mount adds the routes.
func (s *Sources) Mount(a *api.API) {
	route := func(method, path string, status int, summary string) api.Route {
		need := auth.IntelManage
		if method == http.MethodGet {
			need = api.AnyUser
		}
		return api.Route{Method: method, Path: "/sources" + path, Status: status, Need: need, Tag: "Sources", Summary: summary}
	}
	api.Handle(a, route(http.MethodGet, "", http.StatusOK, "List the sources, with their health and worth"), s.list)
	api.Handle(a, route(http.MethodPost, "", http.StatusCreated, "Add a source"), s.create)
	api.Handle(a, route(http.MethodGet, "/{id}", http.StatusOK, "Read a source"), s.read)
	api.Handle(a, route(http.MethodPatch, "/{id}", http.StatusOK, "Change, disable or enable a source"), s.update)
	api.Handle(a, route(http.MethodDelete, "/{id}", http.StatusNoContent, "Stop a source for good, and keep its objects"), s.remove)
	api.Handle(a, route(http.MethodPost, "/{id}/poll", http.StatusAccepted, "Poll a source now"), s.poll)
	api.Handle(a, route(http.MethodGet, "/{id}/ingests", http.StatusOK, "List what a source has brought"), s.listIngests)

	// It records nothing, but it calls out, which a replay must not.
	preview := route(http.MethodPost, "/preview", http.StatusOK, "Show what a source would bring, without adding it")
	preview.IgnoresKey, preview.Unhurried, preview.Load = true, true, api.Upload
	api.Handle(a, preview, s.preview)
}

type sourcePath struct {
	ID string `path:"id" format:"uuid"`
}

// SourceHealthJSON is how a source's polls have gone.
type SourceHealthJSON struct {
	ID            string     `json:"id" format:"uuid"`
	Name          string     `json:"name"`
	Kind          string     `json:"kind"`
	Enabled       bool       `json:"enabled"`
	Retracted     bool       `json:"retracted"`
	LastPollAt    *time.Time `json:"last_poll_at"`
	LastSuccessAt *time.Time `json:"last_success_at"`
	LastError     *string    `json:"last_error" doc:"Null unless the last poll failed."`
	Failures      int        `json:"failures" doc:"The polls that have failed since the last success."`
	NextPollAt    *time.Time `json:"next_poll_at"`
}

func sourceHealthOf(h queries.SourceHealth) SourceHealthJSON {
	return SourceHealthJSON{
		ID: h.ID, Name: h.Name, Kind: h.Kind, Enabled: h.Enabled, Retracted: h.Retracted,
		LastPollAt: inUTC(h.LastPollAt), LastSuccessAt: inUTC(h.LastSuccessAt), LastError: h.LastError, Failures: h.Failures,
		NextPollAt: inUTC(h.NextPollAt),
	}
}

type sourceJSON struct {
	SourceHealthJSON
	URL             *string   `json:"url" doc:"Without its query, unless the caller has intel.manage."`
	HasCredential   bool      `json:"has_credential"`
	IntervalMinutes *int      `json:"interval_minutes"`
	TLP             *string   `json:"tlp"`
	Reliability     *string   `json:"reliability"`
	ExpireAfterDays *int      `json:"expire_after_days"`
	Column          *string   `json:"column"`
	Objects         int       `json:"objects" doc:"Those that it carries now."`
	LiveValues      int       `json:"live_values"`
	OnlyHere        int       `json:"only_here" doc:"The live values that nothing else makes live."`
	Alerts          int       `json:"alerts" doc:"Those, open or closed, of the values that it carries or was the last to withdraw."`
	CreatedAt       time.Time `json:"created_at"`
	ETag            string    `json:"etag"`
}

func sourceOf(by auth.Principal, s queries.Source) sourceJSON {
	// Some feeds take their key in the query.
	if s.URL != nil && !by.Can(auth.IntelManage) {
		address, _, _ := strings.Cut(*s.URL, "?")
		s.URL = &address
	}
	return sourceJSON{
		SourceHealthJSON: sourceHealthOf(s.SourceHealth),
		URL:              s.URL, HasCredential: s.HasCredential, IntervalMinutes: s.IntervalMinutes, TLP: s.TLP,
		Reliability: s.Reliability, ExpireAfterDays: s.ExpireAfterDays, Column: s.Column,
		Objects: s.Worth.Objects, LiveValues: s.Worth.LiveValues, OnlyHere: s.Worth.OnlyHere, Alerts: s.Alerts,
		CreatedAt: s.CreatedAt.UTC(), ETag: etag.Of(s.Revision),
	}
}

func (s *Sources) list(c *api.Call, in struct{ api.Paging }) (api.Page[sourceJSON], error) {
	page, err := s.Queries.Sources(c, c.By.Tenant, in.Query())
	return api.PageOf(in.Paging, page, func(s queries.Source) sourceJSON { return sourceOf(c.By, s) }), err
}

func (s *Sources) read(c *api.Call, in sourcePath) (sourceJSON, error) {
	found, err := s.Queries.Source(c, c.By.Tenant, in.ID)
	c.SetETag(etag.Of(found.Revision))
	return sourceOf(c.By, found), err
}

func (s *Sources) create(c *api.Call, in struct{ Body newSourceJSON }) (sourceJSON, error) {
	id, err := s.Commands.Create(c, c.By, in.Body.Kind, in.Body.edit())
	if err != nil {
		return sourceJSON{}, err
	}
	return s.read(c, sourcePath{id})
}

func (s *Sources) update(c *api.Call, in struct {
	sourcePath
	api.Precondition
	Body sourceEditJSON
},
) (sourceJSON, error) {
	if err := s.Commands.Update(c, c.By, in.ID, in.Body.Kind, in.Body.edit()); err != nil {
		return sourceJSON{}, err
	}
	return s.read(c, in.sourcePath)
}

func (s *Sources) remove(c *api.Call, in struct {
	sourcePath
	api.Precondition
},
) (api.None, error) {
	return api.None{}, s.Commands.Delete(c, c.By, in.ID)
}

type pollJSON struct {
	Force bool `json:"force,omitempty" doc:"Take an edition even if it is empty, or lacks over half of the last."`
}

func (s *Sources) poll(c *api.Call, in struct {
	sourcePath
	Body pollJSON
},
) (startedJSON, error) {
	id, err := s.Polls.Request(c, c.By, in.ID, in.Body.Force)
	return startedJSON{JobID: id}, err
}

type sourceIngestJSON struct {
	IngestID  string    `json:"ingest_id" format:"uuid"`
	JobID     string    `json:"job_id" format:"uuid"`
	CreatedAt time.Time `json:"created_at"`
	Status    string    `json:"status" doc:"running, completed, failed or cancelled"`
	Error     *string   `json:"error"`
	Edition   bool      `json:"edition"`
	Retracted bool      `json:"retracted"`
	Received  int       `json:"received" doc:"The entries that were decided. An edition decides only those that changed."`
	Rejected  int       `json:"rejected"`
	Added     *int      `json:"added" doc:"This and the next three are null for a body that was not compared: a plain push."`
	Changed   *int      `json:"changed"`
	Unchanged *int      `json:"unchanged"`
	Withdrawn *int      `json:"withdrawn"`
}

func sourceIngestOf(i queries.SourceIngest) sourceIngestJSON {
	return sourceIngestJSON{
		IngestID: i.ID, JobID: i.JobID, CreatedAt: i.Time.UTC(), Status: i.Status, Error: i.Error,
		Edition: i.Edition, Retracted: i.Retracted, Received: i.Filed + i.Unfiled + i.Rejected, Rejected: i.Rejected,
		Added: i.Added, Changed: i.Changed, Unchanged: i.Unchanged, Withdrawn: i.Withdrawn,
	}
}

func (s *Sources) listIngests(c *api.Call, in struct {
	sourcePath
	api.Paging
},
) (api.Page[sourceIngestJSON], error) {
	page, err := s.Queries.SourceIngests(c, c.By.Tenant, in.ID, in.Query())
	return api.PageOf(in.Paging, page, sourceIngestOf), err
}
