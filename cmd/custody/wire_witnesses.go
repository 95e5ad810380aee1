package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/commands/ledger"
	"github.com/custody/custody/events/merkle"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/http/audit"
	"github.com/custody/custody/internal/storage/postgres"
	"github.com/custody/custody/internal/storage/witness"
)

// witnessFlag is URL=KEY. It is split at the first =, since a key may end in one.
type witnessFlag witness.Witness

func (f *witnessFlag) UnmarshalText(text []byte) error {
	address, key, found := strings.Cut(string(text), "=")
	if !found {
		return errors.New("give a witness as URL=KEY: its address, and its verifier key")
	}
	at, err := url.Parse(strings.TrimSpace(address))
	switch {
	case err != nil || at.Scheme != "http" && at.Scheme != "https" || at.Hostname() == "":
		return errors.New("in URL=KEY, the URL must begin with http:// or https:// and name a host")
	case at.User != nil || strings.ContainsAny(address, "?#"):
		return errors.New("in URL=KEY, the URL must have no user name, query or fragment")
	}
	at.Path, at.RawPath = strings.TrimSuffix(strings.TrimRight(at.Path, "/"), "/add-checkpoint"), ""
	f.URL, f.Key = at, strings.TrimSpace(key)
	if f.Verifier, err = merkle.ParseWitnessKey(f.Key); err != nil {
		return fmt.Errorf("the key of %s: %w", at.Host, err)
	}
	return nil
}

func validateWitnesses(flags []witnessFlag) error {
	named := map[string]bool{}
	for _, f := range flags {
		name := f.Verifier.Name()
		if named[name] {
			return fmt.Errorf("--witness names %s twice", name)
		}
		named[name] = true
	}
	return nil
}

func (app *application) wireWitnesses(flags []witnessFlag) {
	if app.guest != nil {
		app.apis.Workbench = append(app.apis.Workbench, &audit.Witnesses{Statuses: app.queries.RecordedWitnesses})
		return
	}
	inUse := api.Map(flags, func(f witnessFlag) witness.Witness { return witness.Witness(f) })
	statuses := func(ctx context.Context) ([]witness.Status, error) { return app.queries.Witnesses(ctx, inUse) }
	app.apis.Workbench = append(app.apis.Workbench, &audit.Witnesses{Statuses: statuses})
	if len(inUse) > 0 {
		app.apis.Metrics.MustRegister(witness.Metrics(statuses))
	}
	for _, w := range inUse {
		cosigner := ledger.Cosigner{
			Sealer: app.sealer, Witness: w, Statuses: app.queries.Witnesses, Prove: app.proveExtension, Logger: app.logger,
			TryLock: func(ctx context.Context, name string) (func(), error) { return postgres.TryLock(ctx, app.pool, name) },
		}
		app.loops = append(app.loops, func(ctx context.Context) error {
			cosigner.Run(ctx, app.projector.Advanced)
			return nil
		})
	}
}

func (app *application) proveExtension(ctx context.Context, from, size int64) (tlog.Tree, []tlog.Hash, error) {
	if from == 0 {
		from = size // every tree extends the empty one, as it does itself, by an empty proof
	}
	proof, err := app.queries.Consistency(ctx, from, size)
	return proof.Tree, proof.Hashes, err
}
