package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/custody/custody/commands/ledger"
	"github.com/custody/custody/internal/datadir"
	"github.com/custody/custody/internal/signing"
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

// openLedger starts a new log, or checks that the data folder is the one that belongs to this log.
// With any other, passwords and evidence would be missing, and checkpoints could not be signed.
func (s *stores) openLedger(ctx context.Context) error {
	log, err := ledger.Open(ctx, s.store, func() (signing.Key, error) {
		secret, _, err := s.dir.Secret(signingKeySecret, signing.Generate)
		if err != nil {
			return signing.Key{}, err
		}
		return signing.Parse(secret)
	})
	if err != nil {
		return err
	}
	secret, found, err := s.dir.ReadSecret(signingKeySecret)
	if err != nil {
		return err
	}
	if found {
		key, err := signing.Parse(secret)
		if err != nil || key.Verifier == log.VerifierKey {
			return err
		}
	}
	return fmt.Errorf("the event log %s was started with another data folder: %s is not its key; processes that share a log must share --data",
		log.Name, s.dir.SecretPath(signingKeySecret))
}
