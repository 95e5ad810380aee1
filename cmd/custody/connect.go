package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/custody/custody/internal/cli/client"
)

const (
	logoutLimit = 5 * time.Second
	tokenAdvice = "give the personal token of an admin or an auditor as --token or CUSTODY_TOKEN (POST /api/auth/tokens makes one)"
)

// clientFlags say which server a command calls, and as whom.
type clientFlags struct {
	URL   string `group:"Server" placeholder:"URL" help:"The server (default: the one that runs from --data)."`
	Key   string `group:"Server" placeholder:"KEY" help:"A service key (default: the local installation's built-in one)."`
	Token string `group:"Server" placeholder:"TOKEN" help:"A personal token."`
	Data  string `group:"Server" placeholder:"DIR" help:"The local installation's folder (default: the user's data folder, then the system's)."`
	JSON  bool   `name:"json" env:"-" help:"Print JSON, one value a line."`
}

// connection is a client that knows where its credential came from.
type connection struct {
	client.Client
	// local is nil unless the server is the local installation's own. Only through it are local credentials found.
	local *installation
	// credential names the one in use, for an error.
	credential string
}

// connect finds the server, and adds no credential.
func (f clientFlags) connect() (*connection, error) {
	if f.URL == "" {
		local, err := findInstallation(f.Data, nil)
		if err != nil {
			return nil, fmt.Errorf("%w: start one with `custody serve`, or name one with --data or --url", err)
		}
		return &connection{Client: local.client(), local: local}, nil
	}
	wanted, err := url.Parse(strings.TrimRight(strings.TrimSpace(f.URL), "/"))
	if err != nil || (wanted.Scheme != "http" && wanted.Scheme != "https") || wanted.Host == "" || wanted.User != nil || strings.ContainsAny(f.URL, "?#") {
		return nil, errors.New("--url must be such as https://custody.example or http://127.0.0.1:8000")
	}
	if local, err := findInstallation(f.Data, wanted); err == nil {
		return &connection{Client: local.client(), local: local}, nil
	}
	return &connection{Client: client.Client{URL: wanted.String()}}, nil
}

// asService connects with the key or the token that was given, or else with a built-in key.
func (f clientFlags) asService(variable, secret string) (*connection, error) {
	c, err := f.connect()
	if err != nil {
		return nil, err
	}
	switch key, token := strings.TrimSpace(f.Key), strings.TrimSpace(f.Token); {
	case key != "" && (token == "" || f.Key != os.Getenv("CUSTODY_KEY")): // a flag outranks a variable
		c.Key, c.credential = key, "the key from --key or CUSTODY_KEY"
	case token != "":
		c.useToken(token)
	case c.local == nil:
		return nil, fmt.Errorf("%s: give --key or --token (CUSTODY_KEY, CUSTODY_TOKEN)", c.notLocalMessage())
	default:
		key, source, err := c.local.secret(variable, secret)
		if err != nil {
			return nil, fmt.Errorf("%w: give --key or --token", err)
		}
		c.Key, c.credential = strings.TrimSpace(key), "the key from "+source
	}
	return c, nil
}

// asUser does something with the token that was given, or else during a login as the local admin.
func (f clientFlags) asUser(ctx context.Context, do func(*connection) error) error {
	c, err := f.connect()
	if err != nil {
		return err
	}
	if token := strings.TrimSpace(f.Token); token != "" {
		c.useToken(token)
		return c.explain(do(c))
	}
	if err := c.logIn(ctx); err != nil {
		return fmt.Errorf("%w. This command needs a user, so no key will do: %s", err, tokenAdvice)
	}
	defer func() {
		leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), logoutLimit)
		defer cancel()
		_ = c.Logout(leaving) // no one else has the cookie, and it expires
	}()
	return c.explain(do(c))
}

func (c *connection) useToken(token string) {
	c.Token, c.credential = token, "the token from --token or CUSTODY_TOKEN"
}

func (c *connection) logIn(ctx context.Context) error {
	if c.local == nil {
		return errors.New(c.notLocalMessage())
	}
	password, source, err := c.local.secret("CUSTODY_ADMIN_PASSWORD", adminPasswordSecret)
	if err != nil {
		return err
	}
	c.credential = "the password of admin from " + source
	admin, err := c.Login(ctx, "admin", password)
	if err != nil {
		return c.explain(err)
	}
	c.Client, c.credential = admin, "the login of admin"
	return nil
}

func (c *connection) notLocalMessage() string {
	return c.URL + " is not the local installation's server, so it is sent no local credential"
}

// explain words an error by its cause.
func (c *connection) explain(err error) error {
	if dial := failedDial(err); dial != nil && !errors.Is(err, context.Canceled) {
		return fmt.Errorf("no server answers at %s: %w", c.URL, dial.Err)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, context.Canceled):
		return errors.New("interrupted")
	case refusedWith(err, http.StatusUnauthorized, http.StatusForbidden):
		return fmt.Errorf("the server refused %s: %s", c.credential, escape(err.Error()))
	}
	return errors.New(escape(err.Error()))
}

func failedDial(err error) *net.OpError {
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return failure
	}
	return nil
}

func refusedWith(err error, statuses ...int) bool {
	refusal, ok := errors.AsType[*client.Refusal](err)
	return ok && slices.Contains(statuses, refusal.Status)
}
