package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/custody/custody/commands/job"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/platform/fault"
)

func reportResume(_ context.Context, j *Job) (Done, error) { return Done{Result: j.Resume}, nil }

func TestAFrozenWorkersJobIsTakenOverFromItsLastStep(t *testing.T) {
	s := newSite(t)
	id := s.request()
	var frozen atomic.Bool
	thaw, stepped, late := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	c := s.through(s.config(shortLease), func(ctx context.Context, stream string, expected int64, batch []events.Stored) (eventlog.Appended, error) {
		if frozen.Load() {
			<-thaw
		}
		return s.log.Append(ctx, stream, expected, batch)
	})
	stop := s.work(c, func(ctx context.Context, j *Job) (Done, error) {
		if err := j.Step(ctx, Step{Progress: 0.5, Resume: "half", Output: output()}); err != nil {
			return Done{}, err
		}
		frozen.Store(true)
		close(stepped)
		late <- j.Step(ctx, Step{Resume: "all", Output: output()})
		return Done{Result: "of the worker that lost the job"}, nil
	})
	receive(s, stepped)

	s.work(s.config(shortLease), reportResume)
	same(s, "result", string(s.ends(id, events.JobSuccess).Inline), `"half"`)
	close(thaw)
	if err := receive(s, late); !errors.Is(err, eventlog.ErrConflict) {
		t.Errorf("the late step: got %v, want a conflict", err)
	}
	stop()
	s.holds(id, "claimed repeated progressed claimed progressed ended")
}

func TestASilentJobKeepsItsLease(t *testing.T) {
	s := newSite(t)
	id, c := s.request(), s.config(time.Second)
	for range 2 {
		s.work(c, func(context.Context, *Job) (Done, error) {
			time.Sleep(c.lease * 3 / 2)
			return Done{}, nil
		})
	}
	s.ends(id, events.JobSuccess)
	s.holds(id, "claimed progressed ended")
}

func TestThreeAttemptsWithoutProgressFailTheJob(t *testing.T) {
	s := newSite(t)
	id := s.request()
	told := make(chan string, 1)
	kind := Kind{Name: events.KindIngest, Run: func(ctx context.Context, j *Job) (Done, error) {
		if j.Resume == nil {
			if err := j.Step(ctx, Step{Resume: 1}); err != nil {
				return Done{}, err
			}
		}
		return Done{}, fault.Unavailable(nil, "the blob store is not available")
	}}
	kind.GiveUp = func(_ context.Context, _ *Job, reason string) error {
		told <- reason
		return nil
	}
	config := s.config(shortLease)
	config.outage = time.Nanosecond
	s.background(func(ctx context.Context) error { return Run(ctx, config, kind) })
	if reason := *s.ends(id, events.JobFailed).Error; !strings.HasPrefix(reason, "3 attempts") || len(told) == 0 || <-told != reason {
		t.Errorf("the reason is %q", reason)
	}
	s.holds(id, "claimed progressed claimed claimed claimed errored ended")
}

func TestAnOutageCostsNoAttemptAndRepeatsNoStep(t *testing.T) {
	s := newSite(t)
	id, tries := s.request(), 0
	config := s.config(time.Minute)
	config.poll = 10 * time.Millisecond
	s.work(config, func(ctx context.Context, j *Job) (Done, error) {
		if j.Resume == nil {
			if err := j.Step(ctx, Step{Progress: 1, Resume: 1}); err != nil {
				return Done{}, err
			}
		}
		if tries++; tries < 5 {
			return Done{}, fault.Unavailable(nil, "the blob store is not available")
		}
		return Done{}, nil
	})
	s.ends(id, events.JobSuccess)
	s.holds(id, "claimed progressed ended")
}

func TestShutdownReleasesAJobAndCostsItNoAttempt(t *testing.T) {
	s := newSite(t)
	id, started := s.request(), make(chan struct{})
	const restarts = 5
	for range restarts {
		stop := s.work(s.config(longLease), func(ctx context.Context, j *Job) (Done, error) {
			if j.Resume == nil {
				if err := j.Step(ctx, Step{Resume: "begun"}); err != nil {
					return Done{}, err
				}
			}
			started <- struct{}{}
			<-ctx.Done()
			return Done{}, ctx.Err()
		})
		receive(s, started)
		stop()
	}
	s.work(s.config(longLease), reportResume)
	same(s, "result", string(s.ends(id, events.JobSuccess).Inline), `"begun"`)
	s.holds(id, "claimed progressed "+strings.Repeat("released claimed ", restarts)+"progressed ended")
}

func TestShutdownDuringAnAppendStillReleases(t *testing.T) {
	for during, history := range map[string]string{"job.claimed": "claimed released", "job.progressed": "claimed progressed released"} {
		t.Run(during, func(t *testing.T) {
			s := newSite(t)
			id := s.request()
			process, shutDown := context.WithCancel(s.ctx)
			defer shutDown()
			c := s.through(s.config(longLease), func(ctx context.Context, stream string, expected int64, batch []events.Stored) (eventlog.Appended, error) {
				if strings.HasPrefix(batch[0].Type, during) {
					shutDown()
				}
				return s.log.Append(ctx, stream, expected, batch)
			})
			s.must(Run(process, c, Kind{Name: events.KindIngest, Run: stepForEver(0, nil)}))
			s.holds(id, history)
		})
	}
}

