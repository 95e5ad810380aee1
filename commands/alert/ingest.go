package alert

import (
	"context"
	"strings"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/queue"
	"github.com/custody/custody/internal/platform/truncate"
)

// Ingests reads what an ingest holds that deserves an alert.
type Ingests interface {
	HitsToAlert(ctx context.Context, tenant, ingestID string, examples int) ([]queue.Seen, error)
	SensedValues(ctx context.Context, tenant, ingestID, jobID string, each func(queue.Seen)) error
}

// Job raises the alerts of an ingest. It needs no steps, since raising them again adds nothing.
func (c *Commands) Job(ingests Ingests) runner.Kind {
	return runner.NewKind(events.KindIngestAlerts, func(
		ctx context.Context, j *runner.Job, request events.IngestAlertsRequested,
	) (_ runner.Done, err error) {
		found := ingestFindings{ingestID: request.IngestID, places: map[queue.Subject]int{}}
		if request.Hits {
			var hits []queue.Seen
			hits, err = ingests.HitsToAlert(ctx, j.Request.Tenant, request.IngestID, MaxExamples)
			for _, hit := range hits {
				found.add(hit)
			}
		} else {
			err = ingests.SensedValues(ctx, j.Request.Tenant, request.IngestID, j.ID, found.add)
		}
		if err == nil {
			_, err = c.Raise(commands.CausedBy(ctx, j.Request), j.Requester(), found.all)
		}
		return runner.Done{}, err
	})
}

// ingestFindings has one for each value or rule, in the order in which they were first seen.
type ingestFindings struct {
	ingestID string
	all      []Finding
	places   map[queue.Subject]int
}

func (found *ingestFindings) add(seen queue.Seen) {
	place, known := found.places[seen.Subject]
	if !known {
		place, found.places[seen.Subject] = len(found.all), len(found.all)
		found.all = append(found.all, Finding{
			IngestID: found.ingestID, FirstSeen: seen.Time, LastSeen: seen.Time,
			Value: seen.Value, IndicatorID: seen.IndicatorID, KnownSince: seen.KnownSince, TLP: seen.TLP,
			RuleID: seen.RuleID, RuleVersion: seen.RuleVersion, RuleName: seen.RuleName, Severity: seen.Severity,
		})
	}
	f := &found.all[place]
	f.Count++
	for _, object := range seen.Objects {
		f.TLP = max(f.TLP, object.TLP)
		if len(f.Examples) < MaxExamples {
			f.Examples = append(f.Examples, strings.Clone(truncate.Bytes(string(object.Body), MaxExampleBytes)))
			f.objectIDs = append(f.objectIDs, object.ID)
		}
	}
}
