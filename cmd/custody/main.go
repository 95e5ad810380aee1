// Command custody is the server, its client and its maintenance commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/platform/isolate"
	"github.com/custody/custody/internal/samples/document"
	"github.com/custody/custody/internal/samples/static"
)

// version is set by the linker in a release.
var version = "development"

type commandLine struct {
	Serve       serveCommand       `cmd:"" help:"Serve every API on one port."`
	Demo        demoCommand        `cmd:"" help:"Serve a throwaway installation with a worked example."`
	Ingest      ingestCommand      `cmd:"" help:"Send STIX, MISP events, lists, tables or texts to the server."`
	Logs        logsCommand        `cmd:"" help:"Send logs to the server, to be matched against indicators and rules."`
	Alerts      alertsCommand      `cmd:"" help:"Print the open alerts, newest first."`
	Investigate investigateCommand `cmd:"" help:"File an alert's evidence into an investigation."`
	Submit      submitCommand      `cmd:"" help:"Send samples to the server for analysis."`
	Lookup      lookupCommand      `cmd:"" help:"Say what is known of addresses, domains, URLs, mail addresses and hashes."`
	Blocklist   blocklistCommand   `cmd:"" help:"Print the live values of one kind, for a firewall, a resolver or a sensor."`
	Rules       rulesCommand       `cmd:"" help:"Work with detection rules."`
	History     historyCommand     `cmd:"" help:"Print the history, oldest first."`
	Kill        killCommand        `cmd:"" help:"Stop all red team emulation, or lift the kill switch."`
	Rebuild     rebuildCommand     `cmd:"" help:"Drop the read models and build them again from the log."`
	Backup      backupCommand      `cmd:"" help:"Write the log, the blobs and the secrets to one file."`
	Restore     restoreCommand     `cmd:"" help:"Fill an empty installation from a backup."`
	Audit       auditCommand       `cmd:"" help:"Work with audit packs."`
	User        userCommand        `cmd:"" help:"Manage users without a login."`
	Version     versionCommand     `cmd:"" help:"Print the version."`

	VersionFlag kong.VersionFlag `name:"version" env:"-" help:"Print the version."`
}

func main() {
	isolate.Main(map[string]isolate.Handler{
		static.Task: static.Handler(), document.Task: document.Handler(), rules.Task: rules.Handler(),
	})
	err := execute()
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "custody:", err)
		os.Exit(1)
	}
}

func execute() error {
	if err := trimEnvironment(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	return kong.Parse(&commandLine{},
		kong.Name("custody"),
		kong.Description("Files threat intelligence into investigations, and can prove what happened."),
		kong.Vars{"version": versionLine()},
		kong.DefaultEnvars("CUSTODY"),
		kong.BindTo(ctx, (*context.Context)(nil)),
	).Run()
}
