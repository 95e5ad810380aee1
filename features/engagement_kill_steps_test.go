package features

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/testkit/harness"
)

// engagementTrials is how often a time is measured. The median is judged, which one stall of a busy machine does not move.
const engagementTrials = 5

func (s *engagementSteps) killSteps(sc scenarioContext) {
	var other *caller
	sc.Step(`^a second process with gates 1 and 2 open, and `+quoted+`$`, func(settings string) {
		second := &harness.Server{Binary: s.server.Binary, Data: s.server.Data, PostgresURL: s.server.PostgresURL}
		s.must(s.configured(second, engagementFlag+" "+engagementUnlock+" "+settings).Start(s.ctx))
		s.later(func() error { return retire(second) })
		other = &caller{Client: s.team.At(second)}
	})
	sc.Step(`^the kill stopped (\d+) running, purged (\d+) queued and closed (\d+) drills?$`, func(running, queued, drills int) {
		s.must(s.last.Decode(http.StatusOK, nil))
		s.expect(s.answer(), "active", true, "runs_stopped", running, "tasks_purged", queued, "campaigns_closed", drills)
	})
	sc.Step(`^a kill in the first process ends `+quoted+` in the second within a second, as an error$`, s.stopsInASecond)
	sc.Step(`^the kill switch answers `+quoted+` within a second$`, func(names string) {
		for _, name := range split(names) {
			s.withinASecond("a kill by "+name, func(int) time.Duration {
				began := time.Now()
				s.call(s.as(name), http.MethodPost, engagementKill, nil, http.StatusOK)
				return time.Since(began)
			})
		}
	})
	sc.Step(`^the ingest was still running after the kill$`, func() {
		s.expect(s.get(s.as("admin"), s.receiptPath()+"?limit=1"), "status", "running")
	})
	s.stuckSteps(sc)
	sc.Step(`^the kill switch is raced (\d+) times against engagement runs of `+quoted+` in both processes$`, func(rounds int, techniques string) {
		s.race = &engagementRace{engagementSteps: s, processes: []*caller{s.team, other}, path: s.trigger(techniques), rounds: map[string]int{}}
		s.race.play(rounds)
	})
	sc.Step(`^the kills met both queued and running runs, and counted each once$`, func() { s.race.metBoth() })
	sc.Step(`^no step was authorised after a kill, but under a new token for a new run$`, func() { s.race.nothingAuthorised() })
	sc.Step(`^no run or step started between a kill and its lifting$`, func() { s.race.nothingStarted() })

	s.deed("throw the kill switch", http.MethodPost, engagementKill, object{"reason": "the window has closed", "operator": "duty officer"})
	s.deed("throw the kill switch without a word", http.MethodPost, engagementKill, nil)
	s.deed("lift the kill switch", http.MethodDelete, engagementKill, nil)
}

// stuckSteps hold the lock that every query and every batch of the projector waits for.
func (s *engagementSteps) stuckSteps(sc scenarioContext) {
	var conn *pgx.Conn
	sc.Step(`^the read models are stuck, as the kill switch may find them$`, func() {
		var err error
		conn, err = pgx.Connect(s.ctx, s.server.PostgresURL)
		s.must(err)
		s.later(func() error { return conn.Close(context.Background()) })
		_, err = conn.Exec(s.ctx, "BEGIN; LOCK TABLE custody_read.checkpoint")
		s.must(err)
	})
	sc.Step(`^the read models catch up with the kill$`, func() {
		s.must(conn.Close(s.ctx))
		s.eventually("the history to be readable", func() bool {
			answer, err := s.team.Do(s.ctx, http.MethodGet, engagementHistory, nil)
			return err == nil && answer.Status == http.StatusOK
		})
	})
}

func (s *engagementSteps) withinASecond(what string, trial func(nth int) time.Duration) {
	var times []time.Duration
	for nth := range engagementTrials {
		times = append(times, trial(nth+1).Round(time.Millisecond))
	}
	s.t.Logf("%s took %s", what, times)
	s.require(slices.Sorted(slices.Values(times))[len(times)/2] < time.Second, "%s took %s", what, times)
}

// stopsInASecond counts from the sending of the kill to the end of the step's process.
func (s *engagementSteps) stopsInASecond(program string) {
	s.withinASecond("stopping "+program, func(nth int) time.Duration {
		s.start("", "T1082, T1033", false)
		pid, began := s.heldIn(program, nth), time.Now()
		s.expect(s.call(s.team, http.MethodPost, engagementKill, nil, http.StatusOK), "runs_stopped", 1)
		s.untilGone(pid)
		took := time.Since(began)
		s.require(took < engagementCutLimit, "%s went on for %s", program, took)
		s.endsWith("", "killed", "T1082 error")
		s.call(s.team, http.MethodDelete, engagementKill, nil, http.StatusNoContent)
		return took
	})
}
