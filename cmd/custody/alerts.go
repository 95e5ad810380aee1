package main

import (
	"context"
	"fmt"
	"net/url"
	"os/signal"
	"syscall"
	"time"

	"github.com/custody/custody/internal/cli/client"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/input"
)

type alertsCommand struct {
	Status string      `env:"-" default:"open" help:"new, acknowledged or closed; or open, which is the first two."`
	Server clientFlags `embed:""`
}

// Run prints the queue, newest first.
func (c *alertsCommand) Run(ctx context.Context) error {
	signal.Ignore(syscall.SIGPIPE) // or `custody alerts | head` would die before it has logged out
	return c.Server.asUser(ctx, func(server *connection) error {
		if err := server.Alerts(ctx, url.Values{"status": {c.Status}}, c.print); !closedOutput(err) {
			return err
		}
		return nil
	})
}

func (c *alertsCommand) print(a client.Alert) error {
	if c.Server.JSON {
		return printJSON(a)
	}
	return printLine("%s  %-8s  %-12s  %s  (count: %d, last: %s)",
		a.ID, a.Severity, a.Status, value.Defang(a.Title), a.Count, a.LastSeen.Format(time.RFC3339))
}

type investigateCommand struct {
	Alert         string      `arg:"" help:"An alert's id, or the value of an open one, plain or defanged."`
	Investigation string      `env:"-" placeholder:"ID" help:"The investigation to file into (default: a new one)."`
	Server        clientFlags `embed:""`
}

// Run files the alert's evidence, and prints where it is.
func (c *investigateCommand) Run(ctx context.Context) error {
	return c.Server.asUser(ctx, func(server *connection) error {
		alertID, err := c.findAlert(ctx, server)
		if err != nil {
			return err
		}
		filed, err := server.Investigate(ctx, alertID, c.Investigation)
		if err != nil {
			return err
		}
		if c.Server.JSON {
			return printJSON(filed)
		}
		return printLine("filed into %s/ui/investigations/%s", server.URL, filed.InvestigationID)
	})
}

// findAlert relies on a value having at most one open alert.
func (c *investigateCommand) findAlert(ctx context.Context, server *connection) (id string, err error) {
	if value.Parse(c.Alert).Kind == "" {
		if id, err = input.UUID("alert", c.Alert); err != nil {
			return "", fmt.Errorf("%q is neither an alert's id nor a value; `custody alerts` lists them", c.Alert)
		}
		return id, nil
	}
	err = server.Alerts(ctx, url.Values{"status": {"open"}, "value": {c.Alert}}, func(a client.Alert) error {
		id = a.ID
		return nil
	})
	if err == nil && id == "" {
		err = fmt.Errorf("no open alert is of exactly %s; `custody alerts` lists them", value.Defang(c.Alert))
	}
	return id, err
}
