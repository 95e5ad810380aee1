// Command custody is the server and its maintenance commands.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/custody/custody/internal/isolate"
	"github.com/custody/custody/internal/rules"
	"github.com/custody/custody/internal/static"
)

// version is set by the linker in a release.
var version = "development"

type commandLine struct {
	Serve   serveCommand   `cmd:"" help:"Serve every API on one port."`
	Rebuild rebuildCommand `cmd:"" help:"Drop the read models and build them again from the log."`
	Backup  backupCommand  `cmd:"" help:"Write the log, the blobs and the secrets to one file."`
	Restore restoreCommand `cmd:"" help:"Fill an empty installation from a backup."`
	Audit   auditCommand   `cmd:"" help:"Work with audit packs."`
	User    userCommand    `cmd:"" help:"Manage users without a login."`
}

func main() {
	isolate.Main(map[string]isolate.Handler{static.Task: static.Handler(), rules.Task: rules.Handler()})
	if err := execute(); err != nil {
		fmt.Fprintln(os.Stderr, "custody:", err)
		os.Exit(1)
	}
}

func execute() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	return kong.Parse(&commandLine{},
		kong.Name("custody"),
		kong.Description("Files threat intelligence into investigations, and can prove what happened."),
		kong.DefaultEnvars("CUSTODY"),
		kong.BindTo(ctx, (*context.Context)(nil)),
	).Run()
}
