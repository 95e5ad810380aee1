package eventlog_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"

	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/storage/postgres/pgtest"
)

func TestContractOfTheEmbeddedStore(t *testing.T) {
	t.Parallel()
	contract(t, serve(t, pgtest.URL(t)))
}

func TestContractOfEventStoreDB(t *testing.T) {
	url := os.Getenv("CUSTODY_TEST_EVENTSTORE_URL")
	if url == "" {
		t.Skip("set CUSTODY_TEST_EVENTSTORE_URL to run the contract, as an admin, against an EventStoreDB that is used for nothing else")
	}
	contract(t, url)
}

// contract is what every store must do. It does not need the store to be empty.
func contract(t *testing.T, url string) {
	for name, test := range map[string]func(*testing.T, *store){
		"events come back byte for byte":        keepsBytes,
		"a wrong revision conflicts":            conflicts,
		"one of many rivals wins":               oneRivalWins,
		"a repeated append lands once":          repeatLandsOnce,
		"an append may reach the size limit":    sizeLimit,
		"a stream is read in ranges":            readsRanges,
		"long streams are read across pages":    readsPages,
		"a position names one event":            findsPositions,
		"system events pass by":                 systemEvents,
		"a stream is followed from any place":   followsStream,
		"no event is skipped under 32 writers":  skipsNothing,
		"following ends with context and close": followingEnds,
	} {
		t.Run(name, func(t *testing.T) { test(t, open(t, url)) })
	}
}

func keepsBytes(t *testing.T, s *store) {
	stream, batch := newStream(), batchOf(3)
	batch[1].Data = []byte(`{ "nul":"\u0000", "big":1e200000, "escaped":"\u003c\/é" }`)
	appended := s.append(stream, eventlog.NoStream, batch)

	s.holds(stream, batch)
	if want := (eventlog.Appended{Revision: 2, Position: s.stream(stream)[2].Position}); appended != want {
		t.Errorf("appended %+v, want %+v", appended, want)
	}
	if head := s.head(); head.Compare(appended.Position) < 0 {
		t.Errorf("the head %v is before the acknowledged %v", head, appended.Position)
	}
}

func conflicts(t *testing.T, s *store) {
	stream, batch := newStream(), batchOf(4)
	refused := func(expected int64) {
		t.Helper()
		if _, err := s.Append(s.ctx, stream, expected, batchOf(1)); !errors.Is(err, eventlog.ErrConflict) {
			t.Errorf("expecting %d: got %v, want a conflict", expected, err)
		}
	}
	refused(0)
	s.append(stream, eventlog.NoStream, batch[:2])
	refused(eventlog.NoStream)
	refused(0)
	refused(2)
	s.append(stream, 1, batch[2:3])
	s.append(stream, eventlog.AnyRevision, batch[3:])
	s.holds(stream, batch)
}

func oneRivalWins(t *testing.T, s *store) {
	stream := newStream()
	var wins atomic.Int32
	var rivals sync.WaitGroup
	for range 32 {
		rivals.Go(func() {
			if _, err := s.Append(s.ctx, stream, eventlog.NoStream, batchOf(2)); err == nil {
				wins.Add(1)
			} else if !errors.Is(err, eventlog.ErrConflict) {
				t.Error(err)
			}
		})
	}
	rivals.Wait()
	if stored := len(s.stream(stream)); wins.Load() != 1 || stored != 2 {
		t.Errorf("%d rivals won and %d events landed, want 1 and 2", wins.Load(), stored)
	}
}

func repeatLandsOnce(t *testing.T, s *store) {
	stream, batch := newStream(), batchOf(5)
	first := s.append(stream, eventlog.NoStream, batch[:2])
	second := s.append(stream, 1, batch[2:])

	if again := s.append(stream, eventlog.NoStream, batch[:2]); again != first {
		t.Errorf("the repeat of the first append gave %+v, want %+v", again, first)
	}
	if again := s.append(stream, 1, batch[2:]); again != second {
		t.Errorf("the repeat of the second append gave %+v, want %+v", again, second)
	}
	if _, err := s.Append(s.ctx, stream, 1, slices.Concat(batch[2:3], batchOf(1))); !errors.Is(err, eventlog.ErrConflict) {
		t.Errorf("half a repeat gave %v, want a conflict", err)
	}
	s.holds(stream, batch)
}

