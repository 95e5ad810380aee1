package queries

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/custody/custody/events/eventlog"
)

func TestAFenceIsNeverOlderThanItsQuery(t *testing.T) {
	var head, calls atomic.Uint64
	f := fence{head: func(context.Context) (eventlog.Position, error) {
		calls.Add(1)
		seen := head.Load()
		time.Sleep(time.Millisecond) // writes land while the answer is on its way
		return eventlog.Position{Commit: seen}, nil
	}}
	const readers, rounds = 32, 50
	var group sync.WaitGroup
	for range readers {
		group.Go(func() {
			for range rounds {
				written := head.Add(1)
				if got, err := f.position(t.Context()); err != nil || got.Commit < written {
					t.Errorf("after writing %d the fence is %d (%v)", written, got.Commit, err)
				}
			}
		})
	}
	group.Wait()
	if calls.Load() > readers*rounds/2 {
		t.Errorf("%d calls for %d queries: they are not shared", calls.Load(), readers*rounds)
	}
}

func TestTheQueriesOfOneReadShareOneHead(t *testing.T) {
	var calls atomic.Uint64
	f := fence{head: func(context.Context) (eventlog.Position, error) { return eventlog.Position{Commit: calls.Add(1)}, nil }}
	ctx := Arrived(t.Context())
	time.Sleep(time.Millisecond)
	for range 3 {
		if got, _ := f.position(ctx); got.Commit != 1 {
			t.Errorf("fence = %d", got.Commit)
		}
	}
}

func TestASecondQueryDoesNotWaitForTheHeadOfAnotherRead(t *testing.T) {
	var calls atomic.Uint64
	asked := make(chan struct{})
	f := fence{head: func(context.Context) (eventlog.Position, error) {
		n := calls.Add(1)
		if n > 1 {
			close(asked)
			<-t.Context().Done()
		}
		return eventlog.Position{Commit: n}, nil
	}}
	ctx, cancel := context.WithTimeout(Arrived(t.Context()), 10*time.Second)
	defer cancel()
	time.Sleep(time.Millisecond)
	first, _ := f.position(ctx)
	go func() { _, _ = f.position(t.Context()) }()
	<-asked
	if second, err := f.position(ctx); err != nil || second != first {
		t.Errorf("the fence went from %v to %v (%v)", first, second, err)
	}
}

func TestAFailedCallIsNotKeptOnceAnotherHasSucceeded(t *testing.T) {
	var calls atomic.Uint64
	f := fence{head: func(context.Context) (eventlog.Position, error) {
		if calls.Add(1) == 1 {
			return eventlog.Position{}, eventlog.ErrUnavailable
		}
		return eventlog.Position{Commit: 7}, nil
	}}
	long := Arrived(t.Context())
	time.Sleep(time.Millisecond)
	if _, err := f.position(long); err == nil {
		t.Fatal("the outage was not reported")
	}
	_, _ = f.position(t.Context())
	if got, err := f.position(long); err != nil || got.Commit != 7 {
		t.Errorf("after the outage the fence is %v (%v)", got, err)
	}
}
