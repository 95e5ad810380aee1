package queries

import "context"

// CheckSource returns an error unless the tenant has the source, or had it: the objects of one that was deleted stay.
func (q *Queries) CheckSource(ctx context.Context, tenant, id string) error {
	_, err := read(ctx, q, tenant, func(v view) (struct{}, error) {
		return one[struct{}](ctx, v, "source", `SELECT FROM source WHERE id = $1 AND tenant = $2`, id, tenant)
	})
	return err
}
