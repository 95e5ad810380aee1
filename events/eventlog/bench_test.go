package eventlog_test

import (
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/storage/postgres/pgtest"
)

// ingestBatch resembles the decisions on a large bundle: 8,800 events of 1.6 KB.
func ingestBatch() []events.Stored {
	batch := batchOf(8800)
	for i := range batch {
		data := []byte("{")
		for field := range 38 {
			data = fmt.Appendf(data, `"field_%d":%q,`, field, rand.Text()+"text")
		}
		batch[i].Data = append(data, `"end":true}`...)
	}
	return batch
}

// BenchmarkIngest appends in chunks of 512 KiB, until a subscriber has it all.
func BenchmarkIngest(b *testing.B) {
	s, batch := openEmbedded(b), ingestBatch()
	for b.Loop() {
		stream, expected := newStream(), eventlog.NoStream
		followed := take(s.FollowAll(s.ctx, s.head()), len(batch))
		for chunk := range slices.Chunk(batch, 512<<10/eventlog.Size(batch[0])) {
			for i := range chunk {
				chunk[i].ID = uuid.New()
			}
			expected = s.append(stream, expected, chunk).Revision
		}
		<-followed
	}
}

// BenchmarkPlainCopy is the floor for BenchmarkIngest: the same data, one COPY, no index, no reader.
func BenchmarkPlainCopy(b *testing.B) {
	batch := ingestBatch()
	conn, err := pgx.Connect(b.Context(), pgtest.URL(b))
	check(b, err)
	defer conn.Close(b.Context())
	_, err = conn.Exec(b.Context(), "CREATE TABLE plain (data bytea)")
	check(b, err)
	for b.Loop() {
		_, err := conn.CopyFrom(b.Context(), pgx.Identifier{"plain"}, []string{"data"},
			pgx.CopyFromSlice(len(batch), func(i int) ([]any, error) { return []any{batch[i].Data}, nil }))
		check(b, err)
	}
}

// BenchmarkAppend appends single events while the whole log is followed.
func BenchmarkAppend(b *testing.B) {
	for _, load := range []struct{ writers, idle int }{{1, 0}, {32, 0}, {32, 1000}} {
		b.Run(fmt.Sprintf("writers=%d/idle=%d", load.writers, load.idle), func(b *testing.B) {
			s := openEmbedded(b)
			for range load.idle {
				take(s.Follow(s.ctx, newStream(), eventlog.NoStream), 1)
			}
			s.append(newStream(), eventlog.NoStream, batchOf(1))
			followed := take(s.FollowAll(s.ctx, s.head()), b.N)
			b.ResetTimer()

			var started atomic.Int64
			var writers sync.WaitGroup
			for range load.writers {
				writers.Go(func() {
					for stream, expected := newStream(), eventlog.NoStream; started.Add(1) <= int64(b.N); expected++ {
						if _, err := s.Append(s.ctx, stream, expected, batchOf(1)); err != nil {
							b.Error(err)
						}
					}
				})
			}
			writers.Wait()
			<-followed
		})
	}
}

// BenchmarkRead looks things up in a log that was empty when its queries were planned.
func BenchmarkRead(b *testing.B) {
	s, stream := openEmbedded(b), newStream()
	head := func() { s.head() }
	newest := func() {
		for _, err := range s.ReadBack(s.ctx, stream) {
			check(b, err)
			break
		}
	}
	head()
	newest()
	for range 20 {
		s.append(stream, eventlog.AnyRevision, batchOf(5000))
	}
	for _, read := range []struct {
		name string
		do   func()
	}{{"Head", head}, {"Newest", newest}, {"All100000", func() { s.collect(s.ReadAll(s.ctx, eventlog.Position{})) }}} {
		b.Run(read.name, func(b *testing.B) {
			for b.Loop() {
				read.do()
			}
		})
	}
}
