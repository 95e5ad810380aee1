package sweep

import (
	"context"
	"time"

	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/internal/detection/kept"
	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/detection/sighting"
	"github.com/custody/custody/internal/platform/fault"
)

// Hunt has a rule judge the kept batches that came between a time and the job's request. It is the second half of that job.
// No filter helps, so it reads every segment.
func (s *Sweeps) Hunt(
	ctx context.Context, j *runner.Job, engines *rules.Engines, rule rules.Rule, since time.Time,
) (all sighting.Sighting, _ error) {
	reader := segmentReader{Sweeps: s, tenant: j.Request.Tenant}
	pass := progress{job: j, done: 0.5, share: 0.5, stepped: time.Now()}
	for segment, err := range s.Tables.KeptSegments(ctx, reader.tenant) {
		if err != nil {
			return all, err
		}
		if segment.Received.Before(since) || segment.Received.After(j.Request.Time) {
			continue
		}
		verdicts, err := reader.judge(ctx, segment, engines, rule)
		if err != nil {
			return all, err
		}
		for _, verdict := range verdicts {
			if verdict.Error != "" {
				return all, fault.Invalid("on the batch %s, %s", segment.BatchID, verdict.Error)
			}
			all.Add(sighting.Sighting{Count: verdict.Count, Examples: verdict.Examples})
		}
		if err := pass.reach(ctx, segment); err != nil {
			return all, err
		}
	}
	return all, nil
}

func (r *segmentReader) judge(
	ctx context.Context, segment kept.Segment, engines *rules.Engines, rule rules.Rule,
) ([]rules.LogVerdict, error) {
	text, err := r.read(ctx, segment)
	if unreadable(err) {
		return nil, fault.Conflict("%s", damaged(segment))
	} else if err != nil {
		return nil, err
	}
	return engines.JudgeLog(ctx, rules.LogRulesOf(rule), rules.Segment{
		Text: text, Stated: statedSource(segment), Arrived: segment.Received.UTC(),
	})
}
