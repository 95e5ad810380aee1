package ledger

import (
	"context"
	"fmt"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/job"
	"github.com/custody/custody/commands/source"
	"github.com/custody/custody/commands/webhook"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/events/pack"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/jobqueue"
	"github.com/custody/custody/internal/storage/datadir"
	"github.com/custody/custody/internal/storage/signing"
)

// Backup is a pack that has been verified as a whole, since an event store cannot take events back.
type Backup struct {
	// Name is what errors call it.
	Name   string
	Pack   *pack.Pack
	Report pack.Report
	// KeySecret names the secret that is the log's signing key.
	KeySecret string
}

// RestoreTarget is the open stores that a backup goes into.
type RestoreTarget struct {
	Dir   datadir.Dir
	Store *commands.Store
	// Load puts the backup's blobs and events into the stores, and builds the read models.
	Load func(context.Context) error
	// Project keeps the read models at the head of the log. The context that it returns ends if it cannot.
	Project        func(context.Context) (context.Context, error)
	UnfinishedJobs func(ctx context.Context, kind string) ([]jobqueue.Unfinished, error)
	// EnabledSources and EnabledWebhooks return the tenant of each, by its id.
	EnabledSources, EnabledWebhooks func(context.Context) (map[string]string, error)
	// SealWith has the last write sealed before the stores are closed.
	SealWith func(context.Context, signing.Key)
}

// Restore makes an installation from a backup. It opens the target only once
// the backup is known to be restorable, and writes only to a target that is empty.
func Restore(ctx context.Context, from Backup, open func(context.Context) (RestoreTarget, error)) error {
	secrets, key, err := from.secrets()
	if err != nil {
		return err
	}
	to, err := open(ctx)
	if err != nil {
		return err
	}
	if err := to.requireEmpty(ctx, from.KeySecret); err != nil {
		return err
	}
	if err := to.fill(ctx, from, secrets, key); err != nil {
		return fmt.Errorf("the restore is incomplete, and cannot be served; empty the target and try again: %w", err)
	}
	return nil
}

func (b Backup) secrets() (map[string]string, signing.Key, error) {
	secrets, err := b.Pack.Secrets()
	if err != nil {
		return nil, signing.Key{}, err
	}
	if !b.Pack.IsBackup() {
		return nil, signing.Key{}, fmt.Errorf(
			"%s is an audit pack, which holds no secrets and cannot be restored; `custody audit replay` serves it", b.Name)
	}
	key, err := signing.Parse(secrets[b.KeySecret])
	if err != nil || key.Verifier != b.Report.Key {
		return nil, signing.Key{}, fmt.Errorf("%s does not hold the signing key of its log", b.Name)
	}
	return secrets, key, nil
}

func (t RestoreTarget) requireEmpty(ctx context.Context, keySecret string) error {
	present, err := t.Dir.Secrets()
	if err != nil {
		return err
	}
	if present[keySecret] != "" {
		return fmt.Errorf("%s is not empty: it holds an installation; restore into a new folder", t.Dir.Path())
	}
	return Loader{Log: t.Store.Log}.RequireEmpty(ctx)
}

// fill writes the signing key last: without it, no server starts on a log that is only partly there.
func (t RestoreTarget) fill(ctx context.Context, from Backup, secrets map[string]string, key signing.Key) error {
	if err := t.Load(ctx); err != nil {
		return err
	}
	ctx, err := t.Project(ctx)
	if err != nil {
		return err
	}
	analyses, err := t.UnfinishedJobs(ctx, events.KindAnalysis)
	if err != nil {
		return err
	}
	if err := t.disableSources(ctx); err != nil {
		return err
	}
	if err := t.disableWebhooks(ctx); err != nil {
		return err
	}
	restored := events.LogRestored{Size: from.Report.Tree.N, Root: from.Report.Tree.Hash.String()}
	if err := Restored(ctx, t.Store, restored, analyses); err != nil {
		return err
	}
	t.SealWith(ctx, key)
	for name, secret := range secrets {
		if name == from.KeySecret {
			continue
		}
		if err := t.Dir.SetSecret(name, secret); err != nil {
			return err
		}
	}
	return t.Dir.SetSecret(from.KeySecret, secrets[from.KeySecret])
}

// disableSources keeps a copy from calling out, with the credentials of the original, before anyone has asked it to.
func (t RestoreTarget) disableSources(ctx context.Context) error {
	if t.EnabledSources == nil {
		return nil
	}
	enabled, err := t.EnabledSources(ctx)
	if err != nil {
		return err
	}
	sources, off := source.New(t.Store, nil), source.Edit{Enabled: source.Field[bool]{Set: true, Value: new(false)}}
	for id, tenant := range enabled {
		if err := sources.Update(ctx, auth.System(tenant), id, "", off); err != nil {
			return err
		}
	}
	return nil
}

// disableWebhooks keeps a copy from telling the team what the original has told it, or of the restore's own kill.
func (t RestoreTarget) disableWebhooks(ctx context.Context) error {
	if t.EnabledWebhooks == nil {
		return nil
	}
	enabled, err := t.EnabledWebhooks(ctx)
	if err != nil {
		return err
	}
	webhooks := webhook.New(t.Store, nil)
	for id, tenant := range enabled {
		if err := webhooks.Disable(ctx, tenant, id, "the installation was restored from a backup"); err != nil {
			return err
		}
	}
	return nil
}

// Restored ends a restore. The installation that made the backup went on after it, so a token may have been
// revoked since, and an unfinished analysis may have run its sample. Neither may come back to life here.
func Restored(ctx context.Context, store *commands.Store, restored events.LogRestored, analyses []jobqueue.Unfinished) error {
	by := auth.System(auth.DefaultTenant)
	kill := events.EngagementKilled{Reason: "the installation was restored from a backup"}
	if _, err := store.Append(ctx, by, events.EngagementStream, eventlog.AnyRevision, kill); err != nil {
		return err
	}
	for _, unfinished := range analyses {
		state, err := job.Load(ctx, store.Log, unfinished.JobID)
		if err != nil {
			return err
		}
		failure := state.Fail("it was unfinished in the backup that was restored, and may have run its sample since; submit the sample again")
		if _, err := store.Append(ctx, by.In(unfinished.Tenant), events.JobStream(state.ID), state.Revision, failure...); err != nil {
			return err
		}
	}
	_, err := store.Append(ctx, by, events.LogStream, eventlog.AnyRevision, restored)
	return err
}
