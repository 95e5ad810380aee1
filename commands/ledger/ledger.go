// Package ledger holds the commands that concern the log as a whole.
package ledger

import (
	"context"
	"fmt"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/auth"
	"github.com/custody/custody/internal/signing"
)

// Ledger is the state of the log's own stream.
type Ledger struct{ events.LogCreated }

// Evolve implements [commands.State].
func (l Ledger) Evolve(e events.Recorded) Ledger {
	if created, ok := e.Event.(events.LogCreated); ok {
		l.LogCreated = created
	}
	return l
}

// Open returns the log's first event, and appends it if the log is new. It must come before
// any other command. It asks for a key only for a new log.
func Open(ctx context.Context, store *commands.Store, newKey func() (signing.Key, error)) (Ledger, error) {
	folds := commands.NewFolds[Ledger](store)
	ledger, err := folds.Load(ctx, events.LogStream)
	if err != nil {
		return ledger, err
	}
	if ledger.Format == 0 {
		key, err := newKey()
		if err != nil {
			return ledger, err
		}
		ledger, err = folds.Decide(ctx, auth.System(auth.DefaultTenant), events.LogStream, func(l Ledger) ([]events.Event, error) {
			if l.Format != 0 {
				return nil, nil
			}
			return []events.Event{events.LogCreated{Format: events.FormatVersion, Name: key.Name(), VerifierKey: key.Verifier}}, nil
		})
		if err != nil {
			return ledger, err
		}
	}
	if ledger.Format > events.FormatVersion {
		return ledger, fmt.Errorf("the log has format %d, and this release reads up to %d: upgrade this binary", ledger.Format, events.FormatVersion)
	}
	return ledger, nil
}
