package queries

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/custody/custody/internal/storage/rowkey"
)

// slowSender answers a group with its own keys, after a time.
func slowSender(takes time.Duration) groupSender {
	return func(ctx context.Context, keys []any) (view, any, error) {
		select {
		case <-time.After(takes):
			return view{}, slices.Clone(keys), nil
		case <-ctx.Done():
			return view{}, nil, ctx.Err()
		}
	}
}

func TestReadsThatArriveDuringARoundTripShareTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		all, acme, send := groups{newest: map[groupKind]*group{}}, groupKind{tenant: "acme"}, slowSender(time.Millisecond)
		first, _ := all.join(acme, rowkey.Key{1}, send)
		synctest.Wait()
		second, _ := all.join(acme, rowkey.Key{2}, send)
		synctest.Wait()
		third, place := all.join(acme, rowkey.Key{3}, send)
		foreign, _ := all.join(groupKind{tenant: "globex"}, rowkey.Key{4}, send)
		if second == first || third != second || foreign == second {
			t.Fatal("only the second and the third read may share a group")
		}
		if err := all.await(t.Context(), third); err != nil || third.found.([]any)[place] != (rowkey.Key{3}) {
			t.Errorf("found %v at %d (%v)", third.found, place, err)
		}
		if len(all.newest) != 0 {
			t.Errorf("%d answered groups are kept", len(all.newest))
		}
	})
}

func TestAStuckRoundTripHoldsNoOneElseUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		all, start := groups{newest: map[groupKind]*group{}}, time.Now()
		stuck, _ := all.join(groupKind{}, rowkey.Key{1}, slowSender(time.Hour))
		synctest.Wait()
		next, _ := all.join(groupKind{}, rowkey.Key{2}, slowSender(0))
		if err := all.await(t.Context(), next); err != nil || time.Since(start) > groupPatience {
			t.Errorf("answered after %s (%v)", time.Since(start), err)
		}
		<-stuck.done
	})
}

func TestOnlyTheLastCallerToLeaveCancelsAGroup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		all, send := groups{newest: map[groupKind]*group{}}, slowSender(time.Hour)
		gone, leave := context.WithCancel(t.Context())
		leave()
		ahead, _ := all.join(groupKind{}, rowkey.Key{1}, send)
		synctest.Wait()
		shared, _ := all.join(groupKind{}, rowkey.Key{2}, send)
		all.join(groupKind{}, rowkey.Key{3}, send)

		if err := errors.Join(all.await(gone, ahead), all.await(gone, shared)); !errors.Is(err, context.Canceled) {
			t.Errorf("those who left got %v", err)
		}
		if <-ahead.done; !errors.Is(ahead.err, context.Canceled) {
			t.Errorf("a group that no one waits for ended with %v", ahead.err)
		}
		if err := all.await(t.Context(), shared); err != nil {
			t.Errorf("the caller who stayed got %v", err)
		}
	})
}
