package queries

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/casework/disclosure"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/storage/rowkey"
)

// Workspace returns what the disclosure check asks, for the output of an investigation.
func (q *Queries) Workspace(tenant, investigationID string) disclosure.Workspace {
	return workspace{q: q, tenant: tenant, investigation: investigationID}
}

type workspace struct {
	q                     *Queries
	tenant, investigation string
	// within, if set, is a snapshot that is open already.
	within *view
}

func askWorkspace[T any](ctx context.Context, w workspace, query func(view) (T, error)) (T, error) {
	if w.within != nil {
		return query(*w.within)
	}
	return read(ctx, w.q, w.tenant, query)
}

// fromOutside holds for an object o that can lift a restriction. An export that is sent back still says that Custody wrote it.
const fromOutside = `NOT o.derived AND coalesce(o.origin, '') NOT IN ('sandbox', 'redteam', 'platform')`

// FiledNames implements [disclosure.Workspace]. What an analyst took out of an investigation is barred from it, and so is known.
func (w workspace) FiledNames(ctx context.Context, ceiling stix.TLP) ([]string, error) {
	if w.investigation == "" {
		return nil, nil
	}
	return askWorkspace(ctx, w, func(v view) (names []string, err error) {
		var body []byte
		rows, _ := v.Query(ctx, `
			SELECT (SELECT body FROM arrival WHERE sequence = o.version)
			FROM (SELECT key FROM evidence WHERE investigation = $1 UNION ALL SELECT key FROM evidence_barred WHERE investigation = $1) e,
			`+objectOf("e.key")+` WHERE `+levelColumn+` > $2`, w.investigation, int16(ceiling))
		_, err = pgx.ForEachRow(rows, []any{&body}, func() error {
			object, err := stix.Parse(body)
			if err == nil && object.Type() != "marking-definition" {
				names = append(names, object.AllNames()...)
			}
			return err
		})
		slices.Sort(names)
		return names, err
	})
}

// Restricted implements [disclosure.Workspace].
func (w workspace) Restricted(ctx context.Context, ceiling stix.TLP, values []value.Value) ([]bool, error) {
	return askWorkspace(ctx, w, func(v view) ([]bool, error) {
		allowed, err := w.q.allowlist(ctx, v, w.tenant)
		if err != nil {
			return nil, err
		}
		restricted := make([]bool, len(values))
		keys, prefix := make([][]byte, len(values)), rowkey.OfValues(w.tenant)
		for i, asked := range values {
			if asked.Kind != value.Name {
				keys[i] = asked.AppendKey(prefix)
			} else if restricted[i], err = v.nameIsRestricted(ctx, w.tenant, ceiling, asked.Text); err != nil {
				return nil, err
			}
		}
		// Few values are held above the ceiling, so only those are asked about a second time.
		held, err := all[struct {
			N int
			value.Value
		}](ctx, v, `
			SELECT DISTINCT asked.n - 1, h.kind, h.text, ''
			FROM unnest($1::bytea[]) WITH ORDINALITY AS asked (value, n), `+holdersOf("value = asked.value OFFSET 0")+`
			WHERE `+levelColumn+` > $2 AND h.kind <> 'name' AND NOT EXISTS (
				SELECT FROM observable same, `+objectOf("same.key")+`
				WHERE same.value = asked.value AND (same.kind, same.text) IS NOT DISTINCT FROM (h.kind, h.text)
				  AND o.version = same.version AND `+levelColumn+` <= $2 AND `+fromOutside+` OFFSET 0)`, keys, int16(ceiling))
		for _, h := range held {
			asked := values[h.N]
			// An indicator may call a text a domain or a hash that does not have the form of one.
			if (asked.Same(h.Value) || asked.Text == h.Text) && !allowed.Has(asked) {
				restricted[h.N] = true
			}
		}
		return restricted, err
	})
}

// nameIsRestricted looks for an object from outside, at or below the ceiling, that has the name or holds it.
func (v view) nameIsRestricted(ctx context.Context, tenant string, ceiling stix.TLP, name string) (restricted bool, err error) {
	err = v.QueryRow(ctx, `SELECT NOT EXISTS (SELECT FROM (`+bearersOfName+`) named, `+objectOf("named.key")+`
		WHERE o.version = named.version AND o.tenant = $4 AND `+levelColumn+` <= $5 AND `+fromOutside+`)`,
		append(nameArguments(tenant, name), tenant, int16(ceiling))...).Scan(&restricted)
	return restricted, err
}

// Above implements [disclosure.Workspace].
func (w workspace) Above(ctx context.Context, ceiling stix.TLP, ids []string) ([]string, error) {
	return askWorkspace(ctx, w, func(v view) ([]string, error) {
		return column[string](ctx, v, `SELECT asked.id FROM unnest($1::uuid[], $2::text[]) WITH ORDINALITY AS asked (key, id, n),
			`+objectOf("asked.key")+` WHERE `+levelColumn+` > $3 ORDER BY asked.n`, rowkey.All(w.tenant, ids), ids, int16(ceiling))
	})
}
