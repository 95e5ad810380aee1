package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"syscall"

	"github.com/custody/custody/internal/cli/client"
	"github.com/custody/custody/internal/cli/demo"
)

type demoCommand struct {
	Listen      string `env:"-" default:"127.0.0.1:8000" help:"Address to listen on."`
	PostgresBin string `placeholder:"DIR" help:"Folder of initdb and postgres, if they are not found by themselves."`
	LogFormat   string `enum:",text,json" default:"" placeholder:"FORMAT" help:"text or json (default: text on a terminal)."`
}

// Run serves a throwaway installation with a worked example in it. If the example cannot be made, it stops.
func (c *demoCommand) Run(ctx context.Context) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP) // closing the terminal removes the folder too
	defer stop()
	password := generateSecret()
	if err := demoEnvironment(password); err != nil {
		return err
	}
	server, cleanUp, err := temporaryServer(c.Listen, storeFlags{PostgresBin: c.PostgresBin, LogFormat: c.LogFormat})
	if err != nil {
		return err
	}
	defer cleanUp()

	var failure error
	err = server.run(ctx, func(ctx context.Context, s *stores) (context.Context, mode, error) {
		alive, m, err := startLive(ctx, s)
		m.ready = func(url string) {
			direct := &http.Transport{} // never through a proxy
			defer direct.CloseIdleConnections()
			tour, err := demo.Fill(alive, client.Client{URL: url, Transport: direct}, password)
			if err == nil {
				fmt.Print(tour)
			} else if alive.Err() == nil {
				failure = fmt.Errorf("the demo could not %w", err)
				stop()
			}
		}
		return alive, m, err
	})
	return errors.Join(failure, err)
}

// demoEnvironment keeps a real installation's variables out: no key of its opens the demo, and no hash is looked up.
func demoEnvironment(adminPassword string) error {
	err := os.Setenv("CUSTODY_ADMIN_PASSWORD", adminPassword)
	for _, variable := range []string{"INTAKE_API_KEY", "REDTEAM_API_KEY", "REDTEAM_KILL_KEY", "REDTEAM_PHASE2_UNLOCK", "VIRUSTOTAL_API_KEY", "STATIC_ANALYSIS_ENABLED"} {
		err = errors.Join(err, os.Unsetenv(variable))
	}
	return err
}
