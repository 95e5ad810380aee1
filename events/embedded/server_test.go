package embedded

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/custody/custody/internal/storage/postgres/pgtest"
)

// The contract that this store shares with EventStoreDB is tested in package eventlog.
// These tests speak the protocol directly, to reach what that package never sends.
func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type fixture struct {
	*Server
	t      *testing.T
	ctx    context.Context
	client streams.StreamsClient
}

func start(t *testing.T, postgresURL string, opts ...Option) fixture {
	server, err := Start(t.Context(), postgresURL, slog.New(slog.DiscardHandler), opts...)
	check(t, err)
	conn, err := grpc.NewClient(server.URL(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	check(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(func() {
		cancel()
		check(t, errors.Join(conn.Close(), server.Close()))
	})
	return fixture{Server: server, t: t, ctx: ctx, client: streams.NewStreamsClient(conn)}
}

func (f fixture) append(stream, contentType string, size int) error {
	call, err := f.client.Append(f.ctx)
	check(f.t, err)
	// A refusal may break off the sending. CloseAndRecv reports it.
	_ = call.Send(&streams.AppendReq{Content: &streams.AppendReq_Options_{Options: &streams.AppendReq_Options{
		StreamIdentifier:       &shared.StreamIdentifier{StreamName: []byte(stream)},
		ExpectedStreamRevision: &streams.AppendReq_Options_Any{},
	}}})
	_ = call.Send(&streams.AppendReq{Content: &streams.AppendReq_ProposedMessage_{ProposedMessage: &streams.AppendReq_ProposedMessage{
		Id:       encodeID(uuid.New(), true),
		Metadata: map[string]string{keyType: "t", keyContentType: contentType},
		Data:     make([]byte, size),
	}}})
	_, err = call.CloseAndRecv()
	return err
}

// subscribe returns once the subscription to the start of the stream is confirmed.
func (f fixture) subscribe(stream string) streams.Streams_ReadClient {
	call, err := f.client.Read(f.ctx, &streams.ReadReq{Options: &streams.ReadReq_Options{
		CountOption: &streams.ReadReq_Options_Subscription{Subscription: &streams.ReadReq_Options_SubscriptionOptions{}},
		StreamOption: &streams.ReadReq_Options_Stream{Stream: &streams.ReadReq_Options_StreamOptions{
			StreamIdentifier: &shared.StreamIdentifier{StreamName: []byte(stream)},
			RevisionOption:   &streams.ReadReq_Options_StreamOptions_Start{},
		}},
	}})
	check(f.t, err)
	if first, err := call.Recv(); first.GetConfirmation() == nil {
		f.t.Fatalf("got %v and %v, want a confirmation", first, err)
	}
	return call
}

func (f fixture) exec(sql string) {
	_, err := f.pool.Exec(f.ctx, sql)
	check(f.t, err)
}

// settle waits until the server makes no more queries.
func (f fixture) settle() {
	for before := int64(-1); before != f.pool.Stat().AcquireCount() || f.pool.Stat().AcquiredConns() > 0; {
		check(f.t, f.ctx.Err())
		before = f.pool.Stat().AcquireCount()
		time.Sleep(200 * time.Millisecond)
	}
}

func TestServersMayStartAtOnce(t *testing.T) {
	database := pgtest.URL(t)
	var starts sync.WaitGroup
	for range 6 {
		starts.Go(func() {
			server, err := Start(t.Context(), database, slog.New(slog.DiscardHandler))
			if err == nil {
				err = server.Close()
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	starts.Wait()
}

func TestTheLogOutlivesItsServerWhateverTheDefaults(t *testing.T) {
	database := pgtest.URL(t)
	first := start(t, database)
	check(t, first.append("kept", contentJSON, 3))
	first.exec(`DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET synchronous_commit = off', current_database()); END $$`)
	check(t, first.Close())

	second := start(t, database)
	reply, err := second.subscribe("kept").Recv()
	check(t, err)
	if got := len(reply.GetEvent().GetEvent().GetData()); got != 3 {
		t.Errorf("got %d bytes, want 3", got)
	}
	var setting string
	check(t, second.pool.QueryRow(second.ctx, "SHOW synchronous_commit").Scan(&setting))
	if setting != "on" {
		t.Errorf("synchronous_commit is %s", setting)
	}
}

func TestRefusals(t *testing.T) {
	f := start(t, pgtest.URL(t))
	_, deleted := f.client.Delete(f.ctx, &streams.DeleteReq{})
	for name, c := range map[string]struct {
		err  error
		want codes.Code
	}{
		"an empty payload": {f.append("s", contentJSON, 0), codes.OK},
		"too large":        {f.append("s", contentJSON, maxAppendBytes), codes.InvalidArgument},
		"no name":          {f.append("", contentJSON, 1), codes.InvalidArgument},
		"a NUL in a name":  {f.append("s\x00", contentJSON, 1), codes.InvalidArgument},
		"a long name":      {f.append(strings.Repeat("s", maxNameBytes+1), contentJSON, 1), codes.InvalidArgument},
		"binary content":   {f.append("s", "application/octet-stream", 1), codes.Unimplemented},
		"delete":           {deleted, codes.Unimplemented},
	} {
		if status.Code(c.err) != c.want {
			t.Errorf("%s: got %v, want %v", name, c.err, c.want)
		}
	}
}

func TestAFullDiskIsAPassingFault(t *testing.T) {
	f := start(t, pgtest.URL(t))
	f.exec(`CREATE FUNCTION disk_full() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
		CREATE TRIGGER disk_full BEFORE INSERT ON custody_log.event EXECUTE FUNCTION disk_full()`)
	if err := f.append("s", contentJSON, 1); status.Code(err) != codes.ResourceExhausted {
		t.Errorf("got %v, want ResourceExhausted", err)
	}
	f.exec("DROP FUNCTION disk_full CASCADE")
	check(t, f.append("s", contentJSON, 1))
}

func TestThePollWakesOnlyWhatGrewUnannounced(t *testing.T) {
	f := start(t, pgtest.URL(t), WithPollInterval(10*time.Millisecond))
	for range 100 {
		f.subscribe(uuid.NewString())
	}
	waiting := f.subscribe("grown")
	f.settle()
	before := f.pool.Stat().AcquireCount()

	f.exec(`INSERT INTO custody_log.event VALUES (1, 0, now(), gen_random_uuid(), 'grown', 't', '', '')`)
	_, err := waiting.Recv()
	check(t, err)
	f.settle()

	if queries := f.pool.Stat().AcquireCount() - before; queries != 2 {
		t.Errorf("%d queries, want the insert and one read", queries)
	}
}

func TestSlowSubscribersHoldNoConnection(t *testing.T) {
	f := start(t, pgtest.URL(t))
	for range 24 {
		check(t, f.append("large", contentJSON, maxAppendBytes-2))
	}
	for range poolSize + 1 {
		f.subscribe("large")
	}
	f.settle()
	if err := f.append("other", contentJSON, 1); err != nil {
		t.Errorf("an append behind stalled subscribers: %v", err)
	}

	c := cursor{stream: "large", past: beforeStart}
	page, more, err := c.next(f.ctx, f.pool, pageEvents)
	if len(page) != 2 || !more || err != nil {
		t.Errorf("a page holds %d events (more: %t, error: %v), want the 2 that reach its limit", len(page), more, err)
	}
}
