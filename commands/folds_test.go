package commands_test

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/embedded"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

const stream = events.StreamPrefix + "notes"

// notes is the contents of a stream's notes, end to end.
type notes string

func (n notes) Evolve(e events.Recorded) notes { return n + notes(e.Event.(events.NoteAdded).Content) }

type decider = func(notes) ([]events.Event, error)

func add(contents ...string) decider {
	return func(notes) (batch []events.Event, _ error) {
		for _, content := range contents {
			batch = append(batch, events.NoteAdded{Content: content})
		}
		return batch, nil
	}
}

// process has a cache of its own, as each server on one log has.
type process struct {
	t     *testing.T
	folds *commands.Folds[notes]
}

func newProcess(t *testing.T, appender commands.Appender, log *eventlog.Log) process {
	return process{t, commands.NewFolds[notes](commands.NewStore(appender, log.Reader()))}
}

func twoProcesses(t *testing.T) (ours, theirs process) {
	log := openLog(t)
	return newProcess(t, log, log), newProcess(t, log, log)
}

func openLog(t *testing.T) *eventlog.Log {
	logger := slog.New(slog.DiscardHandler)
	server, err := embedded.Start(t.Context(), pgtest.URL(t), logger)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	log, err := eventlog.Open(server.URL(), logger)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { log.Close() })
	return log
}

func (p process) decide(decide decider) (notes, error) {
	return p.folds.Decide(p.t.Context(), auth.System("acme"), stream, decide)
}

func (p process) decides(decide decider, want notes) {
	p.t.Helper()
	if got, err := p.decide(decide); got != want || err != nil {
		p.t.Fatalf("decided %q, %v; want %q", got, err, want)
	}
}

func (p process) loads(want notes) {
	p.t.Helper()
	if got, err := p.folds.Load(p.t.Context(), stream); got != want || err != nil {
		p.t.Fatalf("loaded %q, %v; want %q", got, err, want)
	}
}

func TestACurrentCacheIsDecidedOnOnce(t *testing.T) {
	ours, theirs := twoProcesses(t)
	ours.loads("")
	ours.decides(add("a", "b"), "ab")
	var calls int
	ours.decides(func(n notes) ([]events.Event, error) { calls++; return add("c")(n) }, "abc")
	if calls != 1 {
		t.Errorf("decided %d times", calls)
	}
	theirs.decides(add("d"), "abcd")
	ours.loads("abcd")
}

func TestAConflictIsDecidedAgainOnWhatWon(t *testing.T) {
	ours, theirs := twoProcesses(t)
	ours.decides(add("a"), "a")
	ours.decides(func(n notes) ([]events.Event, error) {
		if len(n) < 3 {
			theirs.decides(add("b"), n+"b")
		}
		return add("(after " + string(n) + ")")(n)
	}, "abb(after abb)")
	theirs.loads("abb(after abb)")
}

func TestOnlyThePresentStateCanRefuse(t *testing.T) {
	ours, theirs := twoProcesses(t)
	errShut := errors.New("shut")
	ifOpen := func(n notes) ([]events.Event, error) {
		if !strings.HasSuffix(string(n), "open") {
			return []events.Event{events.NoteAdded{Content: "never stored"}}, errShut
		}
		return add(",shut")(n)
	}
	ours.decides(add("shut"), "shut")
	theirs.decides(add(",open"), "shut,open")
	ours.decides(ifOpen, "shut,open,shut")

	if got, err := theirs.decide(ifOpen); !errors.Is(err, errShut) || got != "shut,open,shut" {
		t.Errorf("a cache that was still open gave %q, %v", got, err)
	}
	ours.loads("shut,open,shut")
}

func TestOnlyThePresentStateCanNeedNoChange(t *testing.T) {
	ours, theirs := twoProcesses(t)
	endInA := func(n notes) ([]events.Event, error) {
		if strings.HasSuffix(string(n), "a") {
			return nil, nil
		}
		return add("a")(n)
	}
	ours.decides(endInA, "a")
	ours.decides(endInA, "a")
	theirs.decides(add("b"), "ab")
	ours.decides(endInA, "aba")
}

func TestConcurrentDecidersEachSeeAllBeforeThem(t *testing.T) {
	ours, theirs := twoProcesses(t)
	var all sync.WaitGroup
	var want notes
	for i := range 20 {
		want += notes(strconv.Itoa(i) + ",")
		all.Go(func() {
			_, err := []process{ours, theirs}[i%2].decide(func(n notes) ([]events.Event, error) {
				return add(strconv.Itoa(strings.Count(string(n), ",")) + ",")(n)
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	ours.loads(want)
}

func TestEndlessConflictsEndAsUnavailable(t *testing.T) {
	ours, theirs := twoProcesses(t)
	var won notes
	_, err := ours.decide(func(n notes) ([]events.Event, error) {
		won += "b"
		theirs.decides(add("b"), won)
		return add("a")(n)
	})
	if fault.KindOf(err) != fault.KindUnavailable {
		t.Errorf("got %v", err)
	}
	ours.loads(won)
}

// unanswered appends, and then loses the answer.
type unanswered struct{ *eventlog.Log }

func (u unanswered) Append(ctx context.Context, stream string, expected int64, batch []events.Stored) (eventlog.Appended, error) {
	_, err := u.Log.Append(ctx, stream, expected, batch)
	return eventlog.Appended{}, errors.Join(err, eventlog.ErrUnavailable)
}

func TestAnAppendWithoutAnAnswerIsNotRepeated(t *testing.T) {
	log := openLog(t)
	ours := newProcess(t, unanswered{log}, log)
	if got, err := ours.decide(add("a")); got != "" || fault.KindOf(err) != fault.KindUnavailable {
		t.Errorf("got %q, %v", got, err)
	}
	ours.loads("a")
}

func TestWaitingForATurnEndsWithTheContextAndHoldsUpNoOtherStream(t *testing.T) {
	ours, _ := twoProcesses(t)
	ours.decides(func(n notes) ([]events.Event, error) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := ours.folds.Load(ctx, stream); !errors.Is(err, context.Canceled) {
			t.Errorf("the same stream: %v", err)
		}
		if got, err := ours.folds.Decide(t.Context(), auth.System("acme"), stream+"-other", add("b")); got != "b" || err != nil {
			t.Errorf("another stream: %q, %v", got, err)
		}
		return add("a")(n)
	}, "a")
}
