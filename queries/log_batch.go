package queries

import (
	"context"
	"time"

	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/detection/watch"
)

// LogBatchRunning is the status of a batch whose job has not ended, whether or not it has begun.
const LogBatchRunning = "running"

// LogBatch is a batch of log records, with what its matching has found so far.
type LogBatch struct {
	ID, JobID string
	// Status is running, completed, failed or cancelled.
	Status, Error string

	ReceivedAt                       time.Time
	SenderKind, SenderID, SenderName string
	// Product, Service and Category are the logsource that the sender stated.
	Format, Product, Service, Category string
	Kept, Erased                       bool

	Bytes, Records, Skipped, WithoutLogsource, IndicatorMatches, RuleMatches int64
	// FirstAt and LastAt span the records' times.
	FirstAt, LastAt *time.Time
	// Alerts counts those that its matching opened or added to. AlertIDs has 100 of them at most.
	Alerts   int
	AlertIDs []string
	// Problems names the first 100 records that were skipped.
	Problems []LogProblem
	// FailedRules names up to 100 rules that gave no verdict on some part of it.
	FailedRules []LogRuleFailure
}

// LogRuleFailure says why a rule gave no verdict.
type LogRuleFailure struct {
	RuleID string `json:"rule_id"`
	Error  string `json:"error"`
}

// LogProblem says why the record on a line was skipped.
type LogProblem struct {
	Line   int64
	Reason string
}

// selectLogBatches reads the rows of log_batch that a query selects.
func selectLogBatches(rows string) string {
	return `
		SELECT b.id::text, b.job::text,
		       CASE j.status WHEN 'success' THEN 'completed' WHEN 'pending' THEN 'running' ELSE j.status END, coalesce(j.error, ''),
		       b.time, b.actor_kind, b.actor_id, b.actor_name, b.format, b.product, b.service, b.category, b.kept, b.erased,
		       totals.*, cardinality(raised.ids), raised.ids[:100], to_json(ARRAY(
		           SELECT p.problem FROM log_segment s, json_array_elements(s.problems) WITH ORDINALITY p (problem, n)
		           WHERE s.batch = b.id ORDER BY s.number, p.n LIMIT 100)), to_json(ARRAY(
		           SELECT DISTINCT ON (f.failure ->> 'rule_id') f.failure FROM log_segment s, json_array_elements(s.failed_rules) f (failure)
		           WHERE s.batch = b.id ORDER BY f.failure ->> 'rule_id', s.number LIMIT 100))
		FROM (` + rows + `) b JOIN job j ON j.id = b.job, LATERAL (
			SELECT coalesce(sum(bytes), 0)::bigint, coalesce(sum(records), 0)::bigint, coalesce(sum(skipped), 0)::bigint,
			       coalesce(sum(without_logsource), 0)::bigint, coalesce(sum(indicator_matches), 0)::bigint,
			       coalesce(sum(rule_matches), 0)::bigint, min(first_at), max(last_at)
			FROM log_segment WHERE batch = b.id
		) totals, LATERAL (
			SELECT coalesce(array_agg(DISTINCT a.id COLLATE "C"), '{}') AS ids FROM log_segment s, unnest(s.alerts) a (id) WHERE s.batch = b.id
		) raised
		ORDER BY b.sequence DESC`
}

// LogBatch returns one of a tenant's batches as it stands.
func (q *Queries) LogBatch(ctx context.Context, tenant, id string) (LogBatch, error) {
	return read(ctx, q, tenant, func(v view) (LogBatch, error) {
		return one[LogBatch](ctx, v, "batch", selectLogBatches(`SELECT * FROM log_batch WHERE id = $1 AND tenant = $2`), id, tenant)
	})
}

// AwaitLogBatch returns a batch once its job has ended.
// It listens to the job's own stream first: with many senders waiting, each would otherwise read again at every other's append.
func (q *Queries) AwaitLogBatch(ctx context.Context, tenant, id, jobID string) (LogBatch, error) {
	return whileWorked(ctx, q, func(ctx context.Context) (LogBatch, error) {
		for _, update := range q.WatchJob(ctx, Job{ID: jobID, Status: "pending", Revision: eventlog.NoStream}, eventlog.NoStream) {
			if _, ended := update.(JobDone); ended {
				break
			}
		}
		return await(ctx, q, func(ctx context.Context) (LogBatch, bool, error) {
			batch, err := q.LogBatch(ctx, tenant, id)
			return batch, batch.Status != LogBatchRunning, err
		})
	})
}

// LogBatches lists a tenant's batches, newest first.
func (q *Queries) LogBatches(ctx context.Context, tenant string, p Paging) (Page[LogBatch], error) {
	var f filter
	f.and("tenant = ?", tenant)
	return read(ctx, q, tenant, func(v view) (page Page[LogBatch], err error) {
		if page.Total, err = count(ctx, v, "SELECT count(*) FROM log_batch"+f.where(), f.args...); err != nil {
			return page, err
		}
		limit, args := f.paged(p)
		page.Items, err = all[LogBatch](ctx, v, selectLogBatches("SELECT * FROM log_batch"+f.where()+"ORDER BY sequence DESC"+limit), args...)
		return page, err
	})
}

// InForceFor returns the values and the rules that were in force at a batch's first request.
func (q *Queries) InForceFor(ctx context.Context, tenant, batchID string) (values watch.Pass, _ rules.LogRules, err error) {
	ctx = Arrived(ctx)
	sequence, err := read(ctx, q, tenant, func(v view) (sequence int64, err error) {
		err = v.QueryRow(ctx, `SELECT sequence, time FROM log_batch WHERE id = $1 AND tenant = $2`, batchID, tenant).
			Scan(&sequence, &values.Arrived)
		return sequence, err
	})
	if err == nil {
		values.Set, values.Judge, err = q.Watch(ctx, tenant, sequence)
	}
	if err != nil {
		return values, rules.LogRules{}, err
	}
	active, err := q.RulesForLog(ctx, tenant, sequence)
	return values, active, err
}

// RuleSeverities returns, by rule, the severity of one version of each. A rule that has been deleted still has one.
func (q *Queries) RuleSeverities(ctx context.Context, tenant string, versions map[string]int) (map[string]string, error) {
	return read(ctx, q, tenant, func(v view) (severities map[string]string, _ error) {
		err := v.QueryRow(ctx, `SELECT json_object_agg(r.rule, r.severity)
			FROM json_each_text($1) asked JOIN rule_version r ON (r.rule, r.version) = (asked.key::uuid, asked.value::integer)`,
			versions).Scan(&severities)
		return severities, err
	})
}
