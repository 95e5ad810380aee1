package queries

import (
	"context"
	"slices"
	"time"

	"github.com/custody/custody/internal/detection/queue"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/storage/rowkey"
)

// sensedAtOnce is how many of an ingest's entries are looked up together.
const sensedAtOnce = 2000

// HitsToAlert returns the hits on an ingest, each with its first objects. Those on emulation are left out.
func (q *Queries) HitsToAlert(ctx context.Context, tenant, ingestID string, examples int) ([]queue.Seen, error) {
	return read(ctx, q, tenant, func(v view) (seen []queue.Seen, _ error) {
		hits, err := all[struct {
			RuleID, Name, Severity string
			Version                int
			ObjectIDs              []string
			Time                   time.Time
		}](ctx, v, `SELECT h.rule::text, r.name, r.severity, h.version, h.object_ids, i.time
			FROM ingest i JOIN provenance p ON p.ingest = i.id JOIN rule_hit h ON h.ingest = i.id JOIN rule_version r USING (rule, version)
			WHERE i.id = $1 AND i.tenant = $2 AND NOT i.retracted AND NOT CASE WHEN p.by_custody THEN EXISTS (
				SELECT FROM arrival a, `+objectOf("a.key")+` WHERE a.ingest = i.id AND o.origin = $3 OFFSET 0) ELSE false END
			ORDER BY h.sequence`, ingestID, tenant, string(stix.RedTeam))
		if err != nil {
			return nil, err
		}
		for _, hit := range hits {
			objects, err := all[queue.Object](ctx, v, `
				SELECT asked.id, CASE WHEN row_number() OVER (ORDER BY n) <= $3 THEN (SELECT body FROM arrival WHERE sequence = o.version) END,
				       `+levelColumn+`
				FROM unnest($1::uuid[], $2::text[]) WITH ORDINALITY AS asked (key, id, n), `+objectOf("asked.key")+`
				WHERE o.origin IS DISTINCT FROM $4 ORDER BY n`, rowkey.All(tenant, hit.ObjectIDs), hit.ObjectIDs, examples, string(stix.RedTeam))
			if err != nil {
				return nil, err
			}
			if len(objects) > 0 || len(hit.ObjectIDs) == 0 {
				seen = append(seen, queue.Seen{
					Subject: queue.Subject{RuleID: hit.RuleID}, RuleVersion: hit.Version, RuleName: hit.Name, Severity: hit.Severity,
					Time: hit.Time, Objects: objects,
				})
			}
		}
		return seen, nil
	})
}

// SensedValues calls each for the live values that cover what an ingest's observables of origin sensor hold, once for each
// value and object. It goes by what was live when a job was asked for, so every attempt at that job is told the same.
func (q *Queries) SensedValues(ctx context.Context, tenant, ingestID, jobID string, each func(queue.Seen)) error {
	found, err := read(ctx, q, tenant, func(v view) (found sensedIngest, err error) {
		return one[sensedIngest](ctx, v, "ingest", `SELECT i.time, p.entries, j.sequence
			FROM ingest i JOIN provenance p ON p.ingest = i.id, job j WHERE i.id = $1 AND i.tenant = $2 AND j.id = $3`, ingestID, tenant, jobID)
	})
	if err != nil {
		return err
	}
	moment, err := q.MomentOf(ctx, found.Asked)
	for from := 0; err == nil && from < found.Entries; from += sensedAtOnce {
		var seen []queue.Seen
		err = q.readKept(ctx, tenant, moment, func(v view) (err error) {
			seen, err = q.sensed(AsOf(ctx, moment), v, tenant, ingestID, from)
			return err
		})
		for _, s := range seen {
			s.Time = found.Time
			each(s)
		}
	}
	return err
}

type sensedIngest struct {
	Time    time.Time
	Entries int
	Asked   int64
}

func (q *Queries) sensed(ctx context.Context, v view, tenant, ingestID string, from int) (seen []queue.Seen, _ error) {
	objects, err := all[queue.Object](ctx, v, `SELECT a.id, c.body, `+levelColumn+`
		FROM (SELECT * FROM arrival WHERE ingest = $1 AND index >= $2 AND index < $3 AND version IS NOT NULL OFFSET 0) a,
		LATERAL (SELECT body, own_origin FROM arrival WHERE sequence = a.version OFFSET 0) c, `+objectOf("a.key")+`
		WHERE c.own_origin = $4 AND NOT o.retracted ORDER BY a.index`, ingestID, from, from+sensedAtOnce, string(stix.Sensor))
	if err != nil {
		return nil, err
	}
	held := make([][]value.Value, len(objects))
	for i, o := range objects {
		if parsed, err := stix.Parse(o.Body); err == nil && isObservation(parsed.Type()) {
			held[i] = parsed.Values()
		}
	}
	covering, err := q.liveIndicators(ctx, v, tenant, slices.Concat(held...))
	if err != nil {
		return nil, err
	}
	for i, o := range objects {
		counted := map[string]bool{}
		for _, by := range slices.Concat(covering[:len(held[i])]...) {
			if !counted[by.Text] {
				counted[by.Text] = true
				seen = append(seen, queue.Seen{
					Subject: queue.Subject{Value: by.Text}, IndicatorID: by.ID, KnownSince: by.KnownSince, TLP: by.TLP,
					Objects: []queue.Object{o},
				})
			}
		}
		covering = covering[len(held[i]):]
	}
	return seen, nil
}

func isObservation(stixType string) bool {
	return stix.IsObservable(stixType) || stixType == "observed-data" || stixType == "x-log-event"
}
