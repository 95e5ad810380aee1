package main

import (
	"context"
	"fmt"
	"os"

	"github.com/custody/custody/commands/user"
	"github.com/custody/custody/internal/access/session"
)

type userCommand struct {
	ResetPassword resetPasswordCommand `cmd:"" help:"Give a user a new random password, print it, and end their logins."`
}

type resetPasswordCommand struct {
	Name   string     `arg:"" help:"The user's name."`
	Stores storeFlags `embed:""`
}

// Run works whether or not a server is running. Whoever can read the data folder may do this.
func (c *resetPasswordCommand) Run(ctx context.Context) error {
	ctx, s, err := c.Stores.openToWrite(ctx)
	defer s.close()
	if err != nil {
		return err
	}
	sessions, err := session.Open(ctx, s.pool)
	if err != nil {
		return err
	}
	password := generateSecret()
	id, err := user.New(s.store, s.blobs, s.queries, user.Policy{MinPasswordLength: 1}).ResetPassword(ctx, c.Name, password)
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "The new password of %s is:\n", c.Name)
	fmt.Println(password)
	return sessions.EndAll(ctx, id)
}
