package features

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/cucumber/godog"
	"golang.org/x/sync/errgroup"

	"github.com/custody/custody/internal/storage/postgres"
	"github.com/custody/custody/internal/testkit/harness"
)

// soakWrites are acknowledged between two blows, so that each falls on a server that is at work again.
const soakWrites = 5

// postgresEnds are the signals of pg_ctl's fast and immediate modes, and a crash.
var postgresEnds = map[string]syscall.Signal{"stops cleanly": syscall.SIGINT, "stops at once": syscall.SIGQUIT, "is killed": syscall.SIGKILL}

type soakSteps struct {
	*world
	servers []*harness.Server
	nodes   []*node
	lanes   []*lane
	// postgres is the folder of a Postgres that serves this scenario alone.
	postgres string

	load     *errgroup.Group
	healthy  context.Context
	enough   atomic.Bool
	finished atomic.Int64

	// claims has those of each job that is not known to have ended, up to the sequence claimsRead.
	claims     map[string][]value
	claimsRead string
}

func (w *world) StepsSoak(sc scenarioContext) {
	s := &soakSteps{world: w, claims: map[string][]value{}, claimsRead: "0"}
	sc.Step(`^(\d+) process(?:es)? on a Postgres that can be restarted$`, s.install)
	sc.Step(`^one process on its private Postgres, which can be restarted$`, func() {
		s.servers = []*harness.Server{{Binary: w.server.Binary, Data: w.tempDir()}}
		s.postgres = filepath.Join(s.servers[0].Data, "postgres")
	})
	sc.Step(`^(\d+) tenants keep doing every kind of work$`, s.startLoad)
	sc.Step(`^each of these happens (\d+) times?:$`, s.rounds)
	sc.Step(`^all of that work comes to its end, with nothing lost and nothing done twice$`, s.stopLoad)
	sc.Step(`^every job ended once, no event is parked, and the pack verifies$`, func() {
		s.awaitReady()
		w.soundLog(s.lanes)
	})
	sc.Step(`^the server becomes ready by itself$`, s.awaitReady)
}

func (s *soakSteps) install(processes int) {
	s.postgres = s.tempDir()
	own, err := postgres.Start(s.ctx, postgres.Options{Dir: s.postgres})
	s.must(err)
	s.later(own.Stop)
	data := s.tempDir()
	for range processes {
		s.servers = append(s.servers, &harness.Server{Binary: s.server.Binary, Data: data, PostgresURL: own.URL()})
	}
}

// startLoad starts the processes. The default tenant then emulates, and each of the others goes round the other flows.
func (s *soakSteps) startLoad(count int) {
	names, settings := laneTenants(count)
	for _, server := range s.servers {
		s.serve(configure(server, settings))
		s.nodes = append(s.nodes, &node{Server: server})
	}
	for _, name := range names {
		s.lanes = append(s.lanes, s.newLane(name, s.nodes...))
	}
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(flows)), func(name string) bool { return name == emulationFlow })
	s.load, s.healthy = errgroup.WithContext(s.ctx)
	s.keepDoing(s.lanes[0], []string{emulationFlow}, 0)
	for _, l := range s.lanes[1:] {
		s.keepDoing(l, others, rand.IntN(len(others)))
	}
}

func (s *soakSteps) keepDoing(l *lane, round []string, first int) {
	s.load.Go(func() error {
		for i := first; !s.enough.Load(); i++ {
			name := round[i%len(round)]
			if err := l.run(&world{ctx: s.healthy, t: s.t}, flows[name]); err != nil {
				return fmt.Errorf("%s: %w\n%s", name, err, s.server.Log.Tail())
			}
			s.finished.Add(1)
		}
		return nil
	})
}

func (s *soakSteps) stopLoad() {
	s.enough.Store(true)
	s.must(s.load.Wait())
	acknowledged, unanswered := s.tally()
	s.t.Logf("%d flows finished, %d writes acknowledged, %d requests tried again", s.finished.Load(), acknowledged, unanswered)
}

