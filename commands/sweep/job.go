package sweep

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/kept"
	"github.com/custody/custody/internal/detection/sighting"
	"github.com/custody/custody/internal/detection/watch"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/fault"
)

// stepInterval spaces the steps, which only tell of progress.
const stepInterval = time.Second

// Job runs a sweep. It changes nothing, so a later attempt starts again.
// A store that cannot be searched whole does not fail the job: the result names it, and is not complete.
func (s *Sweeps) Job() runner.Kind { return runner.NewKind(events.KindSweep, s.sweep) }

// sweep is one attempt.
type sweep struct {
	segmentReader
	*tally
	progress
	bounds sighting.Span
}

func (s *Sweeps) sweep(ctx context.Context, j *runner.Job, request events.SweepRequested) (runner.Done, error) {
	tenant := j.Request.Tenant
	lines, err := s.valuesOf(ctx, tenant, request)
	if err != nil {
		return runner.Done{}, err
	}
	var siems []sighting.SIEM
	if s.SIEMs != nil {
		if siems, err = s.SIEMs(ctx, tenant); err != nil {
			return runner.Done{}, err
		}
	}
	w := &sweep{
		segmentReader: segmentReader{Sweeps: s, tenant: tenant}, tally: newTally(siems),
		progress: progress{job: j, stepped: time.Now()}, bounds: sighting.Span{First: request.Since, Last: request.Until},
	}
	parts := strings.Count(strings.TrimSuffix(lines, "\n"), "\n")/valuesAtOnce + 1
	w.share = 1 / float64(parts*len(w.stores))
	for part := range partsOf(lines) {
		w.values += len(part)
		if err := w.searchKept(ctx, part); err != nil {
			return runner.Done{}, err
		}
		for i, siem := range siems {
			if err := w.ask(ctx, &w.stores[1+i], siem, part); err != nil {
				return runner.Done{}, err
			}
		}
	}
	if len(siems) == 0 {
		err = w.admitUnkept(ctx)
	}
	return runner.Done{Result: w.result()}, err
}

// admitUnkept makes a sweep incomplete if records that it asks for were sent and are gone. One without
// a start asks for what is kept, and so is incomplete only if that is nothing.
func (w *sweep) admitUnkept(ctx context.Context) error {
	store := &w.stores[0]
	if w.bounds.First.IsZero() && !store.span.First.IsZero() {
		return nil
	}
	unkept, err := w.Tables.HasUnkeptLogs(ctx, w.tenant, w.bounds)
	if unkept {
		store.fail("logs of that time were sent, but are erased or were not kept (--log-retention)")
	}
	return err
}

func (s *Sweeps) valuesOf(ctx context.Context, tenant string, request events.SweepRequested) (string, error) {
	if request.SourceID != "" {
		return s.Tables.LiveValuesOf(ctx, tenant, request.SourceID)
	}
	lines, err := s.Blobs.Get(ctx, request.ValuesBlob)
	return string(lines), err
}

func (w *sweep) searchKept(ctx context.Context, values []value.Value) error {
	store, list := &w.stores[0], watch.NewList(values)
	for segment, err := range w.Tables.KeptSegments(ctx, w.tenant) {
		if err != nil {
			return err
		}
		switch err := w.searchSegment(ctx, store, segment, list); {
		case unreadable(err):
			w.Logger.Warn("a sweep passed over kept logs", "error", err)
			store.fail(damaged(segment))
		case err != nil:
			return err
		}
		if err := w.reach(ctx, segment); err != nil {
			return err
		}
	}
	w.done += w.share
	return nil
}

func (w *sweep) searchSegment(ctx context.Context, store *store, segment kept.Segment, list *watch.List) error {
	if segment.First != nil && segment.Last != nil {
		span, overlaps := sighting.Span{First: *segment.First, Last: *segment.Last}.Within(w.bounds)
		if !overlaps {
			return nil
		}
		store.span.Widen(span)
	}
	possible, filtered, err := w.inFilter(ctx, segment, list)
	if err != nil || (filtered && len(possible) == 0) {
		return err
	}
	found, err := w.match(ctx, segment, watch.Pass{Set: list.Set(), Judge: list.Judge, Wanted: w.withinBounds})
	store.span.Widen(found.Span)
	for _, s := range found.Seen {
		w.add(store, s.Sighting)
	}
	return err
}

func (w *sweep) withinBounds(at time.Time) bool {
	_, within := sighting.Span{First: at, Last: at}.Within(w.bounds)
	return within
}

// ask keeps what a SIEM found before it failed, and does not ask it for the parts that follow.
func (w *sweep) ask(ctx context.Context, store *store, siem sighting.SIEM, values []value.Value) error {
	defer func() { w.done += w.share }()
	if store.failure != "" {
		return nil
	}
	if err := w.job.Step(ctx, runner.Step{Progress: w.done, Message: "asking " + siem.Name}); err != nil {
		return err
	}
	answer, err := siem.Search(ctx, sighting.Question{Values: values, Since: w.bounds.First, Until: w.bounds.Last})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err != nil {
		w.Logger.Warn("a SIEM could not be searched whole", "siem", siem.ID, "error", err)
		store.fail(runner.CutText(fault.Message(err)))
	}
	store.span.Widen(answer.Span)
	for _, s := range answer.Seen {
		w.add(store, s)
	}
	return nil
}

// progress tells how far a pass over the kept logs is, by when the batches arrived.
type progress struct {
	job *runner.Job
	// done is the part of the job before this pass, and share that of the pass.
	done, share     float64
	oldest, stepped time.Time
}

func (p *progress) reach(ctx context.Context, segment kept.Segment) error {
	if p.oldest.IsZero() {
		p.oldest = segment.Received
	}
	if time.Since(p.stepped) < stepInterval {
		return nil
	}
	p.stepped = time.Now()
	passed := float64(segment.Received.Sub(p.oldest)) / float64(p.stepped.Sub(p.oldest))
	return p.job.Step(ctx, runner.Step{
		Progress: p.done + p.share*passed,
		Message:  fmt.Sprintf("searching the logs that came on %s", segment.Received.UTC().Format(time.DateOnly)),
	})
}
