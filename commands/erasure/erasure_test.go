package erasure

import (
	"log/slog"
	"os"
	"slices"
	"testing"

	"github.com/google/uuid"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/embedded"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

func TestABatchIDThatIsNoUUIDIsRefused(t *testing.T) {
	for _, id := range []string{"", "yesterday"} {
		_, err := new(Commands).EraseBatch(t.Context(), auth.System("acme"), id, "Sent by mistake")
		if fault.KindOf(err) != fault.KindInvalid || fault.Message(err) != "batch_id must be a UUID" {
			t.Errorf("%q: got %v", id, err)
		}
	}
}

func TestAJobThatIsGivenUpIsFollowedByAnother(t *testing.T) {
	logger := slog.New(slog.DiscardHandler)
	server, err := embedded.Start(t.Context(), pgtest.URL(t), logger)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	log, err := eventlog.Open(server.URL(), logger)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	c := New(commands.NewStore(log, log.Reader()), nil, nil, nil)

	first := events.ErasureMade{ErasureID: uuid.NewString(), JobID: uuid.NewString(), Hashes: []string{"ab"}, NamedBy: []int64{7}}
	j := &runner.Job{ID: first.JobID, Request: events.Recorded{Envelope: events.Envelope{Tenant: "acme"}, Event: first}}
	for range 2 {
		if err := c.Job().GiveUp(t.Context(), j, "the blob store is down"); err != nil {
			t.Fatal(err)
		}
	}
	next, err := c.folds.Load(t.Context(), events.ErasureStream(commands.DerivedID(first.ErasureID, "again")))
	if err != nil || next.JobID == "" || next.JobID == first.JobID || !slices.Equal(next.Hashes, first.Hashes) {
		t.Errorf("got %+v, %v; want a new job for the same hashes", next, err)
	}
}
