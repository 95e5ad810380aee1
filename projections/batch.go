package projections

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/events"
)

// event is an event of ours with its place in the history.
type event struct {
	events.Recorded
	// Sequence counts our events from 1, without gaps.
	Sequence int64
}

// batch gathers the writes for a run of events. Low-volume nouns queue plain statements,
// which run in order; ingest decisions gather rows for COPY.
//
// The end of every append is a moment that can be read. So only rows that carry their own moment are gathered
// across appends, and each statement runs with custody.moment at the append that it belongs to.
type batch struct {
	target
	tx         pgx.Tx
	statements pgx.Batch
	// moment is the first sequence of the append at hand, and queuedMoment the one that the queued statements leave set.
	moment, queuedMoment int64

	// These are gathered for one append.
	outputs  outputs
	outcomes map[string]events.Tally

	arrivals      []arrival
	blobBytes     int
	appends       appends
	clockChanges  []clockChange
	activities    columns
	activityRuns  map[activityKind]*activityRun
	notes         columns
	timelineItems columns
	// revisions has at most one row for each investigation.
	revisions columns
}

// target is what events are projected into, and where their large objects are.
type target struct {
	parts []part
	blobs Blobs
}

// exec queues a statement.
func (b *batch) exec(sql string, args ...any) { b.queue(sql, args...) }

// queue is exec for a statement whose rows are wanted.
func (b *batch) queue(sql string, args ...any) *pgx.QueuedQuery {
	if b.moment != b.queuedMoment {
		b.statements.Queue(`SELECT set_config('custody.moment', $1, true)`, strconv.FormatInt(b.moment, 10))
		b.queuedMoment = b.moment
	}
	return b.statements.Queue(sql, args...)
}

// beginAppend ends the moment of the append before.
func (b *batch) beginAppend(first int64) {
	b.writeOutputs()
	b.writeOutcomes()
	b.moment = first
}

// apply projects one event into the tables of every part.
func (b *batch) apply(ctx context.Context, e event) error {
	if decision, ok := e.Event.(events.IngestDecided); ok {
		if !b.hasWorkspace() {
			return nil
		}
		b.workspace(e)
		return b.gatherArrival(ctx, e, decision)
	}
	if len(b.arrivals) > 0 && !independentOfObjects(e) {
		if err := b.flush(ctx); err != nil {
			return err
		}
	}
	for _, p := range b.parts {
		p.project(b, e)
	}
	if !b.hasWorkspace() {
		return nil
	}
	return b.revise(ctx, e)
}

func (t target) hasWorkspace() bool {
	return slices.ContainsFunc(t.parts, func(p part) bool { return p.name == workspacePart })
}

// workspace projects the objects, and the investigations that they are filed in.
func (b *batch) workspace(e event) {
	b.timeline(e)
	b.taxii(e)
	b.ingest(e)
	b.retraction(e)
	b.investigation(e)
	b.evidence(e)
	b.graph(e)
	b.tally(e)
	b.namedBlobs(e)
}

// independentOfObjects names the events between two chunks of an ingest, which need not break up a COPY.
func independentOfObjects(e event) bool {
	switch e.Event.(type) {
	case events.JobClaimed, events.JobRenewed, events.JobProgressed, events.JobEnded, events.IngestRequested, events.LogSealed:
		return true
	}
	return false
}

// flush writes all that has been gathered.
func (b *batch) flush(ctx context.Context) error {
	if len(b.arrivals) > 0 {
		if err := b.send(ctx); err != nil {
			return err
		}
		if err := b.writeArrivals(ctx); err != nil {
			return err
		}
	}
	b.writeClock(math.MaxInt64)
	b.writeOutputs()
	b.writeOutcomes()
	b.writeRevisions()
	b.writeTimelineItems()
	b.writeNotes()
	b.writeActivity()
	b.writeAppends()
	return b.send(ctx)
}

func (b *batch) send(ctx context.Context) error {
	if b.statements.Len() == 0 {
		return nil
	}
	statements := b.statements
	b.statements, b.queuedMoment = pgx.Batch{}, 0
	return b.tx.SendBatch(ctx, &statements).Close()
}
