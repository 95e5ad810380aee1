package main

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os/signal"
	"syscall"

	"github.com/custody/custody/internal/cli/client"
)

type historyCommand struct {
	Type    string      `env:"-" help:"Only this type of event, with or without its version."`
	Stream  string      `env:"-" help:"Only this stream."`
	Actor   string      `env:"-" help:"Only what this user or key did, by id or by name."`
	Subject string      `env:"-" placeholder:"ID" help:"Only what concerns this investigation, object, ingest, analysis, run, rule or user."`
	Since   string      `env:"-" placeholder:"TIME" help:"From this time or date on."`
	Until   string      `env:"-" placeholder:"TIME" help:"Up to this time."`
	After   uint64      `env:"-" placeholder:"SEQUENCE" help:"Start after this event."`
	Limit   uint64      `env:"-" placeholder:"N" help:"Stop after this many events (default: all)."`
	Follow  bool        `env:"-" short:"f" help:"Go on printing events as they happen."`
	Server  clientFlags `embed:""`
}

var errEnough = errors.New("the limit is reached")

// Run prints the history, oldest first.
func (c *historyCommand) Run(ctx context.Context) error {
	signal.Ignore(syscall.SIGPIPE) // or `custody history | head` would die before it has logged out
	return c.Server.asUser(ctx, func(server *connection) error {
		read := server.History
		if c.Follow {
			read = server.FollowHistory
		}
		var printed uint64
		err := read(ctx, c.filter(), int64(c.After), func(e client.Event) error {
			if err := c.print(e); err != nil {
				return err
			}
			printed++
			if printed == c.Limit {
				return errEnough
			}
			return nil
		})
		if errors.Is(err, errEnough) || closedOutput(err) || (c.Follow && ctx.Err() != nil) {
			return nil //nolint:nilerr // each is how the reader says that it has seen enough
		}
		return err
	})
}

func (c *historyCommand) filter() url.Values {
	filter := url.Values{}
	for name, value := range map[string]string{
		"type": c.Type, "stream": c.Stream, "actor": c.Actor, "subject": c.Subject, "since": c.Since, "until": c.Until,
	} {
		if value != "" {
			filter.Set(name, value)
		}
	}
	return filter
}

func (c *historyCommand) print(e client.Event) error {
	if c.Server.JSON {
		return printJSON(e)
	}
	return printLine("%6d  %s  %-32s %-22s %s",
		e.Sequence, e.Time.Format("2006-01-02T15:04:05.000Z07:00"), e.Type, e.Actor.Kind+":"+cmp.Or(e.Actor.Name, e.Actor.ID), e.Stream)
}

// closedOutput tells a reader that has seen enough from a connection that broke.
func closedOutput(err error) bool {
	failure, ok := errors.AsType[*fs.PathError](err)
	return ok && errors.Is(failure, syscall.EPIPE)
}
