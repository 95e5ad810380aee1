package eventlog_test

import (
	"testing"
	"time"

	"github.com/custody/custody/events/embedded"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/storage/postgres/pgtest"
)

func TestTwoEmbeddedServersShareOneLog(t *testing.T) {
	t.Parallel()
	// Without the poll, only a notice can wake the other server's subscriptions.
	database, noPoll := pgtest.URL(t), embedded.WithPollInterval(time.Hour)
	a, b := open(t, serve(t, database, noPoll)), open(t, serve(t, database, noPoll))
	raceWriters(t, a, b)

	stream := newStream()
	a.append(stream, eventlog.NoStream, batchOf(1))
	for record := range b.Follow(b.ctx, stream, eventlog.NoStream) {
		if record.Revision == 3 {
			return
		}
		a.append(stream, record.Revision, batchOf(1))
	}
	t.Error("the second server never heard of the first one's append")
}
