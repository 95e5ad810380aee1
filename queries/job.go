package queries

import (
	"context"
	"iter"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/jobqueue"
)

// workbenchKinds are the kinds of job that the workbench answers for. The others belong to other APIs.
func workbenchKinds() []string {
	return []string{
		events.KindIngest, events.KindBuild, events.KindExpand, events.KindMaterialize, events.KindGaps, events.KindReport,
		events.KindRuleImport, events.KindRuleTest, events.KindHunt, events.KindPoll, events.KindSweep,
		events.KindLogBatch,
	}
}

// Job is a job as it stands.
type Job struct {
	ID, Kind string
	// Status is pending, running, success, failed or cancelled.
	Status   string
	Progress float64
	Message  string
	Result
	Error *string
	// Revision is that of the last append to the job's stream.
	Revision           int64
	OwnerKind, OwnerID string
}

// Result is a job's result, in the event or in a blob. [Queries.JSON] reads it.
type Result struct {
	Inline []byte
	Blob   string
}

// JSON returns a result, which is null if there is none.
func (q *Queries) JSON(ctx context.Context, r Result) ([]byte, error) {
	switch {
	case r.Blob != "":
		return q.blobs.Get(ctx, r.Blob)
	case len(r.Inline) == 0:
		return []byte("null"), nil
	}
	return r.Inline, nil
}

const jobColumns = `id::text, kind, status, progress, message, result, result_blob, error, revision, owner_kind, owner_id`

// Ended reports whether the job's stream is complete.
func (j Job) Ended() bool { return j.Status != "pending" && j.Status != "running" }

// Job returns a job of the workbench to its owner, or to an admin of its tenant.
func (q *Queries) Job(ctx context.Context, by auth.Principal, id string) (Job, error) {
	return read(ctx, q, by.Tenant, func(v view) (Job, error) {
		job, err := one[Job](ctx, v, "job",
			`SELECT `+jobColumns+` FROM job WHERE id = $1 AND tenant = $2 AND kind = ANY ($3)`, id, by.Tenant, workbenchKinds())
		own := job.OwnerKind == by.Kind && job.OwnerID == by.ID
		// Whoever asks for a poll is given the one that is under way.
		shared := job.Kind == events.KindPoll && by.Can(auth.IntelManage)
		if err == nil && !own && !shared && !by.Can(auth.AdminUsers) {
			return Job{}, fault.Forbidden("a job is for its owner and for admins")
		}
		return job, err
	})
}

// Jobs lists the caller's own jobs of the workbench, newest first. An empty status matches all.
func (q *Queries) Jobs(ctx context.Context, by auth.Principal, status string, p Paging) (Page[Job], error) {
	return read(ctx, q, by.Tenant, func(v view) (page Page[Job], err error) {
		var f filter
		f.and("tenant = ? AND owner_kind = ? AND owner_id = ? AND kind = ANY (?)", by.Tenant, by.Kind, by.ID, workbenchKinds())
		if status != "" {
			f.and("status = ?", status)
			return list[Job](ctx, v, jobColumns, "job", f, "sequence DESC", p)
		}
		if page.Total, err = count(ctx, v, "SELECT coalesce(sum(n), 0)::bigint FROM job_count"+f.where(), f.args...); err != nil {
			return page, err
		}
		limit, args := f.paged(p)
		page.Items, err = all[Job](ctx, v, "SELECT "+jobColumns+" FROM job"+f.where()+"ORDER BY sequence DESC"+limit, args...)
		return page, err
	})
}

// NextJobs suggests the jobs that nobody holds, in every tenant, by priority and then by age.
// It alone does not wait for the fence, since a claim checks the log itself.
func (q *Queries) NextJobs(ctx context.Context, demand jobqueue.Demand) ([]jobqueue.Entry, error) {
	ctx, cancel := context.WithTimeout(ctx, fenceTimeout)
	defer cancel()
	var (
		kinds []string
		slots []int
	)
	for kind, free := range demand.Free {
		kinds, slots = append(kinds, kind), append(slots, free)
	}
	rows, _ := q.pool.Query(ctx, `
		SELECT next.id::text, free.kind, next.request_stream, next.request_revision
		FROM unnest($1::text[], $2::integer[]) AS free (kind, slots), LATERAL (
			SELECT id, request_stream, request_revision, priority, sequence FROM job
			WHERE kind = free.kind AND status IN ('pending', 'running')
			  AND (lease_until IS NULL OR lease_until <= $3) AND id <> ALL (coalesce($4::uuid[], '{}'))
			ORDER BY priority, sequence LIMIT free.slots
		) AS next
		ORDER BY next.priority, next.sequence`, kinds, slots, demand.Now, demand.Except)
	entries, err := pgx.CollectRows(rows, pgx.RowToStructByPos[jobqueue.Entry])
	return entries, asFault(err)
}

// UnfinishedJobs returns the jobs of a kind that are pending or running, in every tenant.
func (q *Queries) UnfinishedJobs(ctx context.Context, kind string) ([]jobqueue.Unfinished, error) {
	return read(ctx, q, anyTenant, func(v view) ([]jobqueue.Unfinished, error) {
		return all[jobqueue.Unfinished](ctx, v, `SELECT id::text, tenant FROM job WHERE kind = $1 AND status IN ('pending', 'running') ORDER BY sequence`, kind)
	})
}

// JobUpdate is what someone who watches a job is told: a [JobProgress], [JobResult], [JobError] or [JobDone].
type JobUpdate interface{ jobUpdate() }

// JobProgress is a step.
type JobProgress struct {
	Progress float64
	Message  string
}

// JobResult is a partial result, as JSON.
type JobResult struct{ Result []byte }

// JobError is why the job is about to fail.
type JobError struct{ Error string }

// JobDone is the job's end.
type JobDone struct {
	Status, Error string
	Result
}

func (JobProgress) jobUpdate() {}
func (JobResult) jobUpdate()   {}
func (JobError) jobUpdate()    {}
func (JobDone) jobUpdate()     {}

// WatchJob yields a job's updates after a revision, each with its own, straight from the log,
// up to and including its end. Pass -1 to start with the first. A revision that the
// job has not reached counts as its last, so that the end of a live job is never missed.
func (q *Queries) WatchJob(ctx context.Context, job Job, after int64) iter.Seq2[int64, JobUpdate] {
	return func(yield func(int64, JobUpdate) bool) {
		if job.Ended() && after >= job.Revision {
			return
		}
		for record := range q.log.Follow(ctx, events.JobStream(job.ID), min(after, job.Revision)) {
			if !record.OfJob() {
				continue
			}
			e, err := events.Decode(record.Stored)
			if err != nil {
				return // the projector reports the event; going on could wait for an end that has passed
			}
			update := updateOf(e.Event)
			if update == nil {
				continue
			}
			if _, done := update.(JobDone); !yield(record.Revision, update) || done {
				return
			}
		}
	}
}

func updateOf(e events.Event) JobUpdate {
	switch d := e.(type) {
	case events.JobProgressed:
		return JobProgress{Progress: d.Progress, Message: d.Message}
	case events.JobYielded:
		return JobResult{Result: d.Result}
	case events.JobErrored:
		return JobError{Error: d.Error}
	case events.JobEnded:
		return JobDone{Status: d.Status, Error: d.Error, Result: Result{Inline: d.Result, Blob: d.ResultBlob}}
	}
	return nil
}