func sizeLimit(t *testing.T, s *store) {
	stream, largest := newStream(), batchOfSize(eventlog.MaxAppendBytes)
	s.append(stream, eventlog.NoStream, largest)

	const half = eventlog.MaxAppendBytes / 2
	if _, err := s.Append(s.ctx, stream, 0, slices.Concat(batchOfSize(half), batchOfSize(half+1))); !errors.Is(err, eventlog.ErrTooLarge) {
		t.Errorf("one byte more gave %v, want too large", err)
	}
	s.holds(stream, largest)
}

func readsRanges(t *testing.T, s *store) {
	stream := newStream()
	s.append(stream, eventlog.NoStream, batchOf(5))
	all := s.stream(stream)

	same(t, "the middle", s.collect(s.Read(s.ctx, stream, 1, 3)), all[1:4])
	same(t, "the rest", s.collect(s.Read(s.ctx, stream, 3, 0)), all[3:])
	same(t, "more than there is", s.collect(s.Read(s.ctx, stream, 4, 9)), all[4:])
	same(t, "beyond the end", s.collect(s.Read(s.ctx, stream, 5, 0)), nil)
	for _, missing := range []string{newStream(), "custody.no\x00such", "$all", ""} {
		same(t, "a missing stream", s.stream(missing), nil)
		same(t, "a missing stream, backwards", s.collect(s.ReadBack(s.ctx, missing)), nil)
	}
}

func readsPages(t *testing.T, s *store) {
	start, stream, batch := s.head(), newStream(), batchOf(2100)
	s.append(stream, eventlog.NoStream, batch)
	for range 7 {
		large := batchOfSize(700 << 10)
		s.append(stream, int64(len(batch)-1), large)
		batch = append(batch, large...)
	}
	s.holds(stream, batch)

	all := s.stream(stream)
	same(t, "a limit beyond one page", s.collect(s.Read(s.ctx, stream, 10, 1500)), all[10:1510])
	same(t, "the whole log", ours(s.collect(s.ReadAll(s.ctx, start))), all)
	same(t, "the log after an event", ours(s.collect(s.ReadAll(s.ctx, all[2100].Position))), all[2101:])
	slices.Reverse(all)
	same(t, "backwards", s.collect(s.ReadBack(s.ctx, stream)), all)
}

func findsPositions(t *testing.T, s *store) {
	stream := newStream()
	s.append(stream, eventlog.NoStream, batchOf(2))
	first := s.stream(stream)[0]

	got, _, err := s.At(s.ctx, first.Position)
	check(t, err)
	same(t, "the event at its position", []eventlog.Record{got}, []eventlog.Record{first})

	inside := eventlog.Position{Commit: first.Position.Commit + 1, Prepare: first.Position.Prepare + 1}
	for _, nowhere := range []eventlog.Position{{}, inside, {Commit: 1 << 60, Prepare: 1 << 60}} {
		if _, found, err := s.At(s.ctx, nowhere); found || err != nil {
			t.Errorf("at %v: found %t, error %v; want neither", nowhere, found, err)
		}
	}
	for record, err := range s.ReadAll(s.ctx, inside) {
		if err == nil {
			t.Errorf("a read from inside an event gave the one at %v", record.Position)
		}
	}
}

