package projections

import (
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/intel/stix"
)

func (b *batch) job(e event) {
	// The id and the revision are $1 and $2.
	update := func(jobID, set string, args ...any) {
		b.exec(`UPDATE job SET revision = $2, `+set+` WHERE id = $1`, append([]any{jobID, e.Revision}, args...)...)
	}
	switch d := e.Event.(type) {
	case events.JobRequester:
		request := d.Job()
		b.exec(`
			WITH added AS (
				INSERT INTO job (id, sequence, request_revision, request_stream, tenant, owner_kind, owner_id, kind, priority)
				VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (id) DO NOTHING
				RETURNING owner_id, owner_kind, tenant, kind
			)
			INSERT INTO job_count AS c SELECT *, 1 FROM added ON CONFLICT (owner_id, owner_kind, tenant, kind) DO UPDATE SET n = c.n + 1`,
			request.ID, e.Sequence, e.Revision, e.Stream, e.Tenant, e.Actor.Kind, e.Actor.ID, request.Kind, request.Priority)
	case events.JobClaimed:
		update(d.JobID, `status = 'running', lease_until = $3`, d.LeaseUntil)
	case events.JobRenewed:
		update(d.JobID, `lease_until = $3`, d.LeaseUntil)
	case events.JobProgressed:
		update(d.JobID, `lease_until = $3, progress = $4, message = $5`, d.LeaseUntil, d.Progress, stix.Printable(d.Message))
	case events.JobReleased:
		update(d.JobID, `lease_until = NULL`)
	case events.JobEnded:
		update(d.JobID, `lease_until = NULL, status = $3, result = $4, error = nullif($5, ''), result_blob = $6`,
			d.Status, []byte(d.Result), stix.Printable(d.Error), d.ResultBlob)
	}
}
