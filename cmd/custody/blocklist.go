package main

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"

	"github.com/custody/custody/internal/storage/atomicfile"
)

type blocklistCommand struct {
	Kind   string      `env:"-" required:"" help:"ip, domain, url or hash."`
	Format string      `env:"-" default:"text" help:"text, csv, rpz or zeek."`
	Source string      `env:"-" placeholder:"ID" help:"Only what is live through this source."`
	TLP    string      `env:"-" placeholder:"LEVEL" help:"The highest marking to include (default: all that the credential may have)."`
	AsOf   string      `env:"-" placeholder:"MOMENT" help:"The list as it was at a time or a sequence."`
	Output string      `env:"-" short:"o" placeholder:"FILE" help:"Replace this file, and only with a whole list (default: standard output)."`
	Server clientFlags `embed:""`
}

// Run writes the list, and says on standard error how many entries were withheld.
func (c *blocklistCommand) Run(ctx context.Context) error {
	if strings.TrimSpace(c.Server.Key) == "" || (c.Server.Token != "" && c.Server.Key == os.Getenv("CUSTODY_KEY")) {
		return c.Server.asUser(ctx, func(server *connection) error { return c.download(ctx, server) })
	}
	server, err := c.Server.asService("", "")
	if err != nil {
		return err
	}
	return server.explain(c.download(ctx, server))
}

func (c *blocklistCommand) download(ctx context.Context, server *connection) error {
	query := url.Values{}
	for name, text := range map[string]string{"kind": c.Kind, "format": c.Format, "source_id": c.Source, "tlp": c.TLP, "as_of": c.AsOf} {
		if text != "" {
			query.Set(name, text)
		}
	}
	write := func(w io.Writer) error {
		withheld, err := server.Blocklist(ctx, query, w)
		if withheld > 0 {
			warn("entries that were withheld or split: %d", withheld)
		}
		return err
	}
	if c.Output == "" || c.Output == "-" {
		return write(os.Stdout)
	}
	replaced, _ := os.Stat(c.Output)
	if err := atomicfile.WriteFile(c.Output, write); err != nil {
		return fmt.Errorf("%s was not written: %w", c.Output, err)
	}
	if replaced == nil {
		return nil
	}
	return os.Chmod(c.Output, replaced.Mode().Perm()) // or the resolver could no longer read it
}
