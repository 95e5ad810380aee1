package queries

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/attack"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/redteam/exercise"
	"github.com/custody/custody/internal/samples/analysis"
	"github.com/custody/custody/internal/storage/rowkey"
)

// NewSources returns the campaigns, intrusion sets and completed analyses of the default tenant that use
// techniques, oldest first, except those that a feed has with the very same techniques.
func (q *Queries) NewSources(ctx context.Context) ([]exercise.Source, error) {
	return read(ctx, q, auth.DefaultTenant, func(v view) (fresh []exercise.Source, err error) {
		sources, keys, err := v.sources(ctx)
		if err != nil {
			return nil, err
		}
		if _, err := v.addTechniques(ctx, sources, keys); err != nil {
			return nil, err
		}
		feeds, err := all[exercise.Source](ctx, v, `SELECT source_type, source_id, name, technique_ids FROM feed`)
		fed := map[string][][]string{}
		for _, feed := range feeds {
			fed[feed.ID] = append(fed[feed.ID], feed.TechniqueIDs)
		}
		for _, s := range sources {
			s.TechniqueIDs = slices.Compact(slices.Sorted(slices.Values(s.TechniqueIDs)))
			if len(s.TechniqueIDs) > 0 && !slices.ContainsFunc(fed[s.ID], func(ids []string) bool { return slices.Equal(ids, s.TechniqueIDs) }) {
				fresh = append(fresh, s)
			}
		}
		return fresh, err
	})
}

// sources returns the candidates, each with the key of the object that stands for it. For an analysis that is its malware.
func (v view) sources(ctx context.Context) (sources []exercise.Source, keys []rowkey.Key, err error) {
	var (
		s    exercise.Source
		body []byte
	)
	rows, _ := v.Query(ctx, `
		(SELECT o.type, a.id, a.label, a.body FROM object o JOIN arrival a ON a.sequence = o.version
		 WHERE o.tenant = $1 AND o.type IN ('campaign', 'intrusion-set') AND NOT o.retracted ORDER BY o.first)
		UNION ALL
		(SELECT 'analysis', id::text, coalesce(nullif(name, ''), sha256), NULL FROM analysis WHERE tenant = $1 AND status = 'completed' ORDER BY sequence)`,
		auth.DefaultTenant)
	_, err = pgx.ForEachRow(rows, []any{&s.Type, &s.ID, &s.Name, &body}, func() error {
		id := s.ID
		if body == nil {
			id = analysis.MalwareID(s.ID)
		} else if parseUnrevoked(body) == nil {
			return nil
		}
		s.Name = cmp.Or(s.Name, s.ID)
		sources, keys = append(sources, s), append(keys, rowkey.Of(auth.DefaultTenant, id))
		return nil
	})
	return sources, keys, err
}

// addTechniques follows each source's current uses relationships. A target that is not in the workspace counts if it has ATT&CK's own id.
// It returns the name of each technique.
func (v view) addTechniques(ctx context.Context, sources []exercise.Source, keys []rowkey.Key) (map[string]string, error) {
	names := map[string]string{}
	var (
		n            int
		uses, target []byte
	)
	rows, _ := v.Query(ctx, `
		SELECT s.n, a.body, (SELECT t.body FROM object o JOIN arrival t ON t.sequence = o.version
			WHERE o.key = a.target AND o.type = 'attack-pattern' AND NOT o.retracted)
		FROM unnest($1::uuid[]) WITH ORDINALITY AS s (key, n)
		JOIN reference r ON r.target = s.key AND r.property = 'source_ref'
		JOIN object current ON current.key = r.source AND current.version = r.version AND NOT (current.revoked OR current.retracted)
		JOIN arrival a ON a.sequence = r.version AND a.relation = 'uses'`, keys)
	_, err := pgx.ForEachRow(rows, []any{&n, &uses, &target}, func() error {
		var id string
		if relationship := parseUnrevoked(uses); relationship != nil && target == nil {
			id = attack.OfSTIXID(relationship.Text("target_ref"))
		} else if pattern := parseUnrevoked(target); relationship != nil && pattern != nil {
			id = pattern.Technique()
			names[id] = pattern.Label()
		}
		if known, ok := attack.Find(id); ok {
			names[id] = known.Name
		}
		if id != "" {
			sources[n-1].TechniqueIDs = append(sources[n-1].TechniqueIDs, id)
		}
		return nil
	})
	return names, err
}

// parseUnrevoked parses an object that has not been revoked.
func parseUnrevoked(body []byte) *stix.Object {
	object, err := stix.Parse(body)
	if err != nil || object.Get("revoked").Bool() {
		return nil
	}
	return object
}
