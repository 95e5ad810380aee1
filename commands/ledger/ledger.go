// Package ledger holds the commands that concern the log as a whole: creating, sealing and restoring it.
package ledger

import (
	"context"
	"errors"
	"fmt"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/storage/signing"
)

// Open returns the log's first event, and appends it if the log is new. It must come before
// any other command. It asks for a key only for a new log.
func Open(ctx context.Context, store *commands.Store, newKey func() (signing.Key, error)) (events.LogCreated, error) {
	for {
		if created, found, err := readLogCreated(ctx, store.Log); found || err != nil {
			return created, err
		}
		key, err := newKey()
		if err != nil {
			return events.LogCreated{}, err
		}
		created := events.LogCreated{Format: events.FormatVersion, Name: key.Name(), VerifierKey: key.Verifier}
		if _, err := store.Append(ctx, auth.System(auth.DefaultTenant), events.LogStream, eventlog.NoStream, created); !errors.Is(err, eventlog.ErrConflict) {
			return created, err
		}
	}
}

func readLogCreated(ctx context.Context, log *eventlog.Reader) (created events.LogCreated, found bool, err error) {
	for record, err := range log.Read(ctx, events.LogStream, 0, 1) {
		if err != nil {
			return created, false, commands.Explain(err)
		}
		e, err := events.Decode(record.Stored)
		created, _ = e.Event.(events.LogCreated)
		if created.Format > events.FormatVersion {
			err = fmt.Errorf(
				"the log has format %d, and this release reads up to %d: upgrade this binary", created.Format,
				events.FormatVersion,
			)
		}
		return created, true, err
	}
	return created, false, nil
}
