package features

import (
	"net/http"
	"syscall"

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
	sc.Step(`^process (\d+) freezes$`, func(n int) {
		w.must(s.process(n).Signal(syscall.SIGSTOP))
		w.later(func() error { _ = s.process(n).Signal(syscall.SIGCONT); return nil }) // it fails only if the process has ended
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

func (s *clusterSteps) writeHereReadThere(count int, name string) {
	at := func(i int) *caller { return &caller{Client: s.as(name).At(s.processes[i%len(s.processes)])} }
	path := s.investigation.path()
	for i := range count {
		s.call(at(i), http.MethodPost, path+"/notes", object{"content": unique("note")}, http.StatusCreated)
		notes := s.get(at(i+1), path).at("notes").list()
		s.require(len(notes) == i+1, "%d of %d notes are there", len(notes), i+1)
	}
}