func systemEvents(t *testing.T, s *store) {
	start, stream := s.head(), newStream()
	followed := take(s.FollowAll(s.ctx, start), 2)
	s.append(stream, eventlog.NoStream, batchOf(1))
	appendForeign(s, "$$"+stream, "$metadata")
	s.append(stream, 0, batchOf(1))
	last := appendForeign(s, "another-application", "Noted")

	all := s.collect(s.ReadAll(s.ctx, start))
	same(t, "read", ours(all), s.stream(stream))
	same(t, "followed", <-followed, s.stream(stream))
	if !slices.ContainsFunc(all, func(r eventlog.Record) bool { return r.Type == "$metadata" }) {
		t.Error("the system event was not yielded")
	}
	if s.head().Compare(last) < 0 || all[len(all)-1].Position.Compare(last) < 0 {
		t.Error("the head and the read must both reach a foreign event")
	}
}

// appendForeign writes what Append would refuse, as the store itself or another application does.
func appendForeign(s *store, stream, kind string) eventlog.Position {
	url, socket := s.url, strings.HasPrefix(s.url, "unix:")
	if socket {
		url = "esdb://socket?tls=false"
	}
	config, err := esdb.ParseConnectionString(url)
	check(s.t, err)
	if socket {
		config.Address = s.url
	}
	config.Logger = esdb.NoopLogging()
	client, err := esdb.NewClient(config)
	check(s.t, err)
	defer client.Close()

	result, err := client.AppendToStream(s.ctx, stream, esdb.AppendToStreamOptions{},
		esdb.EventData{EventType: kind, ContentType: esdb.ContentTypeJson, Data: []byte("{}")})
	check(s.t, err)
	return eventlog.Position{Commit: result.CommitPosition, Prepare: result.PreparePosition}
}

func followsStream(t *testing.T, s *store) {
	stream := newStream()
	beforeItExists := take(s.Follow(s.ctx, stream, eventlog.NoStream), 5)
	s.append(stream, eventlog.NoStream, batchOf(3))
	fromTheMiddle := take(s.Follow(s.ctx, stream, 0), 4)
	fromTheEnd := take(s.Follow(s.ctx, stream, 2), 2)
	s.append(newStream(), eventlog.NoStream, batchOf(1))
	s.append(stream, 2, batchOf(2))

	all := s.stream(stream)
	same(t, "from before it existed", <-beforeItExists, all)
	same(t, "from the middle", <-fromTheMiddle, all[1:])
	same(t, "from the end", <-fromTheEnd, all[3:])
}

func skipsNothing(t *testing.T, s *store) {
	raceWriters(t, s)
}

// raceWriters spreads 32 writers over the stores, which share a log, and follows it through each.
func raceWriters(t *testing.T, stores ...*store) {
	const writers, each = 32, 25
	start := stores[0].head()
	var followers []<-chan []eventlog.Record
	for _, s := range stores {
		followers = append(followers, take(s.FollowAll(s.ctx, start), writers*each))
	}
	var group sync.WaitGroup
	for w := range writers {
		group.Go(func() {
			s, stream := stores[w%len(stores)], newStream()
			for revision := range int64(each) {
				if _, err := s.Append(s.ctx, stream, revision-1, batchOf(1)); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	group.Wait()

	all := ours(stores[0].collect(stores[0].ReadAll(stores[0].ctx, start)))
	if len(all) != writers*each {
		t.Fatalf("the log holds %d events, want %d", len(all), writers*each)
	}
	for _, followed := range followers {
		same(t, "followed", <-followed, all)
	}
}

func followingEnds(t *testing.T, s *store) {
	ctx, cancel := context.WithCancel(s.ctx)
	cancelled := take(s.Follow(ctx, newStream(), eventlog.NoStream), 1)
	closed := take(s.Follow(s.ctx, newStream(), eventlog.NoStream), 1)
	impossible := take(s.Follow(s.ctx, "no such name", eventlog.NoStream), 1)
	s.head()

	cancel()
	same(t, "cancelled", <-cancelled, nil)
	check(t, s.Close())
	same(t, "closed", <-closed, nil)
	same(t, "an impossible name", <-impossible, nil)
	check(t, s.ctx.Err())
	if _, err := s.Append(s.ctx, newStream(), eventlog.NoStream, batchOf(1)); !errors.Is(err, eventlog.ErrUnavailable) {
		t.Errorf("an append after Close gave %v, want unavailable", err)
	}
}
