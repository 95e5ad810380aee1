package features

import (
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"github.com/cucumber/godog"

	"github.com/custody/custody/events/embedded"
)

// faultSteps overlap their cases, one to a lane, since most of a case is the wait for a lease.
type faultSteps struct {
	*world
	sites []*faultSite
	free  chan faultLane

	mu       sync.Mutex
	struck   int
	failures []error
}

// faultSite is an installation on a faulty log.
type faultSite struct {
	world
	lanes []*lane
}

type faultLane struct {
	*lane
	log *faultyLog
}

func (w *world) StepsFaults(sc scenarioContext) {
	s := &faultSteps{world: w}
	sc.Step(`^there is time for a soak$`, w.onlyInSoak)
	sc.Step(`^(\d+) tenants on a log that can fail$`, func(count int) {
		s.free = make(chan faultLane, count)
		var tenants []string
		for i := range count {
			tenants = append(tenants, fmt.Sprint("lane", i))
		}
		s.install(tenants...)
	})
	sc.Step(`^(\d+) installations? with open gates, on a log that can fail$`, func(count int) {
		s.free = make(chan faultLane, count)
		for range count {
			s.install("default")
		}
	})
	sc.Step(`^these flows each meet a fault:$`, s.chosenCases)
	sc.Step(`^the flows `+quoted+` run for every N, while their Nth append:$`, s.everyCase)
	sc.Step(`^every flow came to its end, with nothing lost and nothing done twice$`, func() { w.must(errors.Join(s.failures...)) })
	sc.Step(`^in each log every job ended once, no event is parked, and the pack verifies$`, func() {
		for _, site := range s.sites {
			site.soundLog(site.lanes)
		}
	})
	w.diskSteps(sc)
	w.drainSteps(sc)
}

func (s *faultSteps) install(tenants ...string) {
	log := &faultyLog{traps: map[string]*trap{}}
	store, err := embedded.Start(s.ctx, s.database(), slog.New(slog.DiscardHandler), embedded.WithInterceptor(log.intercept))
	s.must(err)
	s.later(store.Close)
	// With a slot for every lane, a job that waits for another holds up no case but its own.
	s.serve(configure(s.newServer(), fmt.Sprint(manyLogins, " ", engagementFlag, " ", engagementUnlock, " --workers ", 2*len(tenants), " --eventstore-url=", store.URL())))
	site, only := &faultSite{}, &node{Server: s.server}
	for _, tenant := range tenants {
		l := s.newLane(tenant, only)
		site.lanes = append(site.lanes, l)
		s.free <- faultLane{l, log}
	}
	site.world = world{ctx: s.ctx, t: s.t, server: s.server, callers: s.callers}
	s.later(func() error { return site.end(false) })
	s.sites = append(s.sites, site)
}

// attempt runs a flow whose nth append fails, and returns how many appends it made. After a failure it runs no more.
func (s *faultSteps) attempt(flow, fault string, nth int) (appends int) {
	l := <-s.free
	defer func() { s.free <- l }()
	if s.failed() {
		return 0
	}
	disarm := l.log.arm(l.by.tenant, logFaults[fault], nth)
	err := l.run(s.world, flows[flow])
	appends = disarm()

	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.failures = append(s.failures, fmt.Errorf("%s, when append %d %s: %w", flow, nth, fault, err))
	} else if 0 < nth && nth <= appends {
		s.struck++
	}
	return appends
}

func (s *faultSteps) failed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.failures) > 0
}

func (s *faultSteps) known(flow, fault string) {
	_, found := logFaults[fault]
	s.require(found && flows[flow] != nil, "no step knows the flow %q with the fault %q", flow, fault)
}

func (s *faultSteps) chosenCases(table *godog.Table) {
	var cases sync.WaitGroup
	for _, row := range rows(table) {
		s.known(row["flow"], row["fault"])
		nth, err := strconv.Atoi(row["append"])
		s.must(err)
		cases.Go(func() { s.attempt(row["flow"], row["fault"], nth) })
	}
	cases.Wait()
	s.require(s.failed() || s.struck == len(rows(table)), "only %d of the faults struck", s.struck)
}

// everyCase learns each flow's length from a run without a fault. The last case goes on until N is past the end.
func (s *faultSteps) everyCase(names string, faults *godog.Table) {
	var cases sync.WaitGroup
	began := time.Now()
	for _, flow := range split(names) {
		length := s.attempt(flow, "", 0)
		s.t.Logf("%s makes %d appends", flow, length)
		for _, row := range faults.Rows {
			fault := row.Cells[0].Value
			s.known(flow, fault)
			for n := 1; n < length; n++ {
				cases.Go(func() { s.attempt(flow, fault, n) })
			}
			cases.Go(func() {
				for n := max(length, 1); s.attempt(flow, fault, n) >= n; {
					n++
				}
			})
		}
	}
	cases.Wait()
	s.t.Logf("%d faults struck in %s", s.struck, time.Since(began).Round(time.Second))
	s.require(s.failed() || s.struck > 0, "no fault struck")
}
