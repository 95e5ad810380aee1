package features

import (
	"net/http"
	"slices"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/testkit/harness"
)

type clusterSteps struct {
	*world
	// processes are numbered from 1, which is the scenario's server.
	processes []*harness.Server
}

func (w *world) StepsCluster(sc scenarioContext) {
	s := &clusterSteps{world: w}
	sc.Step(`^another process joins(?: with `+quoted+`)?$`, s.add)
	sc.Step(`^`+quoted+` turns to process (\d+)$`, func(name string, n int) { w.as(name).Client = w.as(name).At(s.process(n)) })
	sc.Step(`^each of (\d+) notes that `+quoted+` adds in one process is there at once in the next$`, s.writeHereReadThere)
	sc.Step(`^process (\d+) is killed$`, func(n int) { s.process(n).Kill() })
	sc.Step(`^process (\d+) freezes$`, s.freeze)
	sc.Step(`^process (\d+) freezes while it holds the lock of the (log|checkpoint)$`, s.freezeHolding)
	sc.Step(`^process (\d+) wakes$`, func(n int) { w.must(s.process(n).Signal(syscall.SIGCONT)) })
	sc.Step(`^within (\d+) seconds `+quoted+` adds a note and reads it$`, func(seconds int, by string) {
		began, note := time.Now(), unique("note")
		w.call(w.as(by), http.MethodPost, w.investigation.path()+"/notes", object{"content": note}, http.StatusCreated)
		read := column(w.get(w.as(by), w.investigation.path()).at("notes").list(), "content")
		w.require(slices.Contains(read, note) && time.Since(began).Seconds() < float64(seconds), "read %q after %s", read, time.Since(began))
	})
	sc.Step(`^process (\d+) wakes, and finds that it has lost the job$`, func(n int) {
		w.must(s.process(n).Signal(syscall.SIGCONT))
		w.eventually("the process to give the job up", func() bool { return len(s.process(n).Log.Find("job_id", w.job)) > 0 })
	})
	sc.Step(`^two workers held the job in turn, and it ended once$`, func() {
		log := w.events(w.as("admin"), "subject", w.job)
		workers := column(where(log, "type", "job.claimed.v1"), "data.worker")
		w.require(len(workers) >= 2 && workers[0] != workers[len(workers)-1], "the job was claimed by %s", workers)
		w.expectList("ends", column(where(log, "type", "job.ended.v1"), "data.status"), []string{"success"})
	})
}

func (s *clusterSteps) process(n int) *harness.Server { return s.processes[n-1] }

func (s *clusterSteps) add(settings string) {
	if s.processes == nil {
		s.processes = []*harness.Server{s.server}
	}
	next := configure(&harness.Server{Binary: s.server.Binary, Data: s.server.Data, PostgresURL: s.server.PostgresURL}, settings)
	s.must(next.Start(s.ctx))
	s.later(func() error { return retire(next) })
	s.processes = append(s.processes, next)
}

func (s *clusterSteps) freeze(n int) {
	s.must(s.process(n).Signal(syscall.SIGSTOP))
	s.later(func() error { _ = s.process(n).Signal(syscall.SIGCONT); return nil }) // it fails only if the process has ended
}

// freezeHolding takes a lock, freezes the process once it is in the queue for it, and gives the lock up.
func (s *clusterSteps) freezeHolding(n int, lock string) {
	conn, err := pgx.Connect(s.ctx, s.server.PostgresURL)
	s.must(err)
	defer conn.Close(s.ctx)
	// Only the process that is asked to write wants the log's lock, but every projector wants the checkpoint's.
	take, waiters := `SELECT pg_advisory_xact_lock(x'637573742e6c6f67'::bigint)`, 1
	if lock == "checkpoint" {
		take, waiters = `SELECT FROM custody_read.checkpoint FOR UPDATE`, len(s.processes)
	}
	_, err = conn.Exec(s.ctx, "BEGIN; "+take)
	s.must(err)
	writer := s.as("admin").At(s.process(n))
	path := s.investigation.path() + "/notes"
	go func() { _, _ = writer.Do(s.ctx, http.MethodPost, path, object{"content": "Cut short."}) }() // it may or may not be taken
	s.eventually("the queue for the lock", func() bool {
		var waiting int
		s.must(conn.QueryRow(s.ctx, `SELECT count(*) FROM pg_locks WHERE NOT granted AND pid IN
			(SELECT pid FROM pg_locks WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database()))`).Scan(&waiting))
		return waiting >= waiters
	})
	s.freeze(n)
}

func (s *clusterSteps) writeHereReadThere(count int, name string) {
	at := func(i int) *caller { return &caller{Client: s.as(name).At(s.processes[i%len(s.processes)])} }
	path := s.investigation.path()
	for i := range count {
		s.call(at(i), http.MethodPost, path+"/notes", object{"content": unique("note")}, http.StatusCreated)
		notes := s.get(at(i+1), path).at("notes").list()
		s.require(len(notes) == i+1, "%d of %d notes are there", len(notes), i+1)
	}
}
