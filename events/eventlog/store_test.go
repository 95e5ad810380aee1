package eventlog_test

import (
	"context"
	"fmt"
	"iter"
	"log/slog"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/embedded"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/storage/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

// store is an open log, with shorthands that fail the test on any error.
type store struct {
	*eventlog.Log
	*eventlog.Reader
	t   testing.TB
	ctx context.Context // ends a test that would otherwise wait for ever
	url string
}

func open(t testing.TB, url string) *store {
	t.Helper()
	log, err := eventlog.Open(url, slog.New(slog.DiscardHandler))
	check(t, err)
	t.Cleanup(func() { check(t, log.Close()) })
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return &store{Log: log, Reader: log.Reader(), t: t, ctx: ctx, url: url}
}

func serve(t testing.TB, postgresURL string, opts ...embedded.Option) string {
	t.Helper()
	server, err := embedded.Start(t.Context(), postgresURL, slog.New(slog.DiscardHandler), opts...)
	check(t, err)
	t.Cleanup(func() { check(t, server.Close()) })
	return server.URL()
}

func openEmbedded(t testing.TB, opts ...embedded.Option) *store {
	t.Helper()
	return open(t, serve(t, pgtest.URL(t), opts...))
}

func (s *store) append(stream string, expected int64, batch []events.Stored) eventlog.Appended {
	s.t.Helper()
	appended, err := s.Append(s.ctx, stream, expected, batch)
	check(s.t, err)
	return appended
}

func (s *store) head() eventlog.Position {
	s.t.Helper()
	head, err := s.Head(s.ctx)
	check(s.t, err)
	return head
}

func (s *store) collect(read iter.Seq2[eventlog.Record, error]) (records []eventlog.Record) {
	s.t.Helper()
	for record, err := range read {
		check(s.t, err)
		records = append(records, record)
	}
	return records
}

func (s *store) stream(name string) []eventlog.Record {
	s.t.Helper()
	return s.collect(s.Read(s.ctx, name, 0, 0))
}

// take follows in the background, and delivers the first n events that are ours.
func take(follow iter.Seq[eventlog.Record], n int) <-chan []eventlog.Record {
	taken := make(chan []eventlog.Record, 1)
	go func() {
		var records []eventlog.Record
		for record := range follow {
			if record.Ours() {
				records = append(records, record)
			}
			if len(records) == n {
				break
			}
		}
		taken <- records
	}()
	return taken
}

func ours(records []eventlog.Record) (kept []eventlog.Record) {
	for _, record := range records {
		if record.Ours() {
			kept = append(kept, record)
		}
	}
	return kept
}

func newStream() string {
	return "custody.test-" + uuid.NewString()
}

func batchOf(n int) []events.Stored {
	batch := make([]events.Stored, n)
	for i := range batch {
		batch[i] = events.Stored{
			ID: uuid.New(), Type: "thing.happened.v1", Metadata: []byte(`{"actor":"ann"}`), Data: fmt.Appendf(nil, `{"n":%d}`, i),
		}
	}
	return batch
}

// batchOfSize returns one event that counts exactly size towards the limit.
func batchOfSize(size int) []events.Stored {
	batch := batchOf(1)
	batch[0].Data = nil
	batch[0].Data = []byte(`"` + strings.Repeat("x", size-eventlog.Size(batch[0])-2) + `"`)
	return batch
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same(t testing.TB, what string, got, want []eventlog.Record) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: got %d events, want %d", what, len(got), len(want))
	}
	for i := range got {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("%s: event %d is %s@%d at %v, want %s@%d at %v, or their contents differ", what, i,
				got[i].Stream, got[i].Revision, got[i].Position, want[i].Stream, want[i].Revision, want[i].Position)
		}
	}
}

// holds checks that the stream consists of exactly the given events, byte for byte.
func (s *store) holds(stream string, batch []events.Stored) {
	s.t.Helper()
	got := s.stream(stream)
	want := make([]eventlog.Record, len(batch))
	for i, e := range batch {
		e.Stream, e.Revision = stream, int64(i)
		want[i].Stored = e
	}
	for i := range got {
		got[i].Position = eventlog.Position{}
	}
	same(s.t, stream, got, want)
}
