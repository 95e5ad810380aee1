package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"strings"
	"time"

	"github.com/custody/custody/internal/storage/atomicfile"
)

type exportCommand struct {
	File    string      `arg:"" optional:"" help:"The file to write (default: custody-audit-TIME.zip)."`
	Samples bool        `env:"-" help:"Add the bytes of every sample, which may be malware, unencrypted."`
	Subject *string     `env:"-" placeholder:"ID" help:"Take an extract of this investigation, object, alert or run, and not the whole pack."`
	Value   *string     `env:"-" help:"Take an extract of this value, and not the whole pack."`
	TLP     *string     `env:"-" help:"Leave events above this TLP out of an extract (default: amber)."`
	Server  clientFlags `embed:""`
}

// Run writes the whole pack or nothing.
func (c *exportCommand) Run(ctx context.Context) error {
	if c.File == "-" {
		return errors.New("a pack is written whole or not at all, which standard output cannot promise: name a file")
	}
	query, err := c.query()
	if err != nil {
		return err
	}
	path := cmp.Or(c.File, "custody-audit-"+time.Now().UTC().Format("20060102T150405Z")+".zip")
	var size int64
	err = c.Server.asUser(ctx, func(server *connection) error {
		bar := newByteProgress("downloading", 0)
		defer bar.finish()
		err := atomicfile.WriteFile(path, func(w io.Writer) (err error) {
			size, err = server.ExportPack(ctx, io.MultiWriter(w, bar), query)
			return err
		})
		if onFile, ok := errors.AsType[*fs.PathError](err); ok {
			return onFile.Err // its path is that of a temporary file
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("%s was not written: %w", path, err)
	}
	if c.Server.JSON {
		return printJSON(struct {
			File string `json:"file"`
			Size int64  `json:"size_bytes"`
		}{path, size})
	}
	return printLine("Wrote %s (%d bytes). `custody audit verify` checks it.", path, size)
}

// query refuses a flag that is given and empty, so that an unset shell variable cannot ask for the whole history.
func (c *exportCommand) query() (url.Values, error) {
	query := url.Values{}
	if c.Samples {
		query.Set("samples", "true")
	}
	for name, value := range map[string]*string{"subject": c.Subject, "value": c.Value, "tlp": c.TLP} {
		if value == nil {
			continue
		}
		if strings.TrimSpace(*value) == "" {
			return nil, fmt.Errorf("--%s is empty", name)
		}
		query.Set(name, *value)
	}
	if c.TLP != nil && c.Subject == nil && c.Value == nil {
		return nil, errors.New("--tlp is for an extract: give --subject or --value too")
	}
	return query, nil
}
