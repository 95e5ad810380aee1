package sweep

import (
	"context"
	"slices"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/alert"
	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/kept"
	"github.com/custody/custody/internal/detection/queue"
	"github.com/custody/custody/internal/detection/watch"
	"github.com/custody/custody/internal/intel/value"
)

// LookbackTables are what looking back reads of the read models, beyond what a sweep does.
type LookbackTables interface {
	alert.Queues
	// TenantsWithLogs also returns the present point of the history.
	TenantsWithLogs(ctx context.Context) ([]kept.Tenant, kept.Point, error)
	// LookbackWindow returns that of the tenant's newest look back.
	LookbackWindow(ctx context.Context, tenant string) (kept.Window, error)
	ChangeIn(ctx context.Context, tenant string, w kept.Window) (kept.Change, error)
	// ChangedValues returns at least those that became live, one a line.
	ChangedValues(ctx context.Context, tenant string, w kept.Window, change kept.Change) (string, error)
	// Watch returns the values that were live at a sequence.
	Watch(ctx context.Context, tenant string, sequence int64) (*watch.Set, watch.Judge, error)
}

// Lookbacks raises alerts for the kept records that hold values which became live after they came.
//
// It keeps no account of what it has found. The queue counts a segment once for a value, whether the batch's own job or
// any look back raises it, so these may overlap, race and be repeated.
type Lookbacks struct {
	Sweeps *Sweeps
	Tables LookbackTables
	Alerts *alert.Commands
}

// lookbackResult is for the history.
type lookbackResult struct {
	// Values met the filters, and Opened is the number of segments that were then read.
	Values int `json:"values"`
	Opened int `json:"segments_opened"`
	// Unreadable counts those that were missing or damaged.
	Unreadable int `json:"segments_unreadable,omitzero"`
}

// Job searches the batches that came before its request, for the values that were live then.
// A later attempt starts again, and the filters and the queue spare it the segments that are done.
func (l *Lookbacks) Job() runner.Kind { return runner.NewKind(events.KindLookback, l.lookBack) }

// lookback is one attempt.
type lookback struct {
	*Lookbacks
	job    *runner.Job
	reader segmentReader
	window kept.Window
	// live looks for all that was live at the window's end.
	live   watch.Pass
	result lookbackResult
}

func (l *Lookbacks) lookBack(ctx context.Context, j *runner.Job, _ events.LookbackRequested) (_ runner.Done, err error) {
	tenant := j.Request.Tenant
	b := &lookback{Lookbacks: l, job: j, reader: segmentReader{Sweeps: l.Sweeps, tenant: tenant}}
	if b.window, err = l.Tables.LookbackWindow(ctx, tenant); err != nil {
		return runner.Done{}, err
	}
	change, err := l.Tables.ChangeIn(ctx, tenant, b.window)
	if err != nil {
		return runner.Done{}, err
	}
	lines, err := l.Tables.ChangedValues(ctx, tenant, b.window, change)
	if err != nil {
		return runner.Done{}, err
	}
	if b.live.Set, b.live.Judge, err = l.Tables.Watch(ctx, tenant, b.window.UpTo.Sequence); err != nil {
		return runner.Done{}, err
	}
	// A segment is matched against all that is live, so one that was opened for a part of the values is done for the rest.
	opened := map[segmentID]bool{}
	for part := range partsOf(lines) {
		b.result.Values += len(part)
		if err := b.search(ctx, watch.NewList(part), opened); err != nil {
			return runner.Done{}, err
		}
	}
	b.result.Opened = len(opened)
	return runner.Done{Result: b.result}, nil
}

type segmentID struct {
	batch  string
	number int
}

