package queries

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/storage/rowkey"
)

const (
	// listedIndicators is how many a look-up gives for one value.
	listedIndicators = 20
	// relatedConsidered is how many of the values under a host they are chosen from. A host may have a million.
	relatedConsidered = 200
)

// The ways in which an indicator's value stands to the one that was asked for, nearest first.
const (
	exactRelation   = "exact"
	coversRelation  = "covers"
	relatedRelation = "related"
)

// LookedUp is what the workspace knows of one value.
type LookedUp struct {
	// Value has no kind if it is none, and nothing holds it as one.
	value.Value
	// Live is set if a live value covers it, and Allowed if the allowlist does.
	Live, Allowed bool
	Indicators    []Indication
	// Objects counts those that hold it.
	Objects int
	// LastAlertAt is when an alert of an indicator that covers it last matched.
	LastAlertAt *time.Time
}

// Indication is one actionable value of an indicator.
type Indication struct {
	ID, Value, Relation string
	Reason              value.Reason
	TLP                 stix.TLP
	KnownSince          time.Time
	Sources             []SourceName
}

const onlyIndexScans = `SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off`

// isActionable is a condition on observable that no index serves. While the statistics know of no
// indicator, the plain column would have Postgres read the whole index of them instead of looking a value up.
const isActionable = `coalesce(actionable, false)`

// holdersOf selects the rows h of observable that meet a condition and are current, each with its object o.
func holdersOf(condition string) string {
	return `LATERAL (SELECT * FROM observable WHERE ` + condition + `) h
		JOIN ` + objectOf("h.key") + ` ON o.version = h.version `
}

// holder is an object with one value that it holds.
type holder struct {
	value.Indicated
	key        rowkey.Key
	actionable bool
	id         string
	tlp        stix.TLP
	knownSince time.Time
	sources    []SourceName
}

// Lookup answers for each value, in order. It asks the index of values three times, however many there are.
func (q *Queries) Lookup(ctx context.Context, tenant string, values []value.Value) ([]LookedUp, error) {
	return read(ctx, q, tenant, func(v view) ([]LookedUp, error) {
		answers, err := q.lookup(ctx, v, tenant, values)
		if err != nil {
			return nil, err
		}
		return answers, v.dateAlerts(ctx, tenant, answers)
	})
}

func (q *Queries) lookup(ctx context.Context, v view, tenant string, values []value.Value) ([]LookedUp, error) {
	allowed, err := q.allowlist(ctx, v, tenant)
	if err != nil {
		return nil, err
	}
	plan := planLookup(tenant, values)
	var batch pgx.Batch
	byKey := plan.queueKeys(&batch, "true")
	byRange := plan.queueRanges(&batch, tenant)
	byHost := queueHolders(&batch, len(plan.lows), `unnest($1::bytea[], $2::bytea[]) WITH ORDINALITY AS asked (low, high, n)`,
		`value > asked.low AND value < asked.high AND `+isActionable+`
		ORDER BY value FETCH FIRST `+strconv.Itoa(relatedConsidered)+` ROWS WITH TIES`,
		plan.lows, plan.highs)
	if _, err := v.Exec(ctx, onlyIndexScans); err != nil {
		return nil, err
	}
	if err := v.SendBatch(ctx, &batch).Close(); err != nil {
		return nil, err
	}

	answers, now := make([]LookedUp, len(values)), Now(ctx)
	foremost := make([][]holder, len(byKey))
	for key, holders := range byKey {
		foremost[key] = foremostIndicators(holders, now)
	}
	for i, asked := range plan.asked {
		if asked.first != i {
			answers[i] = answers[asked.first]
			continue
		}
		answer := judgeHolders(values[i], byKey[asked.keys[0]], allowed)
		add := func(holders []holder) {
			for _, h := range holders {
				answer.add(h, allowed, now)
			}
		}
		for _, key := range asked.keys {
			add(foremost[key])
		}
		if asked.network >= 0 {
			add(byRange[asked.network])
		}
		if asked.span >= 0 {
			add(byHost[asked.span])
		}
		answers[i] = answer.ranked()
	}
	return answers, nil
}

// lookupPlan is the distinct questions to the index, and for each value which of them are its own.
type lookupPlan struct {
	keys, lows, highs [][]byte
	networks          []netip.Prefix
	asked             []lookupQuestions
}

type lookupQuestions struct {
	// first is where the same value was first asked for.
	first int
	// keys are its own and those of what covers it. The others are -1 where they do not apply.
	keys          []int
	network, span int
}

func planLookup(tenant string, values []value.Value) (plan lookupPlan) {
	prefix := rowkey.OfValues(tenant)
	firsts, keys := make(map[value.Value]int, len(values)), make(map[value.Value]int, len(values))
	for i, asked := range values {
		if first, again := firsts[asked]; again {
			plan.asked = append(plan.asked, lookupQuestions{first: first})
			continue
		}
		firsts[asked] = i
		questions := lookupQuestions{first: i, network: -1, span: -1}
		for _, coverer := range asked.Coverers() {
			if _, known := keys[coverer]; !known {
				keys[coverer], plan.keys = len(plan.keys), append(plan.keys, coverer.AppendKey(prefix))
			}
			questions.keys = append(questions.keys, keys[coverer])
		}
		if network, ok := asked.Host().Network(); ok {
			questions.network, plan.networks = len(plan.networks), append(plan.networks, network)
		}
		if asked.Kind == value.Domain || asked.Kind == value.IP {
			low, high := asked.Span(prefix)
			questions.span, plan.lows, plan.highs = len(plan.lows), append(plan.lows, low), append(plan.highs, high)
		}
		plan.asked = append(plan.asked, questions)
	}
	return plan
}

