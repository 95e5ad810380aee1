package runner

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/jobqueue"
)

func TestJobsRunByPriorityThenByAge(t *testing.T) {
	s := newSite(t)
	var ids []string
	for _, priority := range []int{2, 1, 2, 0, 1} {
		ids = append(ids, s.requestAs(events.KindIngest, priority))
	}
	started := make(chan string, len(ids))
	s.work(s.config(longLease), func(_ context.Context, j *Job) (Done, error) {
		started <- j.ID
		return Done{}, nil
	})
	for _, want := range []int{3, 1, 4, 0, 2} {
		same(s, "the next job", slices.Index(ids, receive(s, started)), want)
	}
}

func TestEachKindHasItsOwnSlots(t *testing.T) {
	s := newSite(t)
	var wide, narrow []string
	for range 4 {
		wide, narrow = append(wide, s.requestAs("wide", 0)), append(narrow, s.requestAs("narrow", 0))
	}
	started, leave := make(chan string, 8), make(chan struct{})
	wait := func(ctx context.Context, j *Job) (Done, error) {
		started <- j.ID
		select {
		case <-leave:
		case <-ctx.Done():
		}
		return Done{Result: j.ID}, ctx.Err()
	}
	c := s.config(shortLease)
	c.Workers = 3
	s.background(func(ctx context.Context) error {
		return Run(ctx, c, Kind{Name: "wide", Run: wait}, Kind{Name: "narrow", Slots: 1, Run: wait})
	})

	for range 4 {
		if id := receive(s, started); id != narrow[0] && !slices.Contains(wide[:3], id) {
			t.Error("a job started out of turn")
		}
	}
	time.Sleep(3 * c.poll)
	same(s, "jobs started beyond the slots", len(started), 0)
	close(leave)
	for range 4 {
		receive(s, started)
	}
}

func TestNoWorkersRunNothing(t *testing.T) {
	s := newSite(t)
	id, c := s.request(), s.config(shortLease)
	c.Workers = 0
	stop := s.background(func(ctx context.Context) error {
		return Run(ctx, c, Kind{Name: events.KindIngest, Slots: 2, Run: finish})
	})
	time.Sleep(3 * c.poll)
	stop()
	same(s, "status", s.poll(id).Status, "pending")
}

func TestOneOfTwoWorkersWinsAClaim(t *testing.T) {
	s := newSite(t)
	id := s.request()
	var (
		atTheClaim sync.WaitGroup
		runs       atomic.Int32
	)
	atTheClaim.Add(2)
	for range 2 {
		meet := sync.OnceFunc(func() { atTheClaim.Done(); atTheClaim.Wait() })
		c := s.through(s.config(longLease), func(ctx context.Context, stream string, expected int64, batch []events.Stored) (eventlog.Appended, error) {
			meet()
			return s.log.Append(ctx, stream, expected, batch)
		})
		s.work(c, func(context.Context, *Job) (Done, error) {
			runs.Add(1)
			return Done{}, nil
		})
	}
	s.ends(id, events.JobSuccess)
	s.holds(id, "claimed progressed ended")
	same(s, "runs", runs.Load(), 1)
}

func TestSeveralWorkersRunEveryJobOnce(t *testing.T) {
	s := newSite(t)
	c := s.config(longLease)
	c.Workers = 2
	for range 3 {
		s.work(c, finish)
	}
	var ids []string
	for range 40 {
		ids = append(ids, s.request())
	}
	for _, id := range ids {
		s.ends(id, events.JobSuccess)
		s.holds(id, "claimed progressed ended")
	}
}

func TestARequestMayOpenTheJobsOwnStream(t *testing.T) {
	s := newSite(t)
	id := uuid.NewString()
	s.requestOn(events.JobStream(id), owner, id)
	s.work(s.config(longLease), finish)
	s.ends(id, events.JobSuccess)
	s.holds(id, "requested claimed progressed ended")
}

func TestASecondRequestChangesNothing(t *testing.T) {
	s := newSite(t)
	s.work(s.config(longLease), finish)
	id := s.request()
	s.ends(id, events.JobSuccess)
	s.requestOn(events.IngestStream("again"), user("eve", "globex", auth.Admin), id)
	same(s, "status", s.poll(id).Status, events.JobSuccess)
	s.holds(id, "claimed progressed ended")
}

type queueFunc func(context.Context, jobqueue.Demand) ([]jobqueue.Entry, error)

func (f queueFunc) NextJobs(ctx context.Context, d jobqueue.Demand) ([]jobqueue.Entry, error) {
	return f(ctx, d)
}

func TestAnIdleProcessAsksOnceForAllKinds(t *testing.T) {
	s := newSite(t)
	var kinds []Kind
	for name := range strings.SplitSeq("a b c d e f g h i j", " ") {
		kinds = append(kinds, Kind{Name: name, Run: finish})
	}
	asked := make(chan int, 100)
	c := s.config(longLease)
	c.Queue = queueFunc(func(ctx context.Context, d jobqueue.Demand) ([]jobqueue.Entry, error) {
		asked <- len(d.Free)
		return s.queries.NextJobs(ctx, d)
	})
	s.background(func(ctx context.Context) error { return Run(ctx, c, kinds...) })
	same(s, "kinds in one question", receive(s, asked), len(kinds))
	time.Sleep(100 * time.Millisecond)
	if len(asked) > 1 { // the projector signals once as it starts
		t.Errorf("asked %d more times with nothing new", len(asked))
	}
}

func TestARequestWakesTheClaimLoop(t *testing.T) {
	s := newSite(t)
	started := make(chan time.Time, 1)
	s.work(s.config(longLease), func(context.Context, *Job) (Done, error) {
		started <- time.Now()
		return Done{}, nil
	})
	var waits []time.Duration
	for range 21 {
		id, acknowledged := s.request(), time.Now()
		waits = append(waits, receive(s, started).Sub(acknowledged))
		s.ends(id, events.JobSuccess)
	}
	slices.Sort(waits)
	t.Logf("from request to handler: least %s, median %s", waits[0], waits[len(waits)/2])
}
