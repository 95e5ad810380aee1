package features

import (
	"context"
	"errors"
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
	nodes []*node
	lanes []*lane
	// postgres is the folder of a Postgres that serves this scenario alone.
	postgres string

	load    *errgroup.Group
	healthy context.Context
	enough  atomic.Bool
	// finished and abandoned count the flows, by whether one of their jobs was given up.
	finished, abandoned atomic.Int64
}

func (w *world) StepsSoak(sc scenarioContext) {
	s := &soakSteps{world: w}
	sc.Step(`^(\d+) process(?:es)? on a Postgres that can be restarted$`, s.install)
	sc.Step(`^one process on its private Postgres, which can be restarted$`, func() {
		server := &harness.Server{Binary: w.server.Binary, Data: w.tempDir()}
		s.postgres = filepath.Join(server.Data, "postgres")
		s.start(server)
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
		s.start(&harness.Server{Binary: s.server.Binary, Data: data, PostgresURL: own.URL()})
	}
}

func (s *soakSteps) start(server *harness.Server) {
	s.serve(configure(server, manyLogins+" "+engagementFlag+" "+engagementUnlock))
	s.nodes = append(s.nodes, &node{Server: server})
}

// startLoad has the default tenant emulate, and each of the others go round the other flows.
func (s *soakSteps) startLoad(tenants int) {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(flows)), func(name string) bool { return name == emulationFlow })
	s.load, s.healthy = errgroup.WithContext(s.ctx)
	for i := range tenants {
		tenant, round := fmt.Sprint("lane", i), others
		if i == 0 {
			tenant, round = "default", []string{emulationFlow}
		}
		s.lanes = append(s.lanes, s.newLane(tenant, s.nodes...))
		defer s.keepDoing(s.lanes[i], round, i) // once all the tenants are made
	}
}

func (s *soakSteps) keepDoing(l *lane, round []string, first int) {
	s.load.Go(func() error {
		for i := first; !s.enough.Load(); i++ {
			name := round[i%len(round)]
			switch err := l.run(&world{ctx: s.healthy, t: s.t}, flows[name]); {
			case errors.Is(err, errGivenUp):
				s.t.Logf("%s: %v", name, err)
				s.abandoned.Add(1)
			case err != nil:
				return fmt.Errorf("%s: %w\n%s", name, err, s.server.Log.Tail())
			default:
				s.finished.Add(1)
			}
		}
		return nil
	})
}

func (s *soakSteps) stopLoad() {
	s.enough.Store(true)
	s.must(s.load.Wait())
	acknowledged, unanswered := s.tally()
	finished, abandoned := s.finished.Load(), s.abandoned.Load()
	s.t.Logf("%d flows finished and %d given up, %d writes acknowledged, %d requests tried again", finished, abandoned, acknowledged, unanswered)
	s.require(abandoned*10 <= finished, "more than a tenth as many flows were given up as finished")
}

func (s *soakSteps) tally() (acknowledged, unanswered int64) {
	for _, l := range s.lanes {
		acknowledged, unanswered = acknowledged+l.acknowledged.Load(), unanswered+l.unanswered.Load()
	}
	return acknowledged, unanswered
}

func (s *soakSteps) rounds(count int, blows *godog.Table) {
	slowest := map[string]time.Duration{}
	for range count {
		for _, row := range blows.Rows {
			s.awaitWork()
			blow, began := row.Cells[0].Value, time.Now()
			s.strike(blow)
			slowest[blow] = max(slowest[blow], time.Since(began).Round(time.Millisecond))
		}
	}
	s.t.Logf("the longest from a blow to readiness: %v", slowest)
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
	servers := []*harness.Server{s.server}
	for _, n := range s.nodes {
		servers = append(servers, n.Server)
	}
	for _, server := range servers {
		s.eventually("the server to be ready", func() bool {
			s.require(server.Running(), "the server died:\n%s", server.Log.Tail())
			return server.Client().Call(s.ctx, http.MethodGet, "/readyz", nil, http.StatusOK, nil) == nil
		})
	}
}
