package queries

import "context"

// RulesBySigmaID returns the id of a tenant's oldest rule for each Sigma id, which is in lower case.
// The id is taken from its line, since no body is parsed in the server.
func (q *Queries) RulesBySigmaID(ctx context.Context, tenant string) (map[string]string, error) {
	const idLine = `(?n)^id:[ \t]*["']?([^\s"'#]+)`
	return read(ctx, q, tenant, func(v view) (ids map[string]string, err error) {
		err = v.QueryRow(ctx, `SELECT json_object_agg(sigma_id, id) FROM (
				SELECT DISTINCT ON (sigma_id) sigma_id, r.id FROM `+newestVersions+`, lower(substring(body FROM $2::text)) sigma_id
				WHERE tenant = $1 AND engine = 'yaml' AND sigma_id IS NOT NULL ORDER BY sigma_id, sequence
			) oldest`, tenant, idLine).Scan(&ids)
		return ids, err
	})
}
