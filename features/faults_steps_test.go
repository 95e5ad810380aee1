package features

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/cucumber/godog"

	"github.com/custody/custody/events/embedded"
	"github.com/custody/custody/internal/testkit/harness"
)

// faultSteps overlap their cases, one to a lane, since most of a case is the wait for a lease.
// The steps that name cases only start them.
type faultSteps struct {
	*world
	sites []*faultSite
	// free and freeToEmulate hold the lanes that have no case.
	free, freeToEmulate chan faultLane
	cases               sync.WaitGroup

	mu           sync.Mutex
	runs, struck int
	failures     []error
}

// faultSite is an installation on a faulty log.
type faultSite struct {
	world
	log   *faultyLog
	lanes []*lane
}

type faultLane struct {
	*lane
	log *faultyLog
}

func (w *world) StepsFaults(sc scenarioContext) {
	s := &faultSteps{world: w}
	sc.Step(`^(\d+) installations? of (\d+) tenants, on a log that can fail$`, s.installAll)
	sc.Step(`^these flows each meet a fault:$`, s.chosenCases)
	sc.Step(`^each flow runs (\d+) times, while every append meets one of these by chance:$`, s.chanceCases)
	sc.Step(`^each flow runs once for each of these, which every append meets:$`, s.steadyCases)
	sc.Step(`^each flow runs for every N and each of these, which its Nth append meets:$`, s.everyCase)
	sc.Step(`^every flow comes to its end, with nothing lost and nothing done twice$`, func() {
		s.cases.Wait()
		w.t.Logf("%d faults struck in %d runs of a flow, in %s", s.struck, s.runs, time.Since(w.began).Round(time.Second))
		w.must(errors.Join(s.failures...))
	})
	sc.Step(`^at least (\d+) faults have struck$`, func(least int) { w.require(s.struck >= least, "only %d faults struck", s.struck) })
	sc.Step(`^in each log every job ended once, no event is parked, and the pack verifies$`, func() {
		for _, site := range s.sites {
			site.soundLog(site.lanes)
		}
	})
	w.diskSteps(sc)
	w.drainSteps(sc)
}

// installAll makes several installations where there are many cases, since a claim that gets no answer holds up its process's others.
func (s *faultSteps) installAll(installations, tenants int) {
	s.free, s.freeToEmulate = make(chan faultLane, installations*tenants), make(chan faultLane, installations)
	for range installations {
		// Together they need more connections than the shared Postgres has, so each of several starts its own.
		server := &harness.Server{Binary: s.server.Binary, Data: s.tempDir()}
		if installations == 1 {
			server.PostgresURL = s.database()
		}
		s.install(server, tenants)
	}
	for i := range tenants {
		free := s.free
		if i == 0 {
			free = s.freeToEmulate
		}
		for _, site := range s.sites {
			free <- faultLane{site.lanes[i], site.log}
		}
	}
}

func (s *faultSteps) install(server *harness.Server, tenants int) {
	site := &faultSite{log: &faultyLog{traps: map[string]*trap{}}}
	store, err := embedded.Start(s.ctx, s.database(), slog.New(slog.DiscardHandler), embedded.WithInterceptor(site.log.intercept))
	s.must(err)
	s.later(store.Close)
	names, settings := laneTenants(tenants)
	// With a slot for every lane, a job that waits for another holds up no case but its own.
	s.serve(configure(server, fmt.Sprint(settings, " --workers ", 2*tenants, " --eventstore-url=", store.URL())))
	only := &node{Server: server}
	for _, name := range names {
		site.lanes = append(site.lanes, s.newLane(name, only))
	}
	site.world = world{ctx: s.ctx, t: s.t, server: server, callers: s.callers}
	s.later(func() error { return site.end(false) })
	s.sites = append(s.sites, site)
}

// attempt runs a flow under a plan, and returns how many appends it made. After a failure it runs no more.
func (s *faultSteps) attempt(flow, when string, plan faultPlan) (appends int) {
	free := s.free
	if flow == emulationFlow {
		free = s.freeToEmulate
	}
	l := <-free
	defer func() { free <- l }()
	if s.failed() {
		return 0
	}
	disarm := l.log.arm(l.by.tenant, plan)
	err := l.run(s.world, flows[flow])
	appends, struck := disarm()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs, s.struck = s.runs+1, s.struck+struck
	if err != nil {
		s.failures = append(s.failures, fmt.Errorf("%s, when %s: %w", flow, when, err))
	}
	return appends
}

func (s *faultSteps) attemptAt(flow string, nth int, fault string) (appends int) {
	return s.attempt(flow, fmt.Sprint("append ", nth, " ", fault), atAppend(nth, logFaults[fault]))
}

func (s *faultSteps) failed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.failures) > 0
}

// faultRows reads a table that has a column of faults.
func (s *faultSteps) faultRows(table *godog.Table) []map[string]string {
	for _, row := range rows(table) {
		s.require(logFaults[row["fault"]] != nil, "no step knows the fault %q", row["fault"])
	}
	return rows(table)
}

func (s *faultSteps) chosenCases(table *godog.Table) {
	for _, row := range s.faultRows(table) {
		s.require(flows[row["flow"]] != nil, "no step knows the flow %q", row["flow"])
		nth, err := strconv.Atoi(row["append"])
		s.must(err)
		s.cases.Go(func() { s.attemptAt(row["flow"], nth, row["fault"]) })
	}
}

// chanceCases are those in which the recovery from one fault meets the next.
func (s *faultSteps) chanceCases(times int, table *godog.Table) {
	var faults []*logFault
	for _, row := range s.faultRows(table) {
		weight, err := strconv.Atoi(row["weight"])
		s.must(err)
		faults = append(faults, slices.Repeat([]*logFault{logFaults[row["fault"]]}, weight)...)
	}
	for range times {
		for flow := range flows {
			s.cases.Go(func() { s.attempt(flow, "its appends fail by chance", byChance(faults...)) })
		}
	}
}

func (s *faultSteps) steadyCases(table *godog.Table) {
	for _, row := range s.faultRows(table) {
		always := func(int, string) *logFault { return logFaults[row["fault"]] }
		for flow := range flows {
			s.cases.Go(func() { s.attempt(flow, "every append "+row["fault"], always) })
		}
	}
}

// everyCase learns each flow's length from a run without a fault. The last case goes on until N is past the end.
func (s *faultSteps) everyCase(table *godog.Table) {
	faults := s.faultRows(table)
	for _, flow := range slices.Sorted(maps.Keys(flows)) {
		s.cases.Go(func() {
			length := s.attempt(flow, "nothing fails", atAppend(0, nil))
			s.t.Logf("%s makes %d appends", flow, length)
			for _, row := range faults {
				for n := 1; n < length; n++ {
					s.cases.Go(func() { s.attemptAt(flow, n, row["fault"]) })
				}
				s.cases.Go(func() {
					for n := max(length, 1); s.attemptAt(flow, n, row["fault"]) > n; {
						n++
					}
				})
			}
		})
	}
}
