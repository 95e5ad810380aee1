package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/term"
)

const (
	killPath      = "/api/v1/engage/kill"
	killKeyHeader = "X-Kill-Key"
)

type killCommand struct {
	Reason   string      `env:"-" xor:"reason" help:"Why, for the record."`
	Operator string      `env:"-" xor:"operator" help:"Who asked for it. It is recorded beside the real actor."`
	Lift     bool        `env:"-" xor:"reason,operator" help:"Lift the kill switch. Nothing is revived."`
	KillKey  string      `placeholder:"KEY" help:"The kill key, if the server has one (default: REDTEAM_KILL_KEY, for the local server)."`
	Server   clientFlags `embed:""`
}

// killSwitch is the answer to a kill. Its zero value stands for a lifting.
type killSwitch struct {
	Active  bool           `json:"active"`
	Stopped int            `json:"runs_stopped"`
	Purged  int            `json:"tasks_purged"`
	Closed  int            `json:"campaigns_closed"`
	Rest    jsontext.Value `json:",embed"` //nolint:staticcheck // it does not know this option
}

// Run tries first and asks for a key afterwards: a kill works while the read models are behind, and the status does not.
func (c *killCommand) Run(ctx context.Context) error {
	server, err := c.Server.asService("REDTEAM_API_KEY", redTeamKeySecret)
	if err != nil {
		return err
	}
	key := c.KillKey
	if key == "" && server.local != nil {
		key = os.Getenv("REDTEAM_KILL_KEY")
	}
	state, err := c.send(ctx, server, key)
	if wantsKillKey(err) && key == "" && term.IsTerminal(int(os.Stdin.Fd())) {
		if key, err = askSecret(ctx, "Kill key: "); err == nil {
			state, err = c.send(ctx, server, key)
		}
	}
	switch {
	case wantsKillKey(err) && key != "":
		return errors.New("the kill key is wrong, and nothing has changed")
	case wantsKillKey(err):
		return errors.New("the server wants its kill key, and nothing has changed: give --kill-key or CUSTODY_KILL_KEY (REDTEAM_KILL_KEY goes to the local server only)")
	case err != nil:
		return server.explain(err)
	case c.Server.JSON:
		return printJSON(state)
	case c.Lift:
		return printLine("The kill switch is lifted. Nothing is revived.")
	}
	return printLine(
		"The kill switch is active. Runs stopped: %d; queued runs ended: %d; drills closed: %d.", state.Stopped,
		state.Purged, state.Closed,
	)
}

func (c *killCommand) send(ctx context.Context, server *connection, key string) (state killSwitch, err error) {
	caller := server.With(killKeyHeader, strings.TrimSpace(key))
	if c.Lift {
		return state, caller.Call(ctx, http.MethodDelete, killPath, nil, nil)
	}
	// A stray byte in the reason must not keep the switch from being thrown.
	why := map[string]string{"reason": strings.ToValidUTF8(c.Reason, "?"), "operator": strings.ToValidUTF8(c.Operator, "?")}
	err = caller.Call(ctx, http.MethodPost, killPath, why, &state)
	return state, err
}

// wantsKillKey goes by the message, as a wrong API key is a 403 too.
func wantsKillKey(err error) bool {
	return refusedWith(err, http.StatusForbidden) && strings.Contains(err.Error(), killKeyHeader)
}

// askSecret reads a line from the terminal without showing it. An interrupt turns the echo back on.
func askSecret(ctx context.Context, prompt string) (string, error) {
	terminal := int(os.Stdin.Fd())
	before, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	fmt.Fprint(os.Stderr, prompt)
	defer fmt.Fprintln(os.Stderr)
	var secret []byte
	read := make(chan error, 1)
	go func() {
		var err error
		secret, err = term.ReadPassword(terminal)
		read <- err
	}()
	select {
	case err := <-read:
		return string(secret), err
	case <-ctx.Done():
		return "", errors.Join(ctx.Err(), term.Restore(terminal, before))
	}
}
