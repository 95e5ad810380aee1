package ingest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/job"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
	"github.com/custody/custody/internal/platform/fault"
)

// Accepted is a body that is safe and will be decided.
type Accepted struct {
	IngestID, JobID string
	// Repeat is set if the same bytes had been accepted before, and nothing was started.
	Repeat bool
}

// Submit stores the body and asks for it to be ingested. Target, if set, is the
// investigation for objects that name none. A malformed or oversized body is refused whole.
func (c *Commands) Submit(ctx context.Context, by auth.Principal, target string, body io.Reader) (Accepted, error) {
	return c.Send(ctx, by, Terms{InvestigationID: target}, body)
}

// Send is [Commands.Submit] on any terms but those of an edition.
func (c *Commands) Send(ctx context.Context, by auth.Principal, t Terms, body io.Reader) (accepted Accepted, err error) {
	err = c.take(ctx, by, t, body, func(r *received, ids Accepted) error {
		request, err := r.keep(ctx)
		if err != nil {
			return err
		}
		request.IngestID, request.JobID = ids.IngestID, ids.JobID
		after, err := c.folds.Decide(ctx, by, streamName(by, r.terms.Format, request), func(i Ingest) ([]events.Event, error) {
			return c.request(ctx, r, i, request)
		})
		accepted = Accepted{IngestID: after.Request.IngestID, JobID: after.Request.JobID, Repeat: after.Request.JobID != request.JobID}
		return err
	})
	return accepted, err
}

// SendEdition is [Commands.Send] for an edition, whose request goes on its source's stream.
// InTurn waits for the source's turn, calls compare and appends the request; and all that again if it was overtaken.
func (c *Commands) SendEdition(
	ctx context.Context, by auth.Principal, t Terms, body io.Reader, inTurn func(compare func() (events.IngestRequested, error)) error,
) (accepted Accepted, err error) {
	err = c.take(ctx, by, t, body, func(r *received, ids Accepted) error {
		accepted = ids
		return inTurn(func() (events.IngestRequested, error) {
			request, err := r.keep(ctx)
			request.IngestID, request.JobID = ids.IngestID, ids.JobID
			return request, err
		})
	})
	return accepted, err
}

// take receives a body that was sent, gives it to request with new ids, and records its refusal by either.
func (c *Commands) take(ctx context.Context, by auth.Principal, t Terms, body io.Reader, request func(*received, Accepted) error) error {
	t, err := c.check(ctx, by, t)
	if err != nil {
		return err
	}
	r, err := c.receive(ctx, by, t, body)
	if err == nil {
		defer r.discard()
		err = request(r, Accepted{IngestID: commands.NewID(ctx), JobID: commands.NewID(ctx)})
	}
	if err != nil {
		return c.recordRefusal(ctx, by, t.InvestigationID, err)
	}
	return nil
}

// request starts a new ingest, unless the same bytes have come before and deciding them again would change nothing.
func (c *Commands) request(ctx context.Context, r *received, i Ingest, request events.IngestRequested) ([]events.Event, error) {
	anew := []events.Event{request}
	if i.Request.JobID == "" {
		return anew, nil
	}
	last, err := job.Load(ctx, c.store.Log, i.Request.JobID)
	if err != nil {
		return nil, err
	}
	if last.Status != "" && c.known != nil {
		if differs, err := i.wouldDiffer(request, last); differs || r.terms.Expires || err != nil {
			return anew, err
		}
		if displaced, err := c.known.Displaced(ctx, r.tenant, i.Request.IngestID); displaced || err != nil {
			return anew, err
		}
	}
	return i.Resend(request, last)
}

// wouldDiffer reports whether a request is judged otherwise than the last, whose job has ended.
// A body that was compared is never taken up where it stopped, since its plan may be out of date.
func (i Ingest) wouldDiffer(request events.IngestRequested, last job.State) (bool, error) {
	was := i.Request
	decided, err := DecidedSoFar(was, last.Resume)
	return request.Form != was.Form || changesAny(request) ||
		(request.Changes != nil && last.Status != events.JobSuccess) ||
		(decided.Rejected > 0 && (request.ObjectLimit > was.ObjectLimit || request.Force != was.Force)) ||
		(decided.Filed > 0 && request.OnlyOwnOf != was.OnlyOwnOf), err
}

// Own prepares the ingest of STIX that Custody itself has written. The caller appends the request
// with its cause. Its ids are derived from cause, so asking twice starts one ingest.
func (c *Commands) Own(
	ctx context.Context, cause string, producer auth.Producer, objects []author.Object,
) (events.IngestRequested, error) {
	var body bytes.Buffer
	if err := author.WriteBundle(&body, author.ID("bundle", cause), author.Encoded(objects)); err != nil {
		return events.IngestRequested{}, err
	}
	hash, err := c.blobs.Put(ctx, body.Bytes())
	return events.IngestRequested{
		IngestID: OwnID(cause), JobID: commands.DerivedID(cause, "ingest job"), Producer: string(producer),
		Body: hash, Bytes: int64(body.Len()), Form: string(stix.FormBundle), Entries: len(objects), ObjectLimit: int64(body.Len()),
	}, err
}

// OwnID is the id of the ingest that [Commands.Own] prepares for a cause.
func OwnID(cause string) string { return commands.DerivedID(cause, "ingest") }

// Resend answers the same bytes coming again. An ingest that failed or was cancelled
// is taken up where it stopped, by a new job, since a job ends only once.
func (i Ingest) Resend(request events.IngestRequested, last job.State) ([]events.Event, error) {
	if last.Status != events.JobFailed && last.Status != events.JobCancelled {
		return []events.Event{events.IngestRepeated{IngestID: i.Request.IngestID}}, nil
	}
	decided, err := DecidedSoFar(i.Request, last.Resume)
	request.IngestID, request.Decided = i.Request.IngestID, decided
	return []events.Event{request}, err
}

// DecidedSoFar returns the tally of a job's last step, or else the one that it started from.
func DecidedSoFar(request events.IngestRequested, resume jsontext.Value) (events.Tally, error) {
	tally := request.Decided
	if len(resume) > 0 {
		if err := json.Unmarshal(resume, &tally); err != nil {
			return tally, fmt.Errorf("read where ingest %s stopped: %w", request.IngestID, err)
		}
	}
	return tally, nil
}

// recordRefusal records a refusal that is the sender's doing, and returns the cause.
func (c *Commands) recordRefusal(ctx context.Context, by auth.Principal, target string, cause error) error {
	if kind := fault.KindOf(cause); kind != fault.KindInvalid && kind != fault.KindTooLarge {
		return cause
	}
	refused := events.IngestRefused{Reason: fault.Message(cause), InvestigationID: target}
	_, err := c.store.Append(context.WithoutCancel(ctx), by, events.RefusalStream(commands.NewID(ctx)), eventlog.NoStream, refused)
	return cmp.Or(err, cause)
}
