package projections_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/embedded"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/blob"
	"github.com/custody/custody/internal/storage/postgres"
	"github.com/custody/custody/internal/storage/postgres/pgtest"
	"github.com/custody/custody/projections"
	"github.com/custody/custody/queries"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

// site is a real log with real read models.
type site struct {
	*testing.T
	log       *eventlog.Log
	pool      *pgxpool.Pool
	blobs     *blob.Store
	projector *projections.Projector
	queries   *queries.Queries
	stopped   chan error
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openLog(t *testing.T) *eventlog.Log {
	server := must(embedded.Start(t.Context(), pgtest.URL(t), slog.New(slog.DiscardHandler)))
	log := must(eventlog.Open(server.URL(), slog.New(slog.DiscardHandler)))
	t.Cleanup(func() { log.Close(); server.Close() })
	return log
}

func newSite(t *testing.T) *site {
	s := &site{T: t, log: openLog(t), blobs: must(blob.Open(t.TempDir()))}
	s.pool = must(postgres.Connect(t.Context(), pgtest.URL(t), projections.SessionSettings(), 6))
	t.Cleanup(s.pool.Close)
	return s.process()
}

// process starts another projector on the same log and tables.
func (s *site) process() *site {
	p := *s
	p.projector, p.stopped = projections.New(s.pool, s.log.Reader(), s.blobs, slog.New(slog.DiscardHandler)), make(chan error, 1)
	p.queries = queries.New(s.pool, s.log.Reader(), s.blobs, p.projector, nil)
	if err := p.projector.Prepare(s.Context()); err != nil {
		s.Fatal(err)
	}
	go func() { p.stopped <- p.projector.Run(s.Context()) }()
	return &p
}

func (s *site) append(tenant string, batch ...events.Event) {
	store := commands.NewStore(s.log, s.log.Reader())
	must(store.Append(s.Context(), auth.System(tenant), events.JobStream(uuid.NewString()), eventlog.NoStream, batch...))
}

func (s *site) ingest(tenant string, objects ...string) {
	request := events.IngestRequested{IngestID: uuid.NewString(), JobID: uuid.NewString()}
	batch := []events.Event{request}
	for i, object := range objects {
		batch = append(batch, events.IngestDecided{IngestID: request.IngestID, Index: i, Outcome: events.Unfiled, Object: jsontext.Value(object)})
	}
	s.append(tenant, batch...)
}

func (s *site) total(tenant string) (int, error) {
	page, err := s.queries.Objects(s.Context(), tenant, queries.ObjectFilter{}, queries.Paging{Page: 1, Size: 1})
	return page.Total, err
}

func note(n int) string { return fmt.Sprintf(`{"type":"note","id":"note--%d"}`, n) }

func TestTwoProjectorsAndARebuildApplyEachEventOnce(t *testing.T) {
	one := newSite(t)
	two := one.process()
	rebuilt := make(chan error)
	go func() {
		var err error
		for range 3 {
			_, failed := two.projector.Rebuild(t.Context(), false, func(int64) {})
			err = errors.Join(err, failed)
		}
		rebuilt <- err
	}()
	for n := range 60 {
		one.ingest("acme", note(n))
		if total, err := []*site{one, two}[n%2].total("acme"); err != nil || total != n+1 {
			t.Errorf("after %d objects: %d, %v", n+1, total, err)
		}
	}
	if err := <-rebuilt; err != nil {
		t.Fatal(err)
	}
	if status := must(one.queries.Status(t.Context())); status.Sequence != 120 || status.ParkedTotal != 0 {
		t.Errorf("status = %+v", status)
	}
}

func TestAReadWaitsOutARewind(t *testing.T) {
	s := newSite(t)
	s.ingest("acme", note(1))
	must(s.total("acme"))
	// Read models that an empty log made are as far back as a crash could leave them.
	must(projections.New(s.pool, openLog(t).Reader(), s.blobs, nil).Rebuild(t.Context(), false, func(int64) {}))
	if total, err := s.total("acme"); err != nil || total != 1 {
		t.Errorf("total = %d, %v", total, err)
	}
}

func TestAnEventThatCannotBeAppliedIsParkedAlone(t *testing.T) {
	s := newSite(t)
	s.ingest("acme", note(1), `{"id":"no type"}`, note(2))
	s.ingest("globex", `{"object_marking_refs":[]}`)
	if total, err := s.total("acme"); err != nil || total != 2 {
		t.Errorf("beside the parked event: %d, %v", total, err)
	}
	if _, err := s.total("globex"); fault.KindOf(err) != fault.KindUnavailable {
		t.Errorf("a tenant that misses a marked object is answered: %v", err)
	}
	if status := must(s.queries.Status(t.Context())); status.ParkedTotal != 2 || status.Parked[0].Sequence != 3 || status.Sequence != 6 {
		t.Errorf("status = %+v", status)
	}
}

func TestARebuildThatWouldLoseEventsChangesNothing(t *testing.T) {
	s := newSite(t)
	request := events.IngestRequested{IngestID: uuid.NewString(), JobID: uuid.NewString()}
	hash := must(s.blobs.Put(t.Context(), []byte(note(1))))
	s.append("acme", request, events.IngestDecided{IngestID: request.IngestID, Outcome: events.Unfiled, ObjectBlob: hash})
	must(s.total("acme"))

	_, err := projections.New(s.pool, s.log.Reader(), must(blob.Open(t.TempDir())), nil).Rebuild(t.Context(), false, func(int64) {})
	if err == nil || !strings.Contains(err.Error(), "blob") {
		t.Errorf("error = %v", err)
	}
	if total, err := s.total("acme"); err != nil || total != 1 {
		t.Errorf("total = %d, %v", total, err)
	}
}

type fromTheFuture struct{ events.KeyRevoked }

func (fromTheFuture) Type() string { return "key.revoked.v9" }

func TestAnUnknownTypeStopsTheProjector(t *testing.T) {
	s := newSite(t)
	s.append("acme", fromTheFuture{})
	select {
	case err := <-s.stopped:
		if err == nil || !strings.Contains(err.Error(), "key.revoked.v9") {
			t.Errorf("stopped with %v", err)
		}
	case <-time.After(20 * time.Second):
		t.Error("the projector went on")
	}
}

func TestAnotherLogIsNoticed(t *testing.T) {
	s := newSite(t)
	s.ingest("acme", note(1))
	must(s.total("acme"))
	other := &site{T: t, log: openLog(t)}
	other.ingest("acme", note(1))
	err := projections.New(s.pool, other.log.Reader(), s.blobs, nil).Prepare(context.Background())
	if err == nil || !strings.Contains(err.Error(), "another event log") {
		t.Errorf("error = %v", err)
	}
}

// The same arrivals must give the same object whether they share a batch or not.
func TestWhichVersionIsCurrent(t *testing.T) {
	version := func(name, more string) string {
		return `{"type":"note","id":"note--1","name":"` + name + `"` + more + `}`
	}
	const early, late = `,"modified":"2026-01-01T00:00:00.0000000001Z"`, `,"modified":"2026-01-01T01:00:00.0000000002+01:00"`
	const red = `,"labels":["tlp:red"]`
	s := newSite(t)
	for name, c := range map[string]struct {
		arrivals          []string
		current, versions int
		tlp               stix.TLP
	}{
		"newest modified":       {[]string{version("a", late), version("b", early+red)}, 0, 2, stix.NoTLP},
		"a newer may unmark":    {[]string{version("a", early+red), version("b", late)}, 1, 2, stix.NoTLP},
		"a tie, and back again": {[]string{version("a", late), version("b", late), version("a", late)}, 0, 2, stix.NoTLP},
		"without modified":      {[]string{version("a", red), version("b", "")}, 1, 2, stix.Red},
		"none, then an older": {
			[]string{version("a", late+red), version("b", ""), version("c", early)}, 1, 3, stix.Red,
		},
		"an older red, then none": {
			[]string{version("a", late), version("b", early+red), version("c", "")}, 2, 3, stix.Red,
		},
	} {
		s.ingest(name+" together", c.arrivals...)
		for _, object := range c.arrivals {
			s.ingest(name+" apart", object)
			must(s.total(name))
		}
		for _, tenant := range []string{name + " together", name + " apart"} {
			reader := auth.System(tenant)
			reader.ID, reader.Role = uuid.NewString(), auth.Admin
			got := must(s.queries.Object(t.Context(), reader, "note--1"))
			versions := must(s.queries.Versions(t.Context(), tenant, "note--1", queries.Paging{Page: 1, Size: 10}))
			if string(got.Body) != c.arrivals[c.current] || got.TLP != c.tlp || versions.Total != c.versions {
				t.Errorf("%s: %s at %v, of %d versions", tenant, got.Body, got.TLP, versions.Total)
			}
		}
	}
}

func TestAnUpgradeRebuildsOnlyThePartsThatHaveChanged(t *testing.T) {
	s := newSite(t)
	s.ingest("acme", note(1))
	s.ingest("acme", `{"type":"note","id":"note--1","name":"revised"}`, note(2))
	must(s.total("acme"))
	tables := func() (object, job uint32) {
		err := s.pool.QueryRow(t.Context(), `SELECT 'object'::text::regclass::oid, 'job'::text::regclass::oid`).Scan(&object, &job)
		if err != nil {
			t.Fatal(err)
		}
		return object, job
	}
	upgradeAfter := func(sql string) (objectKept, jobKept bool) {
		object, job := tables()
		must(s.pool.Exec(t.Context(), `SET LOCAL custody.moment = 0; `+sql))
		if err := s.projector.Prepare(t.Context()); err != nil {
			t.Fatal(err)
		}
		newObject, newJob := tables()
		return newObject == object, newJob == job
	}
	const older = `UPDATE checkpoint SET version = 'older'; UPDATE part SET version = 'older' WHERE name = 'job';`
	if object, job := upgradeAfter(`SELECT`); !object || !job {
		t.Errorf("with nothing changed: objects kept %v, jobs kept %v", object, job)
	}
	if object, job := upgradeAfter(older + `TRUNCATE job`); !object || job {
		t.Errorf("with the jobs changed: objects kept %v, jobs kept %v", object, job)
	}

	// The kept tables still have their past, and go on keeping it.
	s.ingest("acme", `{"type":"note","id":"note--1","name":"revised again"}`)
	status := must(s.queries.Status(t.Context()))
	if status.ParkedTotal != 0 || len(status.Jobs) != 1 || status.Jobs[0].Count != 3 {
		t.Errorf("status = %+v", status)
	}
	for sequence, want := range map[int64]string{2: note(1), 5: `"revised"`, 7: `"revised again"`} {
		then := queries.AsOf(t.Context(), must(s.queries.MomentOf(t.Context(), sequence)))
		if got := must(s.queries.Object(then, auth.System("acme"), "note--1")); !strings.Contains(string(got.Body), want) {
			t.Errorf("at %d: %s", sequence, got.Body)
		}
	}
	if object, job := upgradeAfter(older + `INSERT INTO parked VALUES (1, '', '', '', false)`); object || job {
		t.Errorf("with an event parked: objects kept %v, jobs kept %v", object, job)
	}
}

func TestATenantIsBlockedInThePastFromItsParkedEventOn(t *testing.T) {
	s := newSite(t)
	s.ingest("acme", note(1))
	s.ingest("acme", `{"object_marking_refs":[]}`)
	for sequence, blocked := range map[int64]bool{2: false, 4: true} {
		then := queries.AsOf(t.Context(), must(s.queries.MomentOf(t.Context(), sequence)))
		_, err := s.queries.Objects(then, "acme", queries.ObjectFilter{}, queries.Paging{Page: 1, Size: 1})
		if (err != nil) != blocked || (blocked && fault.KindOf(err) != fault.KindUnavailable) {
			t.Errorf("at %d: %v", sequence, err)
		}
	}
}

func TestAReadNamesTheFullDiskThatHoldsTheProjectorUp(t *testing.T) {
	s := newSite(t)
	must(s.pool.Exec(t.Context(), `
		CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
		CREATE TRIGGER refuse BEFORE UPDATE ON checkpoint EXECUTE FUNCTION refuse()`))
	s.ingest("acme", note(1))
	var err error
	for tries := 0; tries < 100 && !strings.HasSuffix(fault.Message(err), "the disk of Postgres is full"); tries++ {
		probe, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		_, err = s.queries.Status(probe)
		cancel()
	}
	if fault.KindOf(err) != fault.KindUnavailable || !strings.Contains(fault.Message(err), "disk") {
		t.Errorf("on a full disk: %v", err)
	}
	must(s.pool.Exec(t.Context(), `DROP TRIGGER refuse ON checkpoint`))
	if total, err := s.total("acme"); total != 1 || err != nil {
		t.Errorf("with room again: %d objects, %v", total, err)
	}
}
