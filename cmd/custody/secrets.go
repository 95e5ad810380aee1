package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/custody/custody/commands/ledger"
	"github.com/custody/custody/internal/storage/datadir"
	"github.com/custody/custody/internal/storage/signing"
)

// The names of the generated secrets under --data.
const (
	adminPasswordSecret = "admin-password"
	intakeKeySecret     = "intake-api-key"
	redTeamKeySecret    = "redteam-api-key"
	signingKeySecret    = "log-signing-key"
)

// credential returns the variable's value, or else a generated one that is kept, and shown when it is new.
// It is shown on standard output, apart from the log, which is often shipped elsewhere.
func credential(dir datadir.Dir, show io.Writer, variable, name, label string) (string, error) {
	if value := os.Getenv(variable); strings.TrimSpace(value) != "" {
		return value, nil
	}
	value, created, err := dir.Secret(name, func() (string, error) { return generateSecret(), nil })
	if created {
		fmt.Fprintf(show, "%-18s %s  (kept in %s)\n", label+":", value, dir.SecretPath(name))
	}
	return value, err
}

// generateSecret returns 130 random bits in characters that need no quoting.
func generateSecret() string { return strings.ToLower(rand.Text()) }

// newSigningKey makes the key of a new log.
func (s *stores) newSigningKey() (signing.Key, error) {
	secret, _, err := s.dir.Secret(signingKeySecret, signing.Generate)
	if err != nil {
		return signing.Key{}, err
	}
	return signing.Parse(secret)
}

// noNewLog is for a maintenance command, which must not start a log in a store that was named by mistake.
func noNewLog() (signing.Key, error) {
	return signing.Key{}, errors.New("the event store holds no log: give the same --postgres-url and --eventstore-url as the server has")
}

// openToWrite opens an installation for a maintenance command that appends to its log, beside a server or alone.
func (f storeFlags) openToWrite(ctx context.Context) (context.Context, *stores, error) {
	s, err := f.openExisting(ctx)
	if err == nil {
		ctx, err = s.project(ctx)
	}
	if err == nil {
		err = s.openLedger(ctx, noNewLog)
	}
	return ctx, s, err
}

// openLedger starts a new log, or checks that the data folder is the one that belongs to this log.
// With any other, passwords and evidence would be missing, and checkpoints could not be signed.
func (s *stores) openLedger(ctx context.Context, newKey func() (signing.Key, error)) error {
	log, err := ledger.Open(ctx, s.store, newKey)
	if err != nil {
		return err
	}
	secret, found, err := s.dir.ReadSecret(signingKeySecret)
	if err != nil {
		return err
	}
	if found {
		key, err := signing.Parse(secret)
		if err != nil {
			return err
		} else if key.Verifier == log.VerifierKey {
			s.sealWith(ctx, key)
			return nil
		}
	}
	return fmt.Errorf("the event log %s was started with another data folder: %s is not its key; processes that share a log must share --data",
		log.Name, s.dir.SecretPath(signingKeySecret))
}

// sealWith also has the last write sealed when the stores are closed, while the projector still runs.
func (s *stores) sealWith(ctx context.Context, key signing.Key) {
	s.sealer = ledger.Sealer{Store: s.store, Tree: s.queries, Key: key}
	s.closers = append(s.closers, func() error {
		sealing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		_, err := s.sealer.Checkpoint(sealing)
		return err
	})
}