func (s *soakSteps) tally() (acknowledged, unanswered int64) {
	for _, l := range s.lanes {
		acknowledged, unanswered = acknowledged+l.acknowledged.Load(), unanswered+l.unanswered.Load()
	}
	return acknowledged, unanswered
}

func (s *soakSteps) rounds(count int, blows *godog.Table) {
	slowest, start := map[string]time.Duration{}, time.Now()
	for range count {
		for _, row := range blows.Rows {
			s.awaitWork()
			s.spareLastAttempts()
			blow, began := row.Cells[0].Value, time.Now()
			s.strike(blow)
			slowest[blow] = max(slowest[blow], time.Since(began).Round(time.Millisecond))
		}
	}
	s.t.Logf("%d blows in %s; the longest from one to readiness: %v", count*len(blows.Rows), time.Since(start).Round(time.Second), slowest)
}

func (s *soakSteps) awaitWork() {
	before, _ := s.tally()
	s.eventually("the work to go on", func() bool {
		if s.healthy.Err() != nil {
			s.stopLoad()
		}
		now, _ := s.tally()
		return now >= before+soakWrites
	})
	time.Sleep(rand.N(errandPause))
}

// spareLastAttempts waits while a job has its third claim, or may get it before the next blow falls.
// To interrupt that attempt would fail the job, by design, and so every failure is a finding.
func (s *soakSteps) spareLastAttempts() {
	const margin = 2 * time.Second
	e := s.lanes[0].newErrand(s.ctx, s.t)
	e.until("the jobs that have one attempt left", func() bool {
		began := time.Now()
		for _, claim := range e.readOn(&s.claimsRead, "&type=job.claimed") {
			id := claim.text("data.job_id")
			s.claims[id] = append(s.claims[id], claim)
		}
		for id, claims := range s.claims {
			if len(claims) < 2 {
				continue
			}
			leaseEnd, err := time.Parse(time.RFC3339, claims[1].text("data.lease_until"))
			s.must(err)
			if len(claims) == 2 && leaseEnd.After(began.Add(margin)) {
				continue
			}
			if len(e.read(history+"?type=job.ended&subject="+id).at("items").list()) == 0 {
				return false
			}
			delete(s.claims, id)
		}
		return time.Since(began) < margin/2
	})
}

func (s *soakSteps) strike(blow string) {
	if blow == "a process is killed" {
		victim := s.nodes[rand.IntN(len(s.nodes))]
		victim.down.Store(true)
		victim.Kill()
		s.must(victim.Start(s.ctx))
		victim.down.Store(false)
		return
	}
	signal, known := postgresEnds[strings.TrimPrefix(blow, "Postgres ")]
	s.require(known, "no step knows what happens when %s", blow)
	// Whoever started this Postgres, the scenario or its server, starts it again.
	pid := s.postmaster()
	s.require(pid > 0, "Postgres is not running")
	s.must(syscall.Kill(pid, signal))
	s.eventually("another Postgres", func() bool { return !slices.Contains([]int{0, pid}, s.postmaster()) })
	s.awaitReady()
}

// postmaster is the process id of the scenario's Postgres, or 0 between two of them.
func (s *soakSteps) postmaster() int {
	text, _ := os.ReadFile(filepath.Join(s.postgres, "cluster", "postmaster.pid"))
	line, _, _ := strings.Cut(string(text), "\n")
	pid, _ := strconv.Atoi(line)
	return pid
}

func (s *soakSteps) awaitReady() {
	for _, server := range append([]*harness.Server{s.server}, s.servers...) {
		s.eventually("the server to be ready", func() bool {
			s.require(server.Running(), "the server died:\n%s", server.Log.Tail())
			return server.Client().Call(s.ctx, http.MethodGet, "/readyz", nil, http.StatusOK, nil) == nil
		})
	}
}
