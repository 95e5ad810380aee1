// Package projections builds the Postgres read models from the log.
//
// There is one checkpoint for all tables, and it moves in the same transaction as they do,
// always to the end of an append. What is projected depends on events and blobs alone,
// never on the clock, chance or the network, so a rebuild gives the same tables.
// Each table also keeps its past, as past.sql describes.
package projections

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/platform/notify"
)

const (
	// retryPause spaces the retries after a passing fault.
	retryPause = 250 * time.Millisecond
	// idleCheck is how often an idle projector looks whether its checkpoint was rewound.
	idleCheck = time.Second
	// readAhead is how many appends are decoded while a batch is being written.
	readAhead = 32
	// After a batch of busyAppends, the next waits up to busyDelay for more: a transaction costs as much as a dozen small appends.
	busyAppends = 8
	busyDelay   = 25 * time.Millisecond
)

// Blobs reads the objects that are too large for an event. Projections never open a secret.
type Blobs interface {
	Get(ctx context.Context, hash string) ([]byte, error)
}

// Projector keeps the read models at the head of the log. One runs in every process.
type Projector struct {
	pool   *pgxpool.Pool
	log    *eventlog.Reader
	blobs  Blobs
	logger *slog.Logger

	reached atomic.Pointer[checkpoint]
	// heldUp is why the last attempt failed, until one succeeds.
	heldUp   atomic.Pointer[error]
	advanced notify.Beacon
	queued   notify.Beacon
	access   accessWatch
	// awaited holds a token once someone has begun to wait for the read models.
	awaited chan struct{}
}

// New returns a projector over a pool with [SessionSettings].
func New(pool *pgxpool.Pool, log *eventlog.Reader, blobs Blobs, logger *slog.Logger) *Projector {
	p := &Projector{pool: pool, log: log, blobs: blobs, logger: logger, awaited: make(chan struct{}, 1)}
	p.reached.Store(&checkpoint{})
	return p
}

// Await returns once the read models have reached the position.
func (p *Projector) Await(ctx context.Context, position eventlog.Position) error {
	for {
		advanced := p.advanced.Next()
		if p.reached.Load().position.Compare(position) >= 0 {
			return nil
		}
		select {
		case p.awaited <- struct{}{}:
		default:
		}
		select {
		case <-advanced:
		case <-ctx.Done():
			return p.withCause(ctx.Err())
		}
	}
}

// withCause adds what holds the projector up, if anything does, to the error of a wait for it.
func (p *Projector) withCause(err error) error {
	if cause := p.heldUp.Load(); cause != nil {
		return fmt.Errorf("%w: the projector is held up: %w", err, *cause)
	}
	return err
}

// Advanced returns a channel that is closed when the read models next move.
func (p *Projector) Advanced() <-chan struct{} { return p.advanced.Next() }

// Queued returns a channel that is closed when a job next becomes free to claim.
func (p *Projector) Queued() <-chan struct{} { return p.queued.Next() }

// Sequence is that of the last event in the read models.
func (p *Projector) Sequence() int64 { return p.reached.Load().sequence }

// Run follows the log until the context ends. It retries a passing fault for ever,
// and returns an error only for what this binary can never apply.
func (p *Projector) Run(ctx context.Context) error {
	var reported string
	for {
		err := p.follow(ctx)
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // being stopped is no fault
		case fatal(err):
			return err
		case !errors.Is(err, errRewound) && err.Error() != reported:
			reported = err.Error()
			p.logger.Warn("the projector is held up and will retry", "error", err)
		}
		p.heldUp.Store(&err)
		time.Sleep(retryPause)
	}
}

// follow subscribes at the stored checkpoint, and applies what arrives until something fails.
func (p *Projector) follow(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	start, err := scanCheckpoint(p.pool.QueryRow(ctx, selectCheckpoint))
	if err != nil {
		return fmt.Errorf("read the checkpoint: %w", err)
	}
	p.publishProgress(start, true)

	ready := decodeAhead(ctx, p.access.watch(start.position, p.log.FollowAll(ctx, start.position)))
	idle := time.NewTimer(idleCheck)
	defer idle.Stop()
	var busy bool
	for after := start.position; ; idle.Reset(idleCheck) {
		select {
		case first, open := <-ready:
			if !open {
				return errors.New("the subscription to the log has ended")
			}
			entries := takeReady(first, ready, liveBatch)
			if busy {
				entries = takeComing(entries, ready, p.awaited, time.After(busyDelay))
			}
			busy = countAppends(entries) >= busyAppends
			reached, err := target{parts, p.blobs}.commit(ctx, p.pool, after, entries)
			if err != nil {
				return err
			}
			p.heldUp.Store(nil)
			after = entries[len(entries)-1].record.Position
			p.publishProgress(reached, slices.ContainsFunc(entries, freesJob))
		case <-idle.C:
			if stored, err := scanCheckpoint(p.pool.QueryRow(ctx, selectCheckpoint)); err != nil {
				return fmt.Errorf("read the checkpoint: %w", err)
			} else if stored.position.Compare(after) < 0 {
				return errRewound
			}
		}
	}
}

func (p *Projector) publishProgress(reached checkpoint, queued bool) {
	p.reached.Store(&reached)
	p.advanced.Signal()
	if queued {
		p.queued.Signal()
	}
}

func freesJob(e entry) bool {
	switch e.decoded.Event.(type) {
	case events.JobRequester, events.JobReleased:
		return true
	}
	return false
}
