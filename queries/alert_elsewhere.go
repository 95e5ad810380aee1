package queries

import (
	"context"
	"time"

	"github.com/custody/custody/internal/detection/queue"
	"github.com/custody/custody/internal/intel/attack"
	"github.com/custody/custody/internal/redteam/exercise"
	"github.com/custody/custody/internal/storage/rowkey"
)

// AlertsInBrief is the queue, for an overview.
type AlertsInBrief struct {
	// Open counts those that are not closed. New and Mine are parts of it. Opened counts all since a time.
	Open, New, Mine, Opened int
	// Foremost are open: the gravest first, and then the newest.
	Foremost []Alert `db:"-"`
}

func (v view) alertsInBrief(ctx context.Context, tenant, userID string, since time.Time) (AlertsInBrief, error) {
	brief, err := one[AlertsInBrief](ctx, v, "alerts", `
		SELECT count(*), count(*) FILTER (WHERE status = 'new'), count(*) FILTER (WHERE assignee::text = $2),
		       (SELECT count(*) FROM raised_alert WHERE tenant = $1 AND opened_at >= $3)
		FROM raised_alert a WHERE tenant = $1 AND `+alertIsOpen, tenant, userID, since)
	if err != nil || brief.Open == 0 {
		return brief, err
	}
	const order = ` ORDER BY array_position('{critical,high,medium,low}'::text[], a.severity), a.sequence DESC `
	brief.Foremost, err = all[Alert](ctx, v, `SELECT `+alertColumns+`
		FROM (SELECT * FROM raised_alert a WHERE tenant = $1 AND `+alertIsOpen+order+`LIMIT $2) a`+order, tenant, overviewItems)
	return brief, err
}

func (s searcher) alerts(ctx context.Context) ([]SearchResult, error) {
	return all[SearchResult](ctx, s.view, `SELECT 'alert', id::text, title, severity || ', ' || status || '; matches: ' || count
		FROM raised_alert WHERE tenant = $1 AND (`+holds("lower(title)", "$2")+` OR id::text = ANY ($2))
		ORDER BY sequence DESC LIMIT $3`, s.by.Tenant, s.forms, resultsOfAKind)
}

// dateAlerts sets when an alert last matched one of the indicators that cover each value.
func (v view) dateAlerts(ctx context.Context, tenant string, answers []LookedUp) error {
	var subjects []rowkey.Key
	var places []int
	for i, answer := range answers {
		for _, indication := range answer.Indicators {
			if indication.Relation != relatedRelation {
				subjects, places = append(subjects, queue.Subject{Value: indication.Value}.Key(tenant)), append(places, i)
			}
		}
	}
	if subjects == nil {
		return nil
	}
	rows, err := all[struct {
		Place int
		Time  time.Time
	}](ctx, v, `SELECT asked.place, max(a.matched_at) FROM unnest($1::uuid[], $2::integer[]) AS asked (subject, place),
		LATERAL (SELECT matched_at FROM raised_alert WHERE subject = asked.subject OFFSET 0) a GROUP BY 1`, subjects, places)
	for _, row := range rows {
		answers[row.Place].LastAlertAt = new(row.Time.UTC())
	}
	return err
}

// dateCovers sets when an alert last matched a rule that names each technique, whether or not the rule is still active.
func (v view) dateCovers(ctx context.Context, tenant string, covers []exercise.Cover) error {
	rows, err := all[struct {
		Technique string
		Time      time.Time
	}](ctx, v, `SELECT technique, max(a.matched_at)
		FROM raised_alert a JOIN rule_version r ON (r.rule, r.version) = (a.rule, a.rule_version), unnest(r.techniques) AS technique
		WHERE a.tenant = $1 GROUP BY 1 ORDER BY 2`, tenant)
	for _, row := range rows {
		for i := range covers {
			if attack.Covers(row.Technique, covers[i].TechniqueID) {
				covers[i].LastAlertAt = new(row.Time.UTC())
			}
		}
	}
	return err
}

// alertsBySource counts the alerts of the values that each source carries, or was the last to withdraw.
func (v view) alertsBySource(ctx context.Context, tenant string) (counts map[string]int, err error) {
	err = v.QueryRow(ctx, `SELECT json_object_agg(source, n) FROM (
		SELECT s.source, sum(a.n) AS n
		FROM (SELECT value_key, value, count(*) AS n FROM raised_alert WHERE tenant = $1 AND value IS NOT NULL GROUP BY 1, 2) a,
		LATERAL (SELECT DISTINCT unnest(o.sources) FROM `+holdersOf(`value = a.value_key AND text = a.value AND `+isActionable+` OFFSET 0`)+`) s (source)
		GROUP BY 1) counted`, tenant).Scan(&counts)
	return counts, err
}

// alertWasIndicated holds if an arrival r that meets a condition brought an indicator of the value of the alert a.
func alertWasIndicated(condition string) string {
	return alertIndicator(hasArrival("h.key", "r.version = h.version AND "+condition))
}

// alertWasRaisedBy holds if the alert a has a match r in an ingest that meets a condition.
func alertWasRaisedBy(condition string) string {
	return `EXISTS (SELECT FROM alert_match r WHERE r.alert = a.id AND r.ingest IS NOT NULL AND ` + condition + ` OFFSET 0)`
}

// alertIsRetracted holds if only retracted ingests indicate the value of the alert a, or if it was seen in one.
var alertIsRetracted = `CASE WHEN EXISTS (SELECT FROM retraction WHERE tenant = a.tenant OFFSET 0) THEN
	(` + alertIndicator("true") + ` AND NOT ` + alertWasIndicated(notRetracted) + `) OR ` + alertWasRaisedBy("NOT "+notRetracted) + `
	ELSE false END`

// RelyingAlert is an alert in brief.
type RelyingAlert struct{ ID, Title, Status string }

// alertsRelying returns the alerts of which [alertIsRetracted] holds because of a retraction's ingests, oldest first.
func (v view) alertsRelying(ctx context.Context, s retractionScope) ([]RelyingAlert, error) {
	return all[RelyingAlert](ctx, v, withOwn+`
		SELECT a.id::text, a.title, a.status FROM raised_alert a
		WHERE a.tenant = $1 AND ((`+alertWasIndicated(ownStep)+` AND NOT `+alertWasIndicated(otherStep)+`) OR `+alertWasRaisedBy(ownStep)+`)
		ORDER BY a.sequence`, s.args()...)
}
