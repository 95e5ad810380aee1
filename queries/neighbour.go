package queries

import (
	"context"
	"strings"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/storage/rowkey"
)

// Neighbour is an object that a relationship or a reference joins to another.
type Neighbour struct {
	Object
	// Relation is the relationship's type or the reference's property. Direction is out if the other object is its source.
	Relation, Direction string
}

// joinedTo selects the key, the relation and the direction of what is joined to the object $1, whose own references are $2 and $3.
const joinedTo = `
	SELECT key, relation, 'out' AS direction FROM unnest($2::uuid[], $3::text[]) AS own (key, relation)
	UNION
	SELECT CASE WHEN a.relation IS NULL THEN ref.source WHEN a.source = $1 THEN a.target ELSE a.source END,
	       coalesce(a.relation, ref.property), CASE WHEN a.source = $1 THEN 'out' ELSE 'in' END
	FROM reference ref, LATERAL (SELECT version, revoked FROM object WHERE key = ref.source AND NOT retracted OFFSET 0) naming,
	LATERAL (SELECT relation, source, target FROM arrival WHERE sequence = ref.version OFFSET 0) a
	WHERE ref.target = $1 AND ref.version = naming.version AND (a.relation IS NULL OR ($1 IN (a.source, a.target) AND NOT naming.revoked))`

// ObjectNeighbours lists what is joined to an object, newest first. An empty kind matches every type.
func (q *Queries) ObjectNeighbours(ctx context.Context, tenant, id, kind string, p Paging) (Page[Neighbour], error) {
	return read(ctx, q, tenant, func(v view) (page Page[Neighbour], err error) {
		object, err := v.parsedObject(ctx, tenant, id)
		if err != nil {
			return page, err
		}
		var targets []rowkey.Key
		var properties []string
		for _, ref := range object.IndexedRefs() {
			targets, properties = append(targets, rowkey.Of(tenant, ref.Target)), append(properties, stix.Printable(ref.Property))
		}
		f := filter{args: []any{rowkey.Of(tenant, id), targets, properties}}
		f.and("NOT o.retracted")
		if kind != "" {
			f.and("lower(o.type) = ?", strings.ToLower(kind))
		}
		return list[Neighbour](ctx, v, objectView+", relation, direction", "("+joinedTo+") joined, "+objectOf("joined.key"),
			f, `o.first DESC, relation COLLATE "C", direction`, p)
	})
}

func (v view) parsedObject(ctx context.Context, tenant, id string) (*stix.Object, error) {
	found, err := one[struct{ Body []byte }](ctx, v, "object",
		`SELECT (SELECT body FROM arrival WHERE sequence = o.version) FROM object o WHERE key = $1`, rowkey.Of(tenant, id))
	if err != nil {
		return nil, err
	}
	return stix.Parse(found.Body)
}
