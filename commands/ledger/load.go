package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/events/pack"
	"github.com/custody/custody/internal/storage/blob"
)

// blobsAtOnce overlaps the waits for the disk.
const blobsAtOnce = 8

// Loader puts a verified pack into empty stores, byte for byte and in order, so that every checkpoint of it still holds.
type Loader struct {
	Appender commands.Appender
	Log      *eventlog.Reader
	Blobs    *blob.Store
	// Stop, if set, says whether to stop before the append that would end at a sequence, and was made at a time.
	Stop func(sequence int64, at time.Time) bool
	// Progress is told how many events are in the log.
	Progress func(done int64)
}

// Load returns how many events it appended. The blobs come first, so that no event names one that is missing.
func (l Loader) Load(ctx context.Context, from *pack.Pack) (loaded int64, err error) {
	if err := l.RequireEmpty(ctx); err != nil {
		return 0, err
	}
	if err := l.copyBlobs(ctx, from); err != nil {
		return 0, err
	}
	var batch []events.Stored
	for e, err := range from.Events() {
		if err != nil {
			return loaded, err
		}
		e.Metadata, e.Data = slices.Clone(e.Metadata), slices.Clone(e.Data)
		batch = append(batch, e)
		envelope, err := events.DecodeEnvelope(e.Metadata)
		if err == nil && !envelope.Last {
			continue
		}
		if l.Stop != nil && l.Stop(loaded+int64(len(batch)), envelope.Time) {
			return loaded, nil
		}
		if _, err := l.Appender.Append(ctx, batch[0].Stream, batch[0].Revision-1, batch); err != nil {
			return loaded, fmt.Errorf("append event %d: %w", loaded+1, err)
		}
		loaded, batch = loaded+int64(len(batch)), batch[:0]
		l.Progress(loaded)
	}
	if len(batch) > 0 {
		return loaded, errors.New("the pack ends in the middle of an append")
	}
	return loaded, nil
}

// RequireEmpty refuses a store that holds a log. Other applications' streams are no obstacle.
func (l Loader) RequireEmpty(ctx context.Context) error {
	for _, err := range l.Log.Read(ctx, events.LogStream, 0, 1) {
		if err != nil {
			return err
		}
		return errors.New("the event store is not empty: it already holds a log of Custody's")
	}
	return nil
}

func (l Loader) copyBlobs(ctx context.Context, from *pack.Pack) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(blobsAtOnce)
	for hash := range from.Blobs() {
		group.Go(func() error {
			create := l.Blobs.Create
			if class := from.ClassOf(hash); class == events.Evidence || class == events.Log {
				create = l.Blobs.CreateCompressed
			}
			w, err := create(ctx)
			if err != nil {
				return err
			}
			defer w.Discard()
			if err := from.CopyBlob(w, hash); err != nil {
				return err
			}
			_, err = w.Commit(ctx)
			return err
		})
	}
	return group.Wait()
}
