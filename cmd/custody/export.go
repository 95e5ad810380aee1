package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/custody/custody/internal/storage/atomicfile"
)

type exportCommand struct {
	File    string      `arg:"" optional:"" help:"The file to write (default: custody-audit-TIME.zip)."`
	Samples bool        `env:"-" help:"Add the bytes of every sample, which may be malware, unencrypted."`
	Server  clientFlags `embed:""`
}

// Run writes the whole pack or nothing.
func (c *exportCommand) Run(ctx context.Context) error {
	if c.File == "-" {
		return errors.New("a pack is written whole or not at all, which standard output cannot promise: name a file")
	}
	path := cmp.Or(c.File, "custody-audit-"+time.Now().UTC().Format("20060102T150405Z")+".zip")
	var size int64
	err := c.Server.asUser(ctx, func(server *connection) error {
		bar := newByteProgress("downloading", 0)
		defer bar.finish()
		err := atomicfile.WriteFile(path, func(w io.Writer) (err error) {
			size, err = server.ExportPack(ctx, io.MultiWriter(w, bar), c.Samples)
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
