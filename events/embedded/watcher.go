package embedded

import (
	"context"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	channel        = "custody_log"
	reconnectPause = 250 * time.Millisecond
	scanEvents     = 4096
	scanSQL        = `SELECT position, stream FROM custody_log.event WHERE position > $1 ORDER BY position LIMIT $2`
)

// watcher announces what other processes append, with one query however many subscriptions wait.
// Notices only make it prompt: the poll also finds an append whose commit went unacknowledged.
type watcher struct {
	pool   *pgxpool.Pool
	hub    *hub
	origin string
	poll   time.Duration
	logger *slog.Logger

	failing bool
}

// queueNotice tells the other processes, on commit, how far the log has grown.
func queueNotice(batch *pgx.Batch, origin string, head int64) {
	batch.Queue("SELECT pg_notify($1, $2)", channel, origin+" "+strconv.FormatInt(head, 10))
}

func (w *watcher) run(ctx context.Context) {
	for {
		err := w.listen(ctx)
		if ctx.Err() != nil {
			return
		}
		if !w.failing {
			w.logger.Warn("the embedded event store lost Postgres", "error", err)
			w.failing = true
			// What ended this connection has most likely ended the idle ones too.
			w.pool.Reset()
		}
		select {
		case <-time.After(reconnectPause):
		case <-ctx.Done():
			return
		}
	}
}

// listen watches on one connection until that fails.
func (w *watcher) listen(ctx context.Context) error {
	pooled, err := w.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	conn := pooled.Hijack()
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "LISTEN "+channel); err != nil {
		return err
	}
	for {
		if err := w.scan(ctx, conn); err != nil {
			return err
		}
		if w.failing {
			w.logger.Info("the embedded event store has Postgres again")
			w.failing = false
		}
		if err := w.awaitNotice(ctx, conn); err != nil {
			return err
		}
	}
}

func (w *watcher) scan(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, queryPatience)
	defer cancel()
	for {
		after := w.hub.announced()
		rows, _ := conn.Query(ctx, scanSQL, after, scanEvents) // CollectRows reports the error.
		events, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (e event, err error) {
			err = row.Scan(&e.position, &e.stream)
			return e, err
		})
		if err != nil || len(events) == 0 {
			return err
		}
		w.hub.announce(after, events)
		if len(events) < scanEvents {
			return nil
		}
	}
}

// awaitNotice returns when another process has appended something unannounced, or a poll is due.
func (w *watcher) awaitNotice(ctx context.Context, conn *pgx.Conn) error {
	due, cancel := context.WithTimeout(ctx, w.poll)
	defer cancel()
	for {
		notice, err := conn.WaitForNotification(due)
		if err != nil {
			if due.Err() != nil {
				return ctx.Err()
			}
			return err
		}
		origin, position, _ := strings.Cut(notice.Payload, " ")
		if head, _ := strconv.ParseInt(position, 10, 64); origin != w.origin && head > w.hub.announced() {
			return nil
		}
	}
}
