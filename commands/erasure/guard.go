package erasure

import (
	"bytes"
	"context"
	"errors"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/blob"
)

// Guard is a [commands.Appender] that refuses to name a blob which an erasure has just deleted.
//
// A blob is stored first and named afterwards. In between, nothing says that it is in use, so an erasure of the same bytes may take it.
type Guard struct {
	Log   commands.Appender
	Blobs *blob.Store
	Locks Locks
}

var errJustErased = errors.New("a blob that the append names is not in the store")

// Append implements [commands.Appender].
func (g Guard) Append(ctx context.Context, stream string, expected int64, batch []events.Stored) (end eventlog.Appended, err error) {
	hashes := erasableHashes(batch)
	if len(hashes) == 0 {
		return g.Log.Append(ctx, stream, expected, batch)
	}
	err = g.Locks.Using(ctx, hashes, func() (err error) {
		for _, hash := range hashes {
			if has, err := g.Blobs.Has(ctx, hash); err != nil {
				return err
			} else if !has {
				return fault.Unavailable(errJustErased, "the same bytes were being erased; try again")
			}
		}
		end, err = g.Log.Append(ctx, stream, expected, batch)
		return err
	})
	return end, err
}

// erasableHashes leaves out secrets, whose random start makes them equal to nothing else. A sample's password is passed from one analysis to the next.
func erasableHashes(batch []events.Stored) (hashes []string) {
	for _, e := range batch {
		if !bytes.Contains(e.Metadata, []byte(`"blobs":`)) {
			continue
		}
		envelope, _ := events.DecodeEnvelope(e.Metadata) // it has just been encoded
		for _, named := range envelope.Blobs {
			if named.Class != events.Secret || events.Erasable(e.Type, named.Class) {
				hashes = append(hashes, named.Hash)
			}
		}
	}
	return hashes
}
