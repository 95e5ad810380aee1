package runner

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/google/uuid"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/internal/platform/jobqueue"
	"github.com/custody/custody/internal/platform/notify"
)

// subscriber is the claim loop as a [message.Subscriber]: a topic is a kind, and a message a claimed job.
// The router starts a goroutine for every message, so the slots are counted here, and an ack frees one.
type subscriber struct {
	Config
	worker string
	topics map[string]topic

	mu sync.Mutex
	// held is the jobs that have a slot, by id.
	held  map[string]*Job
	freed notify.Beacon

	running sync.WaitGroup
	closed  sync.Once
}

type topic struct {
	Kind
	slots    int
	messages chan *message.Message
}

func newSubscriber(c Config, kinds []Kind) *subscriber {
	s := &subscriber{Config: c, worker: uuid.NewString(), topics: map[string]topic{}, held: map[string]*Job{}}
	for _, kind := range kinds {
		s.topics[kind.Name] = topic{Kind: kind, slots: cmp.Or(kind.Slots, c.Workers), messages: make(chan *message.Message)}
	}
	return s
}

// Subscribe implements [message.Subscriber].
func (s *subscriber) Subscribe(_ context.Context, kind string) (<-chan *message.Message, error) {
	t, ok := s.topics[kind]
	if !ok {
		return nil, fmt.Errorf("no kind of job is named %q", kind)
	}
	return t.messages, nil
}

// Close implements [message.Subscriber]. The claim loop must have returned.
func (s *subscriber) Close() error {
	s.closed.Do(func() {
		for _, t := range s.topics {
			close(t.messages)
		}
	})
	return nil
}

// run keeps the slots full until the context ends, and then waits for them to empty.
// The poll finds the leases that have run out, which no event announces.
func (s *subscriber) run(ctx context.Context) {
	for warned := false; ctx.Err() == nil; {
		queued, freed := s.Projector.Queued(), s.freed.Next()
		err := s.fill(ctx)
		if err != nil && !warned && ctx.Err() == nil {
			s.Logger.Warn("claiming jobs is held up and will be retried", "error", err)
		}
		warned = err != nil
		select {
		case <-queued:
		case <-freed:
		case <-time.After(s.poll):
		case <-ctx.Done():
		}
	}

	stopped := make(chan struct{})
	go func() { s.running.Wait(); close(stopped) }()
	select {
	case <-stopped:
	case <-time.After(stopLimit):
		s.Logger.Warn("some jobs did not stop in time, and will be taken over", "jobs", s.demand(nil).Except)
	}
}

// fill claims a job for each free slot. Where a suggestion comes to nothing, it asks for the one behind.
func (s *subscriber) fill(ctx context.Context) (firstErr error) {
	var skipped []string
	for {
		demand := s.demand(skipped)
		if len(demand.Free) == 0 {
			return firstErr
		}
		entries, err := s.Queue.NextJobs(ctx, demand)
		if err != nil {
			return err
		}
		// Claims that are made together share one commit.
		jobs, errs := make([]*Job, len(entries)), make([]error, len(entries))
		var claiming sync.WaitGroup
		for i, entry := range entries {
			claiming.Go(func() { jobs[i], errs[i] = s.claim(ctx, s.worker, s.topics[entry.Kind].Kind, entry) })
		}
		claiming.Wait()

		for i, entry := range entries {
			if jobs[i] != nil {
				s.deliver(ctx, jobs[i])
			} else {
				skipped, firstErr = append(skipped, entry.JobID), cmp.Or(firstErr, errs[i])
			}
		}
		if !slices.Contains(jobs, nil) || slices.ContainsFunc(errs, unavailable) {
			return firstErr
		}
	}
}

func (s *subscriber) demand(skipped []string) jobqueue.Demand {
	s.mu.Lock()
	defer s.mu.Unlock()
	free := make(map[string]int, len(s.topics))
	for kind, t := range s.topics {
		free[kind] = t.slots
	}
	for _, j := range s.held {
		free[j.kind.Name]--
		if free[j.kind.Name] == 0 {
			delete(free, j.kind.Name)
		}
	}
	return jobqueue.Demand{Free: free, Now: commands.Now(), Except: append(slices.Collect(maps.Keys(s.held)), skipped...)}
}

// job returns the job that a message under way stands for.
func (s *subscriber) job(id string) *Job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.held[id]
}

func (s *subscriber) deliver(ctx context.Context, j *Job) {
	s.mu.Lock()
	s.held[j.ID] = j
	s.mu.Unlock()

	m := newMessage(j)
	m.SetContext(ctx)
	s.topics[j.kind.Name].messages <- m
	s.running.Go(func() {
		select {
		case <-m.Acked():
		case <-m.Nacked():
		}
		// Until the claim is projected, the queue would only suggest the same job again.
		_ = s.Projector.Await(ctx, j.claimed) // it fails only at shutdown
		s.mu.Lock()
		delete(s.held, j.ID)
		s.mu.Unlock()
		s.freed.Signal()
	})
}