// queueKeys asks for the holders of each key that meet a condition.
func (p lookupPlan) queueKeys(batch *pgx.Batch, condition string) [][]holder {
	return queueHolders(batch, len(p.keys), `unnest($1::bytea[]) WITH ORDINALITY AS asked (value, n)`,
		`value = asked.value AND `+condition+` OFFSET 0`, p.keys)
}

// queueRanges asks for the indicators of the ranges around each network.
// The index of ranges is shared by all tenants, and only a value's key says whose it is.
func (p lookupPlan) queueRanges(batch *pgx.Batch, tenant string) [][]holder {
	return queueHolders(batch, len(p.networks), `unnest($1::cidr[]) WITH ORDINALITY AS asked (network, n)`,
		`network >> asked.network AND `+isActionable+` AND position($2::bytea IN value) = 1 OFFSET 0`,
		p.networks, rowkey.OfValues(tenant))
}

// queueHolders returns a list that the batch fills: for each of the questions, the holders that meet the condition.
func queueHolders(batch *pgx.Batch, questions int, asked, condition string, args ...any) [][]holder {
	found := make([][]holder, questions)
	if questions == 0 {
		return found
	}
	batch.Queue(`
		SELECT asked.n, h.kind, h.text, h.key, h.actionable, o.revoked, h.benign, h.unproven AND o.derived, h.valid_from, h.valid_until,
		       `+levelColumn+`, a.id, a.time, o.retracted, o.withdrawn, `+expiryColumn+`, `+sourcesColumn+`
		FROM `+asked+`, `+holdersOf(condition)+`
		LEFT JOIN LATERAL (SELECT id, time FROM arrival WHERE h.actionable AND sequence = `+firstStanding+` OFFSET 0) a ON true`, args...,
	).Query(func(rows pgx.Rows) error {
		var (
			n                  int
			h                  holder
			id                 pgtype.Text
			from, until, since pgtype.Timestamptz
			expires            *time.Time
		)
		_, err := pgx.ForEachRow(rows, []any{
			&n, (*string)(&h.Kind), &h.Text, &h.key, &h.actionable, &h.Revoked, &h.Benign, &h.Unproven, &from, &until, (*int8)(&h.tlp), &id, &since,
			&h.Retracted, &h.Withdrawn, &expires, &h.sources,
		}, func() error {
			h.From, h.Until, h.id, h.knownSince = from.Time, until.Time, id.String, since.Time
			h.Indicated = h.Ending(expires)
			found[n-1], h.sources = append(found[n-1], h), nil
			return nil
		})
		return err
	})
	return found
}

// foremostIndicators keeps those that can be listed, so that one domain with many costs little for each URL under it.
func foremostIndicators(holders []holder, now time.Time) []holder {
	if len(holders) <= listedIndicators {
		return holders
	}
	dormant := func(h holder) int { return min(1, len(h.Reason(h.Value, nil, now))) }
	indicators := slices.DeleteFunc(slices.Clone(holders), func(h holder) bool { return !h.actionable })
	slices.SortFunc(indicators, func(a, b holder) int {
		return cmp.Or(dormant(a)-dormant(b), a.knownSince.Compare(b.knownSince), cmp.Compare(a.id, b.id))
	})
	kept := map[string]int{}
	return slices.DeleteFunc(indicators, func(h holder) bool {
		kept[h.Text]++
		return kept[h.Text] > listedIndicators
	})
}

// judgeHolders counts the objects that hold a value. Text that they hold only as something else than its form says is that.
func judgeHolders(asked value.Value, holders []holder, allowed *value.Allowlist) LookedUp {
	answer := LookedUp{Value: asked, Allowed: allowed.Covers(asked)}
	var objects []rowkey.Key
	var kinds []value.Kind
	for _, h := range holders {
		if h.Retracted || (h.Kind == asked.Kind && !asked.Same(h.Value)) {
			continue
		}
		objects, kinds = append(objects, h.key), append(kinds, h.Kind)
	}
	if kinds != nil && !slices.Contains(kinds, asked.Kind) {
		answer.Kind = slices.Min(kinds)
	}
	slices.SortFunc(objects, func(a, b rowkey.Key) int { return slices.Compare(a[:], b[:]) })
	answer.Objects = len(slices.Compact(objects))
	return answer
}

func (l *LookedUp) add(h holder, allowed *value.Allowlist, now time.Time) {
	relation, seen := coversRelation, l.Value
	switch {
	case !h.actionable:
		return
	case h.Same(l.Value):
		relation = exactRelation
	case h.Covers(l.Value):
	case l.Covers(h.Value):
		relation, seen = relatedRelation, h.Value
	default:
		return
	}
	reason := h.Reason(seen, allowed, now)
	l.Live = l.Live || (reason == "" && relation != relatedRelation)
	l.Indicators = append(l.Indicators, Indication{h.id, h.Text, relation, reason, h.tlp, h.knownSince.UTC(), h.sources})
}

// ranked keeps the first indicators: the live ones, the nearest, and then those known longest.
func (l LookedUp) ranked() LookedUp {
	rank := func(i Indication) int {
		nearness := slices.Index([]string{exactRelation, coversRelation, relatedRelation}, i.Relation)
		if i.Reason != "" {
			return nearness + 3
		}
		return nearness
	}
	slices.SortFunc(l.Indicators, func(a, b Indication) int {
		return cmp.Or(rank(a)-rank(b), a.KnownSince.Compare(b.KnownSince), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Value, b.Value))
	})
	l.Indicators = slices.Clone(l.Indicators[:min(len(l.Indicators), listedIndicators)])
	return l
}
