package projections

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/events/merkle"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/postgres"
)

const (
	// pastViews is how many past states are kept. Each takes as much disk as the read models did then.
	pastViews = 4
	// pastIdle is how long they are kept after the last use.
	pastIdle = 30 * time.Minute
	// pastLock is the advisory lock under which one process at a time builds a past state.
	pastLock = 0x637573746f6479_03
)

func replaySchema(slot int) string { return fmt.Sprintf("custody_past_%d", slot) }

// Past builds the read models as they were at a sequence, by replaying that much of the log into a scratch schema.
// It is slow, and owes nothing to the past that the tables keep, so it is what that is checked against.
// Replaying only projects: it runs no job, and so no technique, sample or look-up.
//
// The schemas are shared with other processes, which may move one on at any time.
// So whoever reads one checks its sequence inside the reading's own snapshot.
type Past struct {
	projector *Projector
	requests  chan *pastRequest

	mu    sync.Mutex
	views [pastViews]pastView
}

// pastView is what this process knows of one schema.
type pastView struct {
	ready    bool
	sequence int64
	readers  int
	used     time.Time
}

type pastRequest struct {
	sequence int64
	built    chan error
}

// NewPast returns past states that are built while [Past.Run] runs.
func NewPast(projector *Projector) *Past {
	return &Past{projector: projector, requests: make(chan *pastRequest)}
}

// View returns the schema that holds the state at a sequence, which must end an append, and keeps this process
// from moving it on until it is released. A build that outlasts the context goes on, for the next call.
// With again, it does not believe that a schema still holds what it did.
func (p *Past) View(ctx context.Context, sequence int64, again bool) (schema string, release func(), err error) {
	for {
		if slot := p.hold(sequence, again); slot >= 0 {
			return replaySchema(slot), func() { p.update(slot, func(v *pastView) { v.readers-- }) }, nil
		}
		request := &pastRequest{sequence: sequence, built: make(chan error, 1)}
		select {
		case p.requests <- request:
		case <-ctx.Done():
			return "", nil, ctx.Err()
		}
		select {
		case err = <-request.built:
		case <-ctx.Done():
			err = ctx.Err()
		}
		again = false
		if err != nil {
			return "", nil, err
		}
	}
}

func (p *Past) hold(sequence int64, forget bool) (slot int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if slot = p.find(sequence); slot < 0 {
		return slot
	}
	if v := &p.views[slot]; forget {
		v.ready, slot = false, -1
	} else {
		v.readers, v.used = v.readers+1, time.Now()
	}
	return slot
}

func (p *Past) find(sequence int64) int {
	return slices.IndexFunc(p.views[:], func(v pastView) bool { return v.ready && v.sequence == sequence })
}

func (p *Past) update(slot int, change func(*pastView)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.views[slot])
}

// Run builds one state at a time until the context ends, and drops them all when nobody has asked for a while.
func (p *Past) Run(ctx context.Context) error {
	for idle := time.Tick(pastIdle); ; {
		select {
		case request := <-p.requests:
			request.built <- p.projector.withAdvisoryLock(ctx, pastLock, func(conn *pgx.Conn) error { return p.build(ctx, conn, request.sequence) })
		case <-idle:
			if err := p.dropIdle(ctx); err != nil && ctx.Err() == nil {
				p.projector.logger.Warn("the views of the past could not be dropped", "error", err)
			}
		case <-ctx.Done():
			return nil
		}
	}
}

func (p *Past) build(ctx context.Context, conn *pgx.Conn, sequence int64) error {
	var stored [pastViews]*checkpoint
	for slot := range stored {
		at, err := scanCheckpoint(conn.QueryRow(ctx, checkpointColumns+replaySchema(slot)+".checkpoint"))
		if err == nil && at.checkVersion() == nil { // otherwise it is missing, or another release's
			stored[slot] = &at
		}
	}
	slot, from := p.choose(stored, sequence)
	if from == nil {
		if err := createSchema(ctx, conn, replaySchema(slot), parts); err != nil {
			return err
		}
		from = &checkpoint{}
	}
	if _, err := conn.Exec(ctx, `SET search_path = `+replaySchema(slot)); err != nil {
		return err
	}
	reached, err := p.projector.replay(ctx, conn, parts, *from, sequence, func(int64) error { return nil })
	if _, broken := errors.AsType[*merkle.BrokenSealError](err); broken {
		err = fault.Conflict("%v", err)
	} else if err == nil {
		err = p.compare(ctx, conn, reached, sequence)
	}
	if fault.KindOf(err) == fault.KindConflict {
		// Later states must not be built on this one, and its cause may be mended.
		_, failed := conn.Exec(ctx, dropSchema(replaySchema(slot)))
		return errors.Join(err, failed)
	}
	p.update(slot, func(v *pastView) { v.ready, v.sequence, v.used = err == nil, sequence, time.Now() })
	return err
}

// compare refuses a past state that is not what the present one went through. A replay may stop before the seal that would tell.
func (p *Past) compare(ctx context.Context, conn *pgx.Conn, reached checkpoint, sequence int64) error {
	if sequence == 0 {
		return nil
	}
	want, err := merkle.Subtrees(postgres.Subtrees(ctx, p.projector.pool)).Tree(sequence)
	if err != nil {
		return err
	} else if reached.sequence != sequence || reached.frontier.Tree() != want {
		return fault.Conflict("the log has been altered: its first %d events are not the ones that were sealed", sequence)
	}
	var lost *int64
	err = conn.QueryRow(ctx, `SELECT min(sequence) FROM parked WHERE sequence NOT IN (SELECT sequence FROM `+Schema+`.parked)`).Scan(&lost)
	if lost != nil {
		return fault.Conflict("event %d can no longer be applied, so the past cannot be shown; a blob that it names may be missing or damaged", *lost)
	}
	return err
}

// choose takes the nearest state at or before the sequence, and else the schema that has been idle longest, to start afresh.
// It moves a state that is in use only if all are.
func (p *Past) choose(stored [pastViews]*checkpoint, sequence int64) (slot int, from *checkpoint) {
	p.mu.Lock()
	defer p.mu.Unlock()
	busy := func(n int) bool { return p.views[n].readers > 0 || time.Since(p.views[n].used) < 100*time.Millisecond }
	for n, at := range stored {
		switch {
		case at != nil && at.sequence == sequence:
			return n, at
		case at != nil && at.sequence < sequence && !busy(n) && (from == nil || at.sequence > from.sequence):
			slot, from = n, at
		case from == nil && !busy(n) && (busy(slot) || p.views[n].used.Before(p.views[slot].used)):
			slot = n
		}
	}
	p.views[slot].ready = false
	return slot, from
}

func (p *Past) dropIdle(ctx context.Context) error {
	p.mu.Lock()
	used := slices.ContainsFunc(p.views[:], func(v pastView) bool { return time.Since(v.used) < pastIdle })
	p.mu.Unlock()
	if used {
		return nil
	}
	return p.projector.dropReplays(ctx)
}

// dropReplays may pull a state from under a reader in any process, who then has it built again.
func (p *Projector) dropReplays(ctx context.Context) error {
	return p.withAdvisoryLock(ctx, pastLock, func(conn *pgx.Conn) error {
		for slot := range pastViews {
			if _, err := conn.Exec(ctx, dropSchema(replaySchema(slot))); err != nil {
				return err
			}
		}
		return nil
	})
}
