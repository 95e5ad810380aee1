package logs

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/custody/custody/commands/alert"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/detection/logs"
	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/detection/watch"
	"github.com/custody/custody/internal/platform/truncate"
)

// These keep a segment's event inside one append.
const (
	maxAlertIDs     = 10_000
	maxFailedRules  = 100
	maxFailureBytes = 512
)

// judged is a batch with what it is judged by.
type judged struct {
	Matching
	request events.LogBatchReceived
	by      auth.Principal
	values  watch.Pass
	rules   rules.LogRules
}

// matchSegment raises a segment's alerts and stores its filter. It can be repeated.
func (b *judged) matchSegment(ctx context.Context, number int, room *memory) (events.LogSegmentMatched, error) {
	found, verdicts, err := b.read(ctx, b.request.Segments[number], room)
	if err != nil {
		return events.LogSegmentMatched{}, err
	}
	matched := tally(found, verdicts, &room.records)
	matched.BatchID, matched.Segment = b.request.BatchID, number

	findings, err := b.ruleFindings(ctx, number, verdicts)
	if err != nil {
		return matched, err
	}
	alertIDs, err := b.Alerts.Raise(ctx, b.by, append(findings, b.valueFindings(number, found.Seen)...))
	if err != nil {
		return matched, err
	}
	matched.AlertIDs = alertIDs[:min(len(alertIDs), maxAlertIDs)]
	if b.request.Kept {
		matched.Filter, err = b.Blobs.Put(ctx, found.Filter)
	}
	return matched, err
}

// read looks for the values while a child runs the rules.
func (b *judged) read(
	ctx context.Context, segment events.LogSegment, room *memory,
) (found watch.Found, verdicts []rules.LogVerdict, _ error) {
	size := int(segment.Bytes)
	if cap(room.text) < size {
		room.text = make([]byte, size+size/8) // segments differ by a record or two
	}
	text := room.text[:size]
	if err := b.Blobs.Fill(ctx, segment.Blob, text); err != nil {
		return found, nil, err
	}
	stated := logs.Source{Product: b.request.Product, Service: b.request.Service, Category: b.request.Category}
	var judging errgroup.Group
	judging.Go(func() (err error) {
		verdicts, err = b.Engines.JudgeLog(ctx, b.rules, rules.Segment{Text: text, Stated: stated, Arrived: b.values.Arrived})
		return err
	})
	room.records.Reset(text, stated)
	found, err := b.values.Run(ctx, &room.records)
	if err := judging.Wait(); err != nil {
		return found, nil, err
	}
	return found, verdicts, err
}

func tally(found watch.Found, verdicts []rules.LogVerdict, records *logs.Reader) events.LogSegmentMatched {
	matched := events.LogSegmentMatched{
		// The tables keep microseconds, and the span must still hold every record.
		First: found.First.Truncate(time.Microsecond), Last: found.Last.Add(time.Microsecond - 1).Truncate(time.Microsecond),
		Records: int64(found.Records), Skipped: int64(records.Skipped), WithoutLogsource: int64(found.WithoutSource),
	}
	for _, skip := range records.Skips {
		matched.Problems = append(matched.Problems, events.LogProblem{Line: int64(skip.Line), Reason: skip.Reason})
	}
	for _, seen := range found.Seen {
		matched.IndicatorMatches += int64(seen.Count)
	}
	for _, verdict := range verdicts {
		matched.RuleMatches += int64(verdict.Count)
		if verdict.Error != "" && len(matched.FailedRules) < maxFailedRules {
			failure := events.LogRuleFailure{RuleID: verdict.RuleID, Error: truncate.Bytes(verdict.Error, maxFailureBytes)}
			matched.FailedRules = append(matched.FailedRules, failure)
		}
	}
	return matched
}

func (b *judged) valueFindings(number int, seen []watch.Seen) []alert.Finding {
	findings := make([]alert.Finding, len(seen))
	for i, s := range seen {
		findings[i] = alert.Finding{
			BatchID: b.request.BatchID, Segment: number,
			Value: s.Value, IndicatorID: s.Indicator.ID, KnownSince: s.Indicator.KnownSince, TLP: s.Indicator.TLP,
			Count: s.Count, FirstSeen: s.First, LastSeen: s.Last, Examples: s.Examples,
		}
	}
	return findings
}

func (b *judged) ruleFindings(ctx context.Context, number int, verdicts []rules.LogVerdict) (findings []alert.Finding, _ error) {
	hits := slices.DeleteFunc(slices.Clone(verdicts), func(v rules.LogVerdict) bool { return v.Count == 0 })
	if len(hits) == 0 {
		return nil, nil
	}
	versions := map[string]int{}
	for _, hit := range hits {
		versions[hit.RuleID] = hit.Version
	}
	severities, err := b.Knowledge.RuleSeverities(ctx, b.by.Tenant, versions)
	if err != nil {
		return nil, err
	}
	for _, hit := range hits {
		findings = append(findings, alert.Finding{
			BatchID: b.request.BatchID, Segment: number,
			RuleID: hit.RuleID, RuleVersion: hit.Version, RuleName: hit.Name, Severity: severities[hit.RuleID],
			Count: hit.Count, FirstSeen: hit.First, LastSeen: hit.Last, Examples: hit.Examples,
		})
	}
	return findings, nil
}
