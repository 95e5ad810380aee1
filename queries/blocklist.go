package queries

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/casework/disclosure"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
)

// BlocklistFilter chooses the live values of a blocklist.
type BlocklistFilter struct {
	Kind     value.Kind
	SourceID string
	Ceiling  stix.TLP
	// WithoutSchemes gives each URL without its scheme and its user.
	WithoutSchemes bool
}

// Blocklist gives emit the values that can be blocked, sorted by their bytes, each once. It counts the live values
// that it left out in whole or in part, with those for which emit returned false.
func (q *Queries) Blocklist(ctx context.Context, by auth.Principal, f BlocklistFilter, emit func(value.Value) bool) (withheld int, _ error) {
	f.Ceiling = min(f.Ceiling, ceilingOf(by))
	return read(ctx, q, by.Tenant, func(v view) (_ int, err error) {
		b := blocklist{view: v, BlocklistFilter: f}
		if b.live, err = v.liveWithin(ctx, by.Tenant, f); err != nil {
			return 0, err
		}
		if b.allowed, err = q.allowlist(ctx, v, by.Tenant); err != nil {
			return 0, err
		}
		if err := v.joinAllValues(ctx); err != nil {
			return 0, err
		}
		if err := b.findRestricted(ctx, workspace{q: q, tenant: by.Tenant, within: &v}); err != nil {
			return 0, err
		}
		pieces, err := b.splitRanges(ctx)
		if err != nil {
			return 0, err
		}
		return b.write(ctx, pieces, emit)
	})
}

type blocklist struct {
	view
	BlocklistFilter
	// live holds for the rows of heldValues that are in force and within the filter.
	live    filter
	allowed *value.Allowlist
	// restricted are the texts that would give away what is above the ceiling.
	restricted map[string]bool
}

// liveWithin takes a source that was deleted, since its objects stay.
func (v view) liveWithin(ctx context.Context, tenant string, f BlocklistFilter) (filter, error) {
	live := filter{
		conditions: []string{"o.tenant = $1", "h.kind = $2", levelColumn + " <= $3"},
		args:       []any{tenant, f.Kind, int16(f.Ceiling), Now(ctx)},
	}
	if f.SourceID == "" {
		live.and(inForce("$4"))
		return live, nil
	}
	live.and(inForceThrough("$5", "$4"))
	live.args = append(live.args, f.SourceID)
	_, err := one[struct{}](ctx, v, "source", `SELECT FROM source WHERE id = $1 AND tenant = $2`, f.SourceID, tenant)
	return live, err
}

// heldValues joins by the version alone, which no two objects share, to keep the hash table small.
const heldValues = ` FROM observable h JOIN object o ON o.version = h.version`

// findRestricted checks only what Custody or its users wrote: an object from outside makes its own value public.
func (b *blocklist) findRestricted(ctx context.Context, w workspace) error {
	check, err := disclosure.New(ctx, w, b.Ceiling)
	if err != nil || check.PassesAll() {
		return err
	}
	own, err := column[string](ctx, b.view, `SELECT DISTINCT h.text`+heldValues+b.live.where()+`AND NOT (`+fromOutside+`)`, b.live.args...)
	if err != nil || len(own) == 0 {
		return err
	}
	readings := make([]disclosure.Reading, len(own))
	for i, text := range own {
		readings[i] = check.Read(text)
	}
	if err := check.Settle(ctx); err != nil {
		return err
	}
	b.restricted = map[string]bool{}
	for i, text := range own {
		b.restricted[text] = check.Shows(readings[i])
	}
	_, err = b.Exec(ctx, `SET LOCAL enable_seqscan = DEFAULT; SET LOCAL enable_bitmapscan = DEFAULT`) // the check kept to the indexes
	return err
}

// splitRanges returns what can be blocked of the ranges that cannot be blocked whole.
func (b *blocklist) splitRanges(ctx context.Context) ([]string, error) {
	pieces := []string{}
	if b.Kind != value.IP {
		return pieces, nil
	}
	ranges, err := column[string](ctx, b.view, `SELECT DISTINCT h.text`+heldValues+b.live.where()+`AND h.network IS NOT NULL`, b.live.args...)
	for _, text := range ranges {
		whole := value.Value{Kind: value.IP, Text: text}
		if b.restricted[text] || b.allowed.Excuses(whole, whole) {
			continue
		}
		rest, _ := b.allowed.Spare(whole)
		for _, piece := range rest {
			pieces = append(pieces, piece.Text)
		}
	}
	return pieces, err
}

// write streams the values in the order of their entries, so that equal entries are neighbours.
func (b *blocklist) write(ctx context.Context, pieces []string, emit func(value.Value) bool) (withheld int, _ error) {
	args := append(slices.Clone(b.live.args), pieces)
	entry, order := `NULL`, `text COLLATE "C"`
	if b.Kind == value.URL {
		// A space is written as a browser would send it, since many readers end the entry there.
		entry = `replace(text, ' ', '%20')`
		if b.WithoutSchemes {
			entry = `regexp_replace(` + entry + `, '^([a-z][a-z0-9+.-]*://)?([^/]*@)?', '')`
		}
		order = entry + ` COLLATE "C", ` + order
	}
	rows, _ := b.Query(ctx, `SELECT text, coalesce(`+entry+`, '') FROM (SELECT h.text`+heldValues+b.live.where()+
		`UNION ALL SELECT unnest($`+strconv.Itoa(len(args))+`::text[])) listed ORDER BY `+order, args...)
	var text, respelt, lastText, lastEntry string
	_, err := pgx.ForEachRow(rows, []any{&text, &respelt}, func() error {
		v := value.Value{Kind: b.Kind, Text: text}
		if text == lastText || b.allowed.Excuses(v, v) {
			return nil
		}
		lastText = text
		if _, whole := b.allowed.Spare(v); !whole || b.restricted[text] {
			withheld++
			return nil
		}
		if v.Text = cmp.Or(respelt, text); v.Text != lastEntry && !emit(v) {
			withheld++
		}
		lastEntry = v.Text
		return nil
	})
	return withheld, err
}