func (b *lookback) search(ctx context.Context, list *watch.List, opened map[segmentID]bool) error {
	live := map[value.Value]bool{}
	for segment, err := range b.Sweeps.Tables.KeptSegments(ctx, b.reader.tenant) {
		if err != nil || segment.Sequence > b.window.UpTo.Sequence {
			return err
		}
		id := segmentID{segment.BatchID, segment.Number}
		if opened[id] {
			continue
		}
		if worth, err := b.worthOpening(ctx, segment, list, live); err != nil {
			return err
		} else if !worth {
			continue
		}
		opened[id] = true
		switch err := b.raise(ctx, segment); {
		case unreadable(err):
			b.Sweeps.Logger.Warn("kept logs could not be searched for new indicators", "error", err)
			b.result.Unreadable++
		case err != nil:
			return err
		}
	}
	return nil
}

// worthOpening reports whether a segment may hold a value of the list that is live, and has not been counted for it.
// Live remembers which values are.
func (b *lookback) worthOpening(ctx context.Context, segment kept.Segment, list *watch.List, live map[value.Value]bool) (bool, error) {
	possible, filtered, err := b.reader.inFilter(ctx, segment, list)
	if err != nil || !filtered {
		return true, err
	}
	unjudged := slices.DeleteFunc(slices.Clone(possible), func(v value.Value) bool { _, judged := live[v]; return judged })
	if err := judgeLive(ctx, b.live.Judge, unjudged, live); err != nil {
		return false, err
	}
	part := queue.Part{Since: commands.Now()}
	for _, v := range possible {
		if live[v] {
			part.Matches = append(part.Matches, queue.Match{
				Subject: queue.Subject{Value: v.Text}, OriginID: segment.BatchID, Segment: segment.Number,
			})
		}
	}
	if len(part.Matches) == 0 {
		return false, nil
	}
	state, err := b.Tables.AlertQueue(ctx, b.reader.tenant, part)
	return slices.ContainsFunc(part.Matches, func(m queue.Match) bool { return state.Counted[m] == "" }), err
}

// judgeLive notes for each value whether it is itself live.
func judgeLive(ctx context.Context, judge watch.Judge, values []value.Value, live map[value.Value]bool) error {
	if len(values) == 0 {
		return nil
	}
	covering, err := judge(ctx, values)
	for i, indicators := range covering {
		live[values[i]] = slices.ContainsFunc(indicators, func(by watch.Indicator) bool { return by.Text == values[i].Text })
	}
	return err
}

func (b *lookback) raise(ctx context.Context, segment kept.Segment) error {
	found, err := b.reader.match(ctx, segment, b.live)
	if err != nil || len(found.Seen) == 0 {
		return err
	}
	liveOnArrival, err := b.liveOnArrival(ctx, segment, found.Seen)
	if err != nil {
		return err
	}
	findings := make([]alert.Finding, len(found.Seen))
	for i, s := range found.Seen {
		findings[i] = alert.Finding{
			BatchID: segment.BatchID, Segment: segment.Number,
			Value: s.Value, IndicatorID: s.Indicator.ID, KnownSince: s.Indicator.KnownSince, TLP: s.Indicator.TLP,
			Count: s.Count, FirstSeen: s.First, LastSeen: s.Last, Examples: s.Examples,
			Retroactive: !liveOnArrival[s.Indicator.Value],
		}
	}
	_, err = b.Alerts.Raise(ctx, b.job.Requester(), findings)
	return err
}

// liveOnArrival tells the values that the batch's own job is about to raise. Once it has, the queue has counted them.
func (b *lookback) liveOnArrival(ctx context.Context, segment kept.Segment, seen []watch.Seen) (map[value.Value]bool, error) {
	live := map[value.Value]bool{}
	if segment.Filter != "" {
		return live, nil
	}
	_, judge, err := b.Tables.Watch(ctx, b.reader.tenant, segment.Sequence)
	if err != nil {
		return nil, err
	}
	values := make([]value.Value, len(seen))
	for i, s := range seen {
		values[i] = s.Indicator.Value
	}
	return live, judgeLive(ctx, judge, values, live)
}
