package work

import (
	"context"
	"fmt"
	"time"

	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/detection/sighting"
	"github.com/custody/custody/internal/platform/fault"
)

const (
	// maxListedHits is how many hits a hunt lists. It counts them all.
	maxListedHits = 1000
	// huntStepInterval spaces a hunt's steps.
	huntStepInterval = 500 * time.Millisecond
)

type huntResult struct {
	Scanned    int        `json:"ingests_scanned"`
	HitCount   int        `json:"hit_count"`
	FirstHitAt *time.Time `json:"first_hit_at"`
	Hits       []huntHit  `json:"hits"`
	// LogMatches is set if the hunt was of the logs too.
	LogMatches *logMatches `json:"log_matches,omitzero"`
}

type logMatches struct {
	Count    int      `json:"count"`
	Examples []string `json:"examples"`
}

// LogHunter judges the kept logs that have come since a time. It tells the job of its progress, from a half on.
type LogHunter func(ctx context.Context, j *Job, engines *rules.Engines, r rules.Rule, since time.Time) (sighting.Sighting, error)

type huntHit struct {
	IngestID  string    `json:"ingest_id"`
	Version   int       `json:"rule_version"`
	ObjectIDs []string  `json:"object_ids"`
	MatchedAt time.Time `json:"matched_at"`
}

// Hunt replays a rule over past ingests, in the order of their arrival. It changes nothing, so a later attempt starts again.
func Hunt(library Library, engines *rules.Engines) Kind {
	return HuntWithLogs(library, engines, nil, nil)
}

// HuntWithLogs is Hunt, and also judges the logs if the request says so. A YARA rule scans the samples instead.
func HuntWithLogs(library Library, engines *rules.Engines, logs LogHunter, samples *SampleScans) Kind {
	return runner.NewKind(events.KindHunt, func(ctx context.Context, j *Job, request events.HuntRequested) (Done, error) {
		tenant := j.Request.Tenant
		r, err := loadValidRule(ctx, library, j, request.RuleID, request.Version)
		if err != nil {
			return Done{}, err
		}
		if r.Engine == rules.YARA {
			return samples.hunt(ctx, j, r, request)
		}
		ingests, err := library.PastIngests(ctx, tenant, request.Since, j.Request.Time)
		if err != nil {
			return Done{}, err
		}
		var result huntResult
		var stepped time.Time
		ofLogs, whole := request.Logs && logs != nil, len(ingests)
		if ofLogs {
			whole *= 2
		}
		for _, ingest := range ingests {
			verdict, err := judgeOne(ctx, engines, r, library.Ingested(ctx, tenant, ingest.ID), false)
			if fault.KindOf(err) == fault.KindInvalid {
				return Done{}, fault.Invalid("on ingest %s, %s", ingest.ID, fault.Message(err))
			} else if err != nil {
				return Done{}, err
			}
			result.Scanned++
			if verdict.Matched {
				result.HitCount++
				if result.HitCount <= maxListedHits {
					result.Hits = append(result.Hits, huntHit{ingest.ID, r.Version, verdict.ObjectIDs, ingest.Time})
					result.FirstHitAt = &result.Hits[0].MatchedAt
				}
			}
			if time.Since(stepped) < huntStepInterval {
				continue
			}
			stepped = time.Now()
			err = j.Step(ctx, Step{
				Progress: float64(result.Scanned) / float64(whole),
				Message:  fmt.Sprintf("scanned %d of %d ingests; hits: %d", result.Scanned, len(ingests), result.HitCount),
			})
			if err != nil {
				return Done{}, err
			}
		}
		if ofLogs {
			var found sighting.Sighting
			found, err = logs(ctx, j, engines, r, request.Since)
			result.LogMatches = &logMatches{Count: found.Count, Examples: found.Examples}
		}
		return Done{Result: result}, err
	})
}
