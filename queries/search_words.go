package queries

import (
	"context"
	"strings"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/storage/rowkey"
)

// The index of words gives all of a word's objects at once and in no order, which is only affordable for a rare word.
// So a large workspace is first sampled: its newest objects, and runs of them spread evenly over its history.
// Words that fill a page from the sample are common, and the index is not asked.
const (
	largeWorkspace = 20_000
	sampledNewest  = 400
	sampledRuns    = 16
	sampledRun     = 50
)

// selectSearched selects the objects that a search for words chooses among.
func (v view) selectSearched(ctx context.Context, tenant, typed string) (s objectSelection, err error) {
	sampled, err := v.sampleWords(ctx, tenant, stix.Words(typed))
	if err != nil {
		return s, err
	}
	s.and("o.tenant = ? AND NOT o.retracted", tenant)
	if len(sampled) < resultsOfAKind {
		matches, err := v.wordMatches(ctx, &s, tenant, typed)
		// The matches lead. Postgres would rather walk the whole workspace, newest first, in the hope of filling a page.
		s.from = "(SELECT DISTINCT * FROM (" + matches + ") m (key, version)) m JOIN " + objectOf("m.key") + " ON o.version = m.version"
		return s, err
	}
	s.exact, err = column[rowkey.Key](ctx, v, `SELECT o.key FROM observable named, `+objectOf("named.key")+`
		WHERE value = ANY ($1) AND o.version = named.version ORDER BY o.first DESC LIMIT $2`, nameKeys(tenant, typed), resultsOfAKind)
	s.exact = append(s.exact, rowkey.Of(tenant, strings.ToLower(typed)))
	chosen := (*arguments)(&s.args).add(append(sampled, s.exact...))
	s.from = "(SELECT DISTINCT unnest(" + chosen + "::uuid[])) m (key), " + objectOf("m.key")
	return s, err
}

// sampleWords returns up to a page of the sampled objects that have all the words. A small workspace has no sample.
// Which objects are sampled depends on the tenant's alone, so the same state always gives the same answer.
func (v view) sampleWords(ctx context.Context, tenant string, words []int64) ([]rowkey.Key, error) {
	size, err := count(ctx, v, `SELECT coalesce(sum(n), 0) FROM object_count WHERE tenant = $1`, tenant)
	if err != nil || size < largeWorkspace {
		return nil, err
	}
	return column[rowkey.Key](ctx, v, `
		SELECT o.key
		FROM (SELECT (SELECT first FROM object WHERE tenant = $1 ORDER BY first LIMIT 1),
		             (SELECT first FROM object WHERE tenant = $1 ORDER BY first DESC LIMIT 1) OFFSET 0) span (oldest, newest),
		LATERAL (SELECT run, newest - (newest - oldest) * run / ($4::integer + 1) FROM generate_series(0, $4) run OFFSET 0) r (run, start),
		LATERAL (
			SELECT key, version, first, retracted FROM object WHERE tenant = $1 AND first <= start
			AND first > start - (newest - oldest) / ($4 + 1) ORDER BY first DESC LIMIT CASE run WHEN 0 THEN $3::integer ELSE $5::integer END
		) o
		WHERE NOT o.retracted AND (SELECT words FROM arrival WHERE sequence = o.version) @> $2 LIMIT $6`,
		tenant, words, sampledNewest, sampledRuns, sampledRun, resultsOfAKind)
}
