package logs

import (
	"context"
	"io"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/job"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/detection/logs"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/blob"
)

// maxSegments keeps a request inside one append, and bounds the files that one upload holds open.
const maxSegments = 512

// Accepted is a batch that is safe and will be matched.
type Accepted struct {
	BatchID, JobID string
	// Repeat is set if the same bytes had been accepted before, and nothing was started.
	Repeat bool
}

// Send stores a body and asks for it to be matched. Source is the logsource that the sender states, or zero.
// A body that cannot be unpacked, or is past the limit, is refused whole.
func (c *Commands) Send(ctx context.Context, by auth.Principal, format logs.Format, source logs.Source, body io.Reader) (Accepted, error) {
	var segments spool
	defer segments.discard()
	if err := c.cut(ctx, body, format, &segments); err != nil {
		return Accepted{}, err
	}
	request := events.LogBatchReceived{
		BatchID: commands.NewID(ctx), JobID: commands.NewID(ctx), Format: string(format),
		Product: source.Product, Service: source.Service, Category: source.Category,
		Segments: segments.described(), Kept: c.settings.Keep,
	}
	stream := streamName(by.Tenant, request)

	// A repeat stores nothing: its batch may have been erased, and nothing would erase the bytes again.
	known, err := c.folds.Load(ctx, stream)
	if err != nil {
		return Accepted{}, err
	}
	asked, err := c.ask(ctx, known, request)
	if err != nil || len(asked) == 0 {
		return known.accepted(request), err
	}
	if err := segments.commit(ctx); err != nil {
		return Accepted{}, err
	}
	known, err = c.folds.Decide(ctx, by, stream, func(b batch) ([]events.Event, error) { return c.ask(ctx, b, request) })
	return known.accepted(request), err
}

// ask starts a job unless the batch has one that is under way or has succeeded. A second job
// matches the whole batch again under the same id, so that what the first had raised is not counted twice.
func (c *Commands) ask(ctx context.Context, b batch, request events.LogBatchReceived) ([]events.Event, error) {
	if b.request.JobID == "" {
		return []events.Event{request}, nil
	}
	last, err := job.Load(ctx, c.store.Log, b.request.JobID)
	if err != nil || (last.Status != events.JobFailed && last.Status != events.JobCancelled) {
		return nil, err
	}
	again := b.request
	again.JobID = request.JobID
	return []events.Event{again}, nil
}

func (b batch) accepted(sent events.LogBatchReceived) Accepted {
	return Accepted{BatchID: b.request.BatchID, JobID: b.request.JobID, Repeat: b.request.JobID != sent.JobID}
}

// cut reads a body to its end, in constant memory.
func (c *Commands) cut(ctx context.Context, body io.Reader, format logs.Format, into *spool) error {
	create := c.blobs.Create
	if c.settings.Keep {
		create = c.blobs.CreateCompressed // it is not worth its time for bytes that are read once
	}
	cutter := logs.NewCutter(body, format, c.settings.BodyBytes)
	defer cutter.Close()
	for cutter.More() {
		if len(*into) == maxSegments {
			return fault.TooLarge("the records fill more than %d segments of 16 MB; send them in several batches", maxSegments)
		}
		segment, err := create(ctx)
		if err != nil {
			return err
		}
		*into = append(*into, segment)
		if err := cutter.WriteSegment(segment); err != nil {
			return err
		}
		if err := segment.Finish(); err != nil {
			return err
		}
	}
	return cutter.Err()
}

// spool is the segments of a body, which no reader sees until they are committed.
type spool []*blob.Writer

func (s *spool) described() []events.LogSegment {
	segments := make([]events.LogSegment, len(*s))
	for i, w := range *s {
		segments[i] = events.LogSegment{Blob: w.Sum(), Bytes: w.Size()}
	}
	return segments
}

func (s *spool) commit(ctx context.Context) error {
	for _, w := range *s {
		if _, err := w.Commit(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *spool) discard() {
	for _, w := range *s {
		w.Discard()
	}
}
