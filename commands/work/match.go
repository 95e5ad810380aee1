package work

import (
	"context"
	"fmt"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/rules"
)

// hitBytesAtOnce keeps a step inside one append, even with its last hit at the largest.
const hitBytesAtOnce = 128 << 10

// Match runs the rules that were active when an ingest arrived. A step holds the hits of some
// rules and the number of rules done, so no attempt records a hit that an earlier one has.
func Match(library Library, engines *rules.Engines) Kind {
	return runner.NewKind(events.KindMatch, func(ctx context.Context, j *Job, request events.MatchRequested) (Done, error) {
		ingestID, tenant := request.IngestID, j.Request.Tenant
		var done int
		if err := j.Resumed(&done); err != nil {
			return Done{}, err
		}
		active, err := library.RulesFor(ctx, tenant, ingestID)
		if err != nil {
			return Done{}, err
		}
		verdicts, err := engines.Judge(ctx, active[done:], library.Ingested(ctx, tenant, ingestID), false)
		if err != nil {
			return Done{}, err
		}
		var output []events.Event
		var size int
		// An earlier attempt made a step only to record hits or failures.
		hit := done > 0
		for _, verdict := range verdicts {
			r := active[done]
			done++
			if verdict.Error != "" {
				output = append(
					output,
					events.RuleFailed{RuleID: r.ID, Version: r.Version, IngestID: ingestID, Error: verdict.Error},
				)
			} else if verdict.Matched {
				hit = true
				output = append(
					output,
					events.RuleHit{RuleID: r.ID, Version: r.Version, IngestID: ingestID, ObjectIDs: verdict.ObjectIDs},
				)
			} else {
				continue
			}
			size += 1024 + len(verdict.Error) + len(fmt.Sprint(verdict.ObjectIDs))
			if size < hitBytesAtOnce {
				continue
			}
			if err := j.Step(ctx, Step{Progress: float64(done) / float64(len(active)), Message: "recording hits", Output: output, Resume: done}); err != nil {
				return Done{}, err
			}
			output, size = nil, 0
		}
		if hit {
			output = append(output, events.IngestAlertsRequested{IngestID: ingestID, JobID: commands.DerivedID(j.ID, "alerts"), Hits: true})
		}
		return Done{Output: output}, nil
	})
}
