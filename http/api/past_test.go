package api_test

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/embedded"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/storage/postgres"
	"github.com/custody/custody/internal/storage/postgres/pgtest"
	"github.com/custody/custody/projections"
	"github.com/custody/custody/queries"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

const auditor = "Authorization: Bearer auditor"

func TestAsOfIsOnlyForAuditorsAndForReadsThatHaveAPast(t *testing.T) {
	s := newSite(t, roomy())
	api.Handle(s.API, api.Route{Method: http.MethodGet, Path: "/a", Need: api.AnyUser}, succeed)
	s.send("GET /a?as_of=1", nil, "Authorization: Bearer analyst").is(403, "as_of needs the permission audit.read")
	for _, moment := range []string{"", "-1", "teatime"} {
		s.send("GET /a?as_of="+moment, nil, auditor).is(422, "as_of must be a sequence")
	}
	for _, route := range []api.Route{
		{Method: http.MethodPost, Path: "/write", Need: api.AnyUser},
		{Method: http.MethodGet, Path: "/open", Open: true},
		{Method: http.MethodGet, Path: "/present", Need: api.AnyUser, PresentOnly: true},
		{Method: http.MethodGet, Path: "/stream", Need: api.AnyUser, Produces: []string{"text/event-stream"}},
	} {
		api.Handle(s.API, route, succeed)
		s.send(route.Method+" "+route.Path+"?as_of=1", nil, auditor).is(422, "answers only for the present")
	}
}

func TestAsOfTurnsTheHandlerToTheEndOfAnAppend(t *testing.T) {
	s := newSite(t, roomy())
	store := s.openHistory()
	api.Handle(s.API, api.Route{Method: http.MethodGet, Path: "/now", Need: api.AnyUser}, func(c *api.Call, _ api.None) (string, error) {
		return queries.Now(c).UTC().Format(time.RFC3339Nano), nil
	})
	record := func(batch ...events.Event) (at string) {
		appended, err := store.Append(t.Context(), auth.System("acme"), events.IngestStream("a"), eventlog.AnyRevision, batch...)
		s.must(err)
		return appended.Events[0].Time.Format(time.RFC3339Nano)
	}
	event := events.IngestRepeated{IngestID: "00000000-0000-4000-8000-000000000001"}
	first := record(event)
	second := record(event, event)

	const header = "X-As-Of-Sequence"
	s.send("GET /now", nil, auditor).is(200, "Z").has(header, "")
	s.send("GET /now?as_of=1", nil, auditor).is(200, first).has(header, "1")
	s.send("GET /now?as_of=2", nil, auditor).is(200, first).has(header, "1")
	s.send("GET /now?as_of=3", nil, auditor).is(200, second).has(header, "3")
	s.send("GET /now?as_of="+first, nil, auditor).is(200, first).has(header, "1")
	s.send("GET /now?as_of=2001-02-03", nil, auditor).is(200, "2001-02-03").has(header, "0")
	s.send("GET /now?as_of=4", nil, auditor).is(422, "the history ends at the sequence 3")
}

// openHistory gives the site an empty log, and read models that follow it.
func (s site) openHistory() *commands.Store {
	ctx, url, logger := s.t.Context(), pgtest.URL(s.t), slog.New(slog.DiscardHandler)
	server, err := embedded.Start(ctx, url, logger)
	s.must(err)
	s.t.Cleanup(func() { s.must(server.Close()) })
	log, err := eventlog.Open(server.URL(), logger)
	s.must(err)
	s.t.Cleanup(func() { s.must(log.Close()) })
	pool, err := postgres.Connect(ctx, url, projections.SessionSettings(), 6)
	s.must(err)
	s.t.Cleanup(pool.Close)

	projector := projections.New(pool, log.Reader(), nil, logger)
	s.must(projector.Prepare(ctx))
	running, stop := context.WithCancel(ctx)
	ended := make(chan error)
	go func() { ended <- projector.Run(running) }()
	s.t.Cleanup(func() { stop(); s.must(<-ended) })
	s.Queries = queries.New(pool, log.Reader(), nil, projector, nil)
	return commands.NewStore(log, log.Reader())
}

func (s site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
