package logs

import (
	"context"
	"fmt"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/custody/custody/commands/alert"
	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/logs"
	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/detection/watch"
	"github.com/custody/custody/internal/storage/blob"
)

// Knowledge is what a tenant knew when a batch arrived, so that every attempt judges alike.
type Knowledge interface {
	InForceFor(ctx context.Context, tenant, batchID string) (watch.Pass, rules.LogRules, error)
	RuleSeverities(ctx context.Context, tenant string, versions map[string]int) (map[string]string, error)
}

// Matching holds what the job of a batch calls.
type Matching struct {
	Blobs     *blob.Store
	Knowledge Knowledge
	Engines   *rules.Engines
	Alerts    *alert.Commands
	Metrics   prometheus.Registerer
}

type matcher struct {
	Matching
	metrics metrics
	// memories holds a *memory for each job that has run lately, so that a stream of batches allocates none.
	memories sync.Pool
}

// memory is what matching one segment takes.
type memory struct {
	text    []byte
	records logs.Reader
}

// result is the job's. The counts are the batch's own to give.
type result struct {
	BatchID string `json:"batch_id"`
}

// Job matches a batch, a segment to a step. Its place to resume from is the number of segments done.
//
// A segment's alerts are raised before its step is recorded, and raising them again adds nothing.
// So a crash between the two neither loses an alert nor counts a record twice.
func Job(with Matching) runner.Kind {
	m := &matcher{Matching: with, metrics: newMetrics(with.Metrics)}
	m.memories.New = func() any { return new(memory) }
	return runner.NewKind(events.KindLogBatch, m.run)
}

func (m *matcher) run(ctx context.Context, j *runner.Job, request events.LogBatchReceived) (runner.Done, error) {
	var done int
	if err := j.Resumed(&done); err != nil {
		return runner.Done{}, err
	}
	values, active, err := m.Knowledge.InForceFor(ctx, j.Request.Tenant, request.BatchID)
	if err != nil {
		return runner.Done{}, err
	}
	values.Filtered = request.Kept
	b := &judged{Matching: m.Matching, request: request, by: j.Requester(), values: values, rules: active}
	room := m.memories.Get().(*memory)
	defer m.memories.Put(room)

	end := runner.Done{Result: result{BatchID: request.BatchID}}
	for total := len(request.Segments); done < total; {
		matched, err := b.matchSegment(ctx, done, room)
		if err != nil {
			return runner.Done{}, err
		}
		m.metrics.count(request.Segments[done], matched)
		done++
		output := []events.Event{matched}
		if done == total {
			// The last goes with the job's end, which spares a small batch an append.
			end.Output = output
			break
		}
		message := fmt.Sprintf("matched %d of %d segments", done, total)
		step := runner.Step{Progress: float64(done) / float64(total), Message: message, Output: output, Resume: done}
		if err := j.Step(ctx, step); err != nil {
			return runner.Done{}, err
		}
	}
	return end, nil
}
