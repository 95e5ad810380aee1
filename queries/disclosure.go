package queries

import (
	"context"
	"slices"
	"strings"

	"github.com/custody/custody/internal/casework/dossier"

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
	// filed, if set, is the investigation's evidence, which need not be read again.
	filed []dossier.Item
}

// askWorkspace keeps to the indexes: just after an ingest, the statistics would have each look-up scan a table.
func askWorkspace[T any](ctx context.Context, w workspace, query func(view) (T, error)) (T, error) {
	byIndex := func(v view) (none T, _ error) {
		if _, err := v.Exec(ctx, onlyIndexScans); err != nil {
			return none, err
		}
		return query(v)
	}
	if w.within != nil {
		return byIndex(*w.within)
	}
	return read(ctx, w.q, w.tenant, byIndex)
}

// fromOutside holds for an object o that can lift a restriction. An export that is sent back still says that Custody wrote it.
const fromOutside = `NOT (o.derived OR o.typed OR o.retracted) AND coalesce(o.origin, '') NOT IN ('sandbox', 'redteam', 'platform')`

// FiledNames implements [disclosure.Workspace]. What an analyst took out of an investigation is barred from it, and so is known.
func (w workspace) FiledNames(ctx context.Context, ceiling stix.TLP) ([]string, error) {
	if w.investigation == "" {
		return nil, nil
	}
	return askWorkspace(ctx, w, func(v view) (names []string, err error) {
		bodies, err := column[[]byte](ctx, v, `
			SELECT (SELECT body FROM arrival WHERE sequence = o.version)
			FROM (SELECT key FROM evidence WHERE investigation = $1 AND $3
			      UNION ALL SELECT key FROM evidence_barred WHERE investigation = $1) e,
			`+objectOf("e.key")+` WHERE `+levelColumn+` > $2`, w.investigation, int16(ceiling), w.filed == nil)
		for _, item := range w.filed {
			if item.TLP > ceiling {
				bodies = append(bodies, item.Body)
			}
		}
		for _, body := range bodies {
			object, err := stix.Parse(body)
			if err == nil && object.Type() != "marking-definition" {
				names = append(names, object.AllNames()...)
			}
		}
		slices.Sort(names)
		return names, err
	})
}

// Standings implements [disclosure.Workspace].
func (w workspace) Standings(ctx context.Context, ceiling stix.TLP, values []value.Value) ([]disclosure.Standing, error) {
	return askWorkspace(ctx, w, func(v view) ([]disclosure.Standing, error) {
		allowed, err := w.q.allowlist(ctx, v, w.tenant)
		if err != nil {
			return nil, err
		}
		standings := make([]disclosure.Standing, len(values))
		var hasName bool
		var keys [][]byte
		var askedBy []int
		prefix := rowkey.OfValues(w.tenant)
		for i, asked := range values {
			if asked.Kind == value.Name {
				standings[i], hasName = disclosure.Restricted, true
				keys, askedBy = append(keys, nameKeys(w.tenant, asked.Text)...), append(askedBy, i, i)
			} else {
				keys, askedBy = append(keys, asked.AppendKey(prefix)), append(askedBy, i)
			}
		}
		holdings, err := v.holdings(ctx, keys, ceiling)
		for _, h := range holdings {
			switch i := askedBy[h.N]; {
			case values[i].Kind != value.Name && h.Kind == value.Name:
			case h.Public && (values[i].Kind == value.Name || h.Text == values[i].Text):
				standings[i] = disclosure.Public
			case h.Above && !h.Public && standings[i] != disclosure.Public && !allowed.Has(values[i]):
				standings[i] = disclosure.Restricted // a URL under any scheme gives it away
			}
		}
		if err != nil || !hasName {
			return standings, err
		}
		public, err := w.publicIndicatorNames(ctx, v, ceiling)
		for i, asked := range values {
			if asked.Kind == value.Name && public[asked.Text] {
				standings[i] = disclosure.Public
			}
		}
		return standings, err
	})
}

// holding says who holds one value under the key that was asked for in the place N.
type holding struct {
	N             int
	Kind          value.Kind
	Text          string
	Above, Public bool
}

// holdings counts every version of an object that a retraction bears on, so that retracting one frees no value.
func (v view) holdings(ctx context.Context, keys [][]byte, ceiling stix.TLP) ([]holding, error) {
	return all[holding](ctx, v, `
		SELECT asked.n - 1, coalesce(kind, 'name'), coalesce(text, ''), above, public
		FROM unnest($1::bytea[]) WITH ORDINALITY AS asked (value, n), LATERAL (
			SELECT h.kind, h.text, bool_or(`+levelColumn+` > $2) AS above,
			       bool_or(`+levelColumn+` <= $2 AND o.version = h.version AND `+fromOutside+`) AS public
			FROM LATERAL (SELECT * FROM observable WHERE value = asked.value OFFSET 0) h
			JOIN `+objectOf("h.key")+` ON o.version = h.version OR o.doubted GROUP BY 1, 2) held`, keys, int16(ceiling))
}

// publicIndicatorNames looks only among what is filed, since no index holds the names of indicators.
func (w workspace) publicIndicatorNames(ctx context.Context, v view, ceiling stix.TLP) (map[string]bool, error) {
	found, err := column[string](ctx, v, `
		SELECT (SELECT label FROM arrival WHERE sequence = o.version) FROM evidence e, `+objectOf("e.key")+`
		WHERE e.investigation = $1 AND $3 AND e.type = 'indicator' AND `+levelColumn+` <= $2 AND `+fromOutside,
		w.investigation, int16(ceiling), w.filed == nil)
	for _, item := range w.filed {
		if item.Type == "indicator" && item.TLP <= ceiling && item.FromOutside {
			found = append(found, item.Label)
		}
	}
	public := map[string]bool{}
	for _, name := range found {
		public[strings.ToLower(name)] = true
	}
	return public, err
}

// Above implements [disclosure.Workspace].
func (w workspace) Above(ctx context.Context, ceiling stix.TLP, ids []string) ([]string, error) {
	return askWorkspace(ctx, w, func(v view) ([]string, error) {
		return column[string](ctx, v, `SELECT asked.id FROM unnest($1::uuid[], $2::text[]) WITH ORDINALITY AS asked (key, id, n),
			`+objectOf("asked.key")+` WHERE `+levelColumn+` > $3 ORDER BY asked.n`, rowkey.All(w.tenant, ids), ids, int16(ceiling))
	})
}