func TestAnAppendWithoutAnAnswerIsRecordedOnce(t *testing.T) {
	for _, c := range []struct {
		of      string
		lands   bool
		history string
	}{
		{"job.claimed", true, "claimed claimed repeated progressed repeated ended"},
		{"job.progressed", true, "claimed repeated progressed claimed repeated ended"},
		{"job.progressed", false, "claimed claimed repeated progressed repeated ended"},
		{"job.ended", true, "claimed repeated progressed repeated ended"},
		{"job.ended", false, "claimed repeated progressed claimed repeated ended"},
	} {
		t.Run(fmt.Sprintf("%s lands=%t", c.of, c.lands), func(t *testing.T) {
			s := newSite(t)
			id := s.request()
			var struck atomic.Bool
			config := s.through(s.config(shortLease), func(ctx context.Context, stream string, expected int64, batch []events.Stored) (eventlog.Appended, error) {
				if !strings.HasPrefix(batch[len(batch)-1].Type, c.of) || struck.Swap(true) {
					return s.log.Append(ctx, stream, expected, batch)
				}
				if c.lands {
					if _, err := s.log.Append(ctx, stream, expected, batch); err != nil {
						t.Error(err)
					}
				}
				return eventlog.Appended{}, errNoAnswer
			})
			stop := s.work(config, func(ctx context.Context, j *Job) (Done, error) {
				if j.Resume == nil {
					_ = j.Step(ctx, Step{Progress: 1, Resume: true, Output: output()}) // even a handler that carries on can do no harm
				}
				return Done{Output: output()}, nil
			})
			s.ends(id, events.JobSuccess)
			stop()
			s.holds(id, c.history)
		})
	}
}

func TestAHandlersTroubleFailsItsJobAlone(t *testing.T) {
	s := newSite(t)
	hidden, huge := fault.Message(errors.ErrUnsupported), strings.Repeat("x", eventlog.MaxAppendBytes)
	tooLarge := "the change is larger than the 1 MiB that the event store takes at once"
	next := make(chan handler, 1)
	s.work(s.config(longLease), func(ctx context.Context, j *Job) (Done, error) { return (<-next)(ctx, j) })
	returns := func(done Done, err error) handler {
		return func(context.Context, *Job) (Done, error) { return done, err }
	}
	for name, c := range map[string]struct {
		run    handler
		reason string
	}{
		"a panic":           {func(context.Context, *Job) (Done, error) { panic("secret") }, hidden},
		"an internal error": {returns(Done{Output: output()}, errors.New("secret")), hidden},
		"a fault":           {returns(Done{}, fault.Invalid("the rule is too slow")), "the rule is too slow"},
		"awkward text":      {returns(Done{}, fault.Invalid("a\x00b\xff")), `a\x00b` + "\uFFFD"},
		"a huge reason":     {returns(Done{}, fault.Invalid("%s", huge)), huge[:maxText]},
		"no JSON":           {returns(Done{Result: next}, nil), hidden},
		"a huge step":       {func(ctx context.Context, j *Job) (Done, error) { return Done{}, j.Step(ctx, Step{Resume: huge}) }, tooLarge},
	} {
		next <- c.run
		id := s.request()
		same(s, "the reason after "+name, *s.ends(id, events.JobFailed).Error, c.reason)
		s.holds(id, "claimed errored ended")
	}
}

// stepForEver makes steps until one fails. It signals on began, if there is one, after the first.
func stepForEver(pause time.Duration, began chan<- struct{}) handler {
	return func(ctx context.Context, j *Job) (Done, error) {
		for n := 1; ; n++ {
			if err := j.Step(ctx, Step{Resume: n}); err != nil {
				return Done{}, err
			}
			if n == 1 && began != nil {
				began <- struct{}{}
			}
			time.Sleep(pause)
		}
	}
}

func TestACancelledPendingJobNeverRuns(t *testing.T) {
	s := newSite(t)
	cancelled, next := s.request(), s.request()
	s.must(s.jobs.Cancel(s.ctx, owner, cancelled))
	s.work(s.config(longLease), finish)
	s.ends(next, events.JobSuccess)
	s.ends(cancelled, events.JobCancelled)
	for _, id := range []string{cancelled, next} {
		same(s, "cancelling an ended job", fault.KindOf(s.jobs.Cancel(s.ctx, owner, id)), fault.KindConflict)
	}
	s.holds(cancelled, "ended")
}

func TestCancellingStopsASilentHandler(t *testing.T) {
	s := newSite(t)
	id, signal := s.request(), make(chan struct{}, 2)
	stop := s.work(s.config(shortLease), func(ctx context.Context, _ *Job) (Done, error) {
		signal <- struct{}{}
		<-ctx.Done()
		signal <- struct{}{}
		return Done{Output: output()}, nil
	})
	receive(s, signal)
	same(s, "status", s.poll(id).Status, "running")
	s.must(s.jobs.Cancel(s.ctx, owner, id))
	receive(s, signal)
	stop()
	s.ends(id, events.JobCancelled)
	s.holds(id, "claimed ended")
}

func TestCancellingGetsPastABusyHandler(t *testing.T) {
	for _, pause := range []time.Duration{30 * time.Millisecond, 0} {
		t.Run(pause.String(), func(t *testing.T) {
			s := newSite(t)
			began := make(chan struct{}, 1)
			s.work(s.config(longLease), stepForEver(pause, began))
			var longest time.Duration
			for range 10 {
				id := s.request()
				receive(s, began)
				start := time.Now()
				s.must(s.jobs.Cancel(s.ctx, owner, id))
				longest = max(longest, time.Since(start))

				s.ends(id, events.JobCancelled)
				state, err := job.Load(s.ctx, s.store.Log, id)
				s.must(err)
				same(s, "where the job stopped", string(state.Resume), fmt.Sprint(strings.Count(s.history(id), "progressed")))
			}
			t.Logf("the slowest cancellation took %s", longest)
		})
	}
}
