package projections

import (
	"context"
	"math"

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
type batch struct {
	tx           pgx.Tx
	blobs        Blobs
	statements   pgx.Batch
	arrivals     []arrival
	blobBytes    int
	appends      appends
	outputs      outputs
	clockChanges []clockChange
	activities   columns
}

// exec queues a statement.
func (b *batch) exec(sql string, args ...any) { b.statements.Queue(sql, args...) }

// apply projects one event into every noun's tables.
func (b *batch) apply(ctx context.Context, e event) error {
	b.timeline(e)
	b.taxii(e)
	if decision, ok := e.Event.(events.IngestDecided); ok {
		return b.gatherArrival(ctx, e, decision)
	}
	if len(b.arrivals) > 0 && !independentOfObjects(e) {
		if err := b.flush(ctx); err != nil {
			return err
		}
	}
	b.tenant(e)
	b.user(e)
	b.token(e)
	b.key(e)
	b.job(e)
	b.ingest(e)
	b.investigation(e)
	b.evidence(e)
	b.graph(e)
	b.hypothesis(e)
	b.note(e)
	b.report(e)
	b.analysis(e)
	b.rule(e)
	b.scenario(e)
	b.run(e)
	b.engagement(e)
	b.preference(e)
	b.activity(e)
	return nil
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
	b.writeActivity()
	b.writeAppends()
	return b.send(ctx)
}

func (b *batch) send(ctx context.Context) error {
	if b.statements.Len() == 0 {
		return nil
	}
	statements := b.statements
	b.statements = pgx.Batch{}
	return b.tx.SendBatch(ctx, &statements).Close()
}
