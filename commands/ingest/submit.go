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
	"github.com/custody/custody/internal/intel/feed"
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
	return c.submit(ctx, by, target, body, false)
}

func (c *Commands) submit(ctx context.Context, by auth.Principal, target string, body io.Reader, typed bool) (Accepted, error) {
	if target != "" {
		into, err := c.investigations.Load(ctx, target)
		if err != nil {
			return Accepted{}, err
		}
		if err := into.MayUpdate(by); err != nil {
			return Accepted{}, err
		}
	}
	request, err := c.spool(ctx, body)
	if err != nil {
		return Accepted{}, c.recordRefusal(ctx, by, target, err)
	}
	request.IngestID, request.JobID, request.InvestigationID = commands.NewID(ctx), commands.NewID(ctx), target
	request.Producer, request.OnlyOwnOf, request.Typed = string(cmp.Or(by.Producer, auth.Addon)), by.OnlyOwn(), typed

	after, err := c.folds.Decide(ctx, by, streamName(by, target, request.Body), func(i Ingest) ([]events.Event, error) {
		if i.Request.JobID == "" {
			return []events.Event{request}, nil
		}
		last, err := job.Load(ctx, c.store.Log, i.Request.JobID)
		if err != nil {
			return nil, err
		}
		return i.Resend(request, last)
	})
	return Accepted{IngestID: after.Request.IngestID, JobID: after.Request.JobID, Repeat: after.Request.JobID != request.JobID}, err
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

// spool writes the body to a blob while it checks it, in one pass and in constant memory.
func (c *Commands) spool(ctx context.Context, body io.Reader) (request events.IngestRequested, err error) {
	writer, err := c.blobs.Create(ctx)
	if err != nil {
		return request, err
	}
	defer writer.Discard()
	layout, err := feed.Survey(io.TeeReader(body, writer), feed.Options{}, c.limits)
	if err != nil {
		return request, err
	}
	request = events.IngestRequested{
		Bytes: writer.Size(), Form: string(layout.Form), Entries: layout.Count, ObjectLimit: int64(c.limits.ObjectBytes),
	}
	request.Body, err = writer.Commit(ctx)
	return request, err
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
