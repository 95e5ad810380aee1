package limiter_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/custody/custody/internal/platform/limiter"
)

func TestATenantThatFillsItsShareAndItsQueueLeavesRoomForOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		uploads := limiter.NewPerTenant(16, time.Second, "16 uploads", "--max-uploads")
		for range 200 {
			go func() { _, _ = uploads.Acquire(t.Context(), "acme", 1) }()
		}
		synctest.Wait()
		if _, err := uploads.TryAcquire("acme", 1); !errors.Is(err, limiter.ErrBusy) {
			t.Errorf("past its share: %v", err)
		}
		others, err := uploads.TryAcquire("globex", 4)
		if err != nil {
			t.Fatalf("another tenant: %v", err)
		}

		start := time.Now()
		if _, err := uploads.Acquire(t.Context(), "initech", 16); !errors.Is(err, limiter.ErrBusy) || time.Since(start) != time.Second {
			t.Errorf("past the room of all: %v after %s", err, time.Since(start))
		}
		others.Release()
		others.Release()
		if _, err := uploads.TryAcquire("initech", 4); err != nil {
			t.Errorf("a refusal kept the tenant's room: %v", err)
		}
		if _, err := uploads.TryAcquire("globex", 1); !errors.Is(err, limiter.ErrBusy) {
			t.Errorf("a second release made room: %v", err)
		}
	})
}

func TestWhatOutweighsAShareTakesOnlyThat(t *testing.T) {
	memory := limiter.NewPerTenant(100, 0, "100 bytes", "--max-memory")
	large, err := memory.TryAcquire("acme", 1000)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := memory.TryAcquire("globex", 25); err != nil {
		t.Errorf("another tenant: %v", err)
	}
	large.Release()
	if _, err := memory.TryAcquire("acme", 100); err != nil {
		t.Errorf("after the release: %v", err)
	}
}

func TestAPermitThatShrinksLeavesTheRestToOthers(t *testing.T) {
	room := limiter.NewPerTenant(100, 0, "100 bytes", "--max-export-memory")
	held, _ := room.TryAcquire("acme", 100)
	held.Shrink(25)
	held.Shrink(50)
	for _, want := range []struct {
		tenant string
		weight int64
		fits   bool
	}{{"acme", 76, false}, {"globex", 100, true}, {"acme", 1, false}} {
		if _, err := room.TryAcquire(want.tenant, want.weight); (err == nil) != want.fits {
			t.Errorf("%+v: %v", want, err)
		}
	}
}
