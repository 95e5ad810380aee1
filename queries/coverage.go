package queries

import (
	"context"
	"slices"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/attack"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/redteam/exercise"
	"github.com/custody/custody/internal/storage/rowkey"
)

// Coverage returns the name of an actor, a campaign, malware or a tool, and how each technique that it uses is covered, by id.
func (q *Queries) Coverage(ctx context.Context, tenant, id string) (name string, _ []exercise.Cover, _ error) {
	covers, err := read(ctx, q, tenant, func(v view) (covers []exercise.Cover, err error) {
		object, err := v.parsedObject(ctx, tenant, id)
		if err != nil {
			return nil, err
		}
		if !slices.Contains([]string{"threat-actor", "intrusion-set", "campaign", "malware", "tool"}, object.Type()) {
			return nil, fault.Invalid("coverage is for a threat actor, an intrusion set, a campaign, malware or a tool")
		}
		name = object.Label()
		user := make([]exercise.Source, 1)
		names, err := v.addTechniques(ctx, user, []rowkey.Key{rowkey.Of(tenant, id)})
		if err != nil {
			return nil, err
		}
		rules, err := all[struct {
			exercise.CoveringRule
			Techniques []string
		}](ctx, v, `SELECT r.id::text, name, techniques FROM rule r JOIN rule_version v ON (v.rule, v.version) = (r.id, r.active_version)
			WHERE tenant = $1 AND cardinality(techniques) > 0 ORDER BY r.sequence`, tenant)
		var standings []exercise.Standing
		if err == nil && tenant == auth.DefaultTenant {
			standings, err = v.standings(ctx)
		}
		for _, technique := range slices.Compact(slices.Sorted(slices.Values(user[0].TechniqueIDs))) {
			cover := exercise.Cover{TechniqueID: technique, Name: names[technique], Emulation: exercise.StandingFor(technique, standings)}
			for _, rule := range rules {
				if slices.ContainsFunc(rule.Techniques, func(named string) bool { return attack.Covers(named, technique) }) {
					cover.Rules = append(cover.Rules, rule.CoveringRule)
				}
			}
			covers = append(covers, cover)
		}
		if err != nil {
			return nil, err
		}
		return covers, v.dateCovers(ctx, tenant, covers)
	})
	return name, covers, err
}
