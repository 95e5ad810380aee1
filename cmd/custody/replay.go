package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/alecthomas/kong"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events/pack"
	"github.com/custody/custody/http/access"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

type replayCommand struct {
	packFlags `embed:""`

	Listen      string `env:"-" default:"127.0.0.1:8001" help:"Address to listen on."`
	AsOf        string `env:"-" placeholder:"TIME|SEQUENCE" help:"Replay only up to this moment."`
	Tenant      string `env:"-" default:"default" help:"The id of the tenant to look at."`
	PostgresBin string `placeholder:"DIR" help:"Folder of initdb and postgres, if they are not found by themselves."`
	LogFormat   string `enum:",text,json" default:"" placeholder:"FORMAT" help:"text or json (default: text on a terminal)."`
}

// Run serves a pack from a throwaway store, with no worker and nothing that can append.
func (c *replayCommand) Run(ctx context.Context) error {
	stop, err := c.stop()
	if err != nil {
		return err
	}
	p, report, err := c.verified()
	if err != nil {
		return err
	}
	defer p.Close()
	server, cleanUp, err := temporaryServer(c.Listen, storeFlags{PostgresBin: c.PostgresBin, LogFormat: c.LogFormat})
	if err != nil {
		return err
	}
	defer cleanUp()
	server.Workers = new(0)
	return server.run(ctx, func(ctx context.Context, s *stores) (context.Context, mode, error) {
		loader := s.loader()
		loader.Stop = stop
		loaded, err := s.load(ctx, loader, p, report.Tree.N)
		if err != nil {
			return nil, mode{}, err
		}
		if loaded == 0 {
			return nil, mode{}, errors.New("--as-of is before the log's first event")
		}
		s.store = commands.NewStore(commands.ReadOnly{}, s.store.Log)
		if ctx, err = s.project(ctx); err != nil {
			return nil, mode{}, err
		}
		if c.Tenant != auth.DefaultTenant {
			if err := s.queries.RequireTenant(ctx, c.Tenant); err != nil {
				return nil, mode{}, fmt.Errorf("--tenant: %w", err)
			}
		}
		guest := &access.Guest{Password: generateSecret(), Tenant: c.Tenant}
		return ctx, mode{guest: guest, checkpoint: checkpointOf(p, loaded == report.Tree.N), ready: func(url string) {
			fmt.Printf("Verified %d events, and replaying %d of them, read-only, at %s\nUser:     %s\nPassword: %s\n",
				report.Tree.N, loaded, url, access.GuestName, guest.Password)
		}}, nil
	})
}

func (c *replayCommand) stop() (func(int64, time.Time) bool, error) {
	if c.AsOf == "" {
		return func(int64, time.Time) bool { return false }, nil
	}
	last, until, err := input.Moment("--as-of", c.AsOf)
	return func(sequence int64, at time.Time) bool {
		if until != nil {
			return at.After(*until)
		}
		return sequence > last
	}, err
}

// checkpointOf has no key to sign with, so it can only hand the pack's own checkpoint on.
func checkpointOf(p *pack.Pack, whole bool) func(context.Context) ([]byte, error) {
	return func(context.Context) ([]byte, error) {
		if !whole {
			return nil, fault.Conflict("this replay stops before the pack's checkpoint, and cannot sign one of its own")
		}
		return p.Checkpoint()
	}
}

// temporaryServer returns a server with every default, whatever the environment says, in a new temporary folder.
func temporaryServer(listen string, stores storeFlags) (server *serveCommand, cleanUp func(), err error) {
	server = &serveCommand{}
	if err := kong.ApplyDefaults(server); err != nil {
		return nil, nil, err
	}
	if stores.Data, err = os.MkdirTemp("", "custody-"); err != nil {
		return nil, nil, err
	}
	server.Listen, server.Stores = listen, stores
	return server, func() { _ = os.RemoveAll(stores.Data) }, nil // what cannot be removed is in the temporary folder
}
