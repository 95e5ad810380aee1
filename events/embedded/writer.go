package embedded

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Expected revisions that are not the revision of an event.
const (
	noStream    int64 = -1
	anyRevision int64 = -2
)

const (
	// groupBytes is the size at which a group stops taking more appends.
	groupBytes = 4 << 20
	// copyFromEvents is where COPY's lower cost for each row repays its extra round trips.
	copyFromEvents = 64

	revisionsSQL = `
		SELECT wanted.stream, coalesce((
			SELECT revision FROM custody_log.event WHERE stream = wanted.stream ORDER BY revision DESC LIMIT 1), -1)
		FROM unnest($1::text[]) AS wanted (stream)`

	insertSQL = `
		INSERT INTO custody_log.event (position, revision, created, id, stream, type, metadata, data)
		SELECT * FROM unnest(
			$1::bigint[], $2::bigint[], $3::timestamptz[], $4::uuid[], $5::text[], $6::text[], $7::bytea[], $8::bytea[])`
)

// request is one append. Once queued it belongs to the writer, until done delivers.
type request struct {
	stream   string
	expected int64
	events   []event
	size     int

	accepted bool
	found    int64 // the stream's revision when the request's turn came
	done     chan error
}

// writer commits all the appends that are waiting in one transaction, so that they
// share one turn at the lock and one flush to disk.
type writer struct {
	pool   *pgxpool.Pool
	hub    *hub
	origin string
	queue  chan *request
}

// submit returns nil once the request has been decided and, if accepted, committed.
func (w *writer) submit(ctx context.Context, r *request) error {
	r.done = make(chan error, 1)
	select {
	case w.queue <- r:
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-r.done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *writer) run(ctx context.Context) {
	for {
		select {
		case first := <-w.queue:
			group := w.gather(first)
			err := w.commit(ctx, group)
			for _, r := range group {
				r.done <- err
			}
		case <-ctx.Done():
			return
		}
	}
}

func (w *writer) gather(first *request) []*request {
	group := []*request{first}
	for size := first.size; size < groupBytes; {
		select {
		case r := <-w.queue:
			group, size = append(group, r), size+r.size
		default:
			return group
		}
	}
	return group
}

// commit pipelines its statements by hand, as the time under the lock bounds every writer.
func (w *writer) commit(ctx context.Context, group []*request) error {
	ctx, cancel := context.WithTimeout(ctx, queryPatience)
	defer cancel()
	conn, err := w.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	// The pool discards a connection that is still in a transaction, which rolls it back.
	defer conn.Release()

	head, revisions, err := begin(ctx, conn.Conn(), group)
	if err != nil {
		return err
	}
	rows := decide(group, head, revisions, time.Now().Truncate(time.Microsecond))
	if len(rows) == 0 {
		_, err := conn.Exec(ctx, "ROLLBACK")
		return err
	}

	var finish pgx.Batch
	if len(rows) < copyFromEvents {
		queueInsert(&finish, rows)
	} else if err := copyRows(ctx, conn.Conn(), rows); err != nil {
		return err
	}
	queueNotice(&finish, w.origin, rows[len(rows)-1].position)
	finish.Queue("COMMIT")
	if err := conn.SendBatch(ctx, &finish).Close(); err != nil {
		return err
	}
	w.hub.publish(head, rows)
	return nil
}

// begin takes the lock, and returns the last position and the revision of each stream in the group.
func begin(ctx context.Context, conn *pgx.Conn, group []*request) (head int64, revisions map[string]int64, err error) {
	names := make([]string, len(group))
	for i, r := range group {
		names[i] = r.stream
	}
	revisions = make(map[string]int64, len(group))

	var batch pgx.Batch
	batch.Queue("BEGIN")
	batch.Queue(lockSQL)
	batch.Queue(headSQL).QueryRow(func(row pgx.Row) error { return row.Scan(&head) })
	batch.Queue(revisionsSQL, names).Query(func(rows pgx.Rows) error {
		var stream string
		var revision int64
		_, err := pgx.ForEachRow(rows, []any{&stream, &revision}, func() error {
			revisions[stream] = revision
			return nil
		})
		return err
	})
	err = conn.SendBatch(ctx, &batch).Close()
	return head, revisions, err
}

// decide accepts, in order, each request whose expectation holds, and numbers its events.
// Positions advance by an event's size, so they are as sparse as EventStoreDB's.
func decide(group []*request, head int64, revisions map[string]int64, now time.Time) (rows []event) {
	for _, r := range group {
		r.found = revisions[r.stream]
		r.accepted = r.expected == anyRevision || r.expected == r.found
		if !r.accepted {
			continue
		}
		for i := range r.events {
			e := &r.events[i]
			head += int64(e.size())
			e.position, e.revision, e.created = head, r.found+1+int64(i), now
		}
		revisions[r.stream] += int64(len(r.events))
		rows = append(rows, r.events...)
	}
	return rows
}

func queueInsert(batch *pgx.Batch, rows []event) {
	var (
		positions, revisions []int64
		created              []time.Time
		ids                  [][16]byte
		names, kinds         []string
		metadata, data       [][]byte
	)
	for _, e := range rows {
		positions, revisions = append(positions, e.position), append(revisions, e.revision)
		created, ids = append(created, e.created), append(ids, e.id)
		names, kinds = append(names, e.stream), append(kinds, e.kind)
		metadata, data = append(metadata, e.metadata), append(data, e.data)
	}
	batch.Queue(insertSQL, positions, revisions, created, ids, names, kinds, metadata, data)
}

func copyRows(ctx context.Context, conn *pgx.Conn, rows []event) error {
	_, err := conn.CopyFrom(ctx,
		pgx.Identifier{"custody_log", "event"},
		[]string{"position", "revision", "created", "id", "stream", "type", "metadata", "data"},
		pgx.CopyFromSlice(len(rows), func(i int) ([]any, error) {
			e := &rows[i]
			return []any{e.position, e.revision, e.created, e.id, e.stream, e.kind, e.metadata, e.data}, nil
		}))
	return err
}
