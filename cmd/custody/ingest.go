package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/custody/custody/internal/cli/client"
)

// shownEntries is how many entries of each outcome a file's summary spells out.
const shownEntries = 10

type ingestCommand struct {
	Files         []string        `arg:"" name:"file" help:"STIX as JSON, plain or gzip; - is standard input."`
	Investigation investigationID `env:"-" placeholder:"ID" help:"File every object that names no investigation into this one."`
	Wait          bool            `env:"-" default:"true" negatable:"" help:"Wait for each receipt, which is the default. With --no-wait, rejected objects go untold."`
	Server        clientFlags     `embed:""`
}

// Run ingests each file by itself, in order.
func (c *ingestCommand) Run(ctx context.Context) error {
	server, err := c.Server.asService("INTAKE_API_KEY", intakeKeySecret)
	if err != nil {
		return err
	}
	b := &batch{connection: server, json: c.Server.JSON}
	for _, path := range c.Files {
		if err := c.ingest(ctx, b, path); err != nil {
			if err := b.fail(path, err); err != nil {
				return err
			}
		}
	}
	return b.status()
}

func (c *ingestCommand) ingest(ctx context.Context, b *batch, path string) error {
	accepted, err := c.send(ctx, b, path)
	switch {
	case err != nil:
		return err
	case c.Wait:
		return awaitReceipt(ctx, b, path, accepted)
	case b.json:
		return printJSON(struct {
			File   string `json:"file"`
			Status string `json:"status"`
			client.Accepted
		}{path, "accepted", accepted})
	}
	return printLine("%s: accepted as ingest %s", path, accepted.IngestID)
}

func (c *ingestCommand) send(ctx context.Context, b *batch, path string) (accepted client.Accepted, err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return accepted, err
		}
		defer file.Close()
	}
	return upload(ctx, file, func(stix io.Reader) (client.Accepted, error) { return b.Ingest(ctx, stix, string(c.Investigation)) })
}

func awaitReceipt(ctx context.Context, b *batch, path string, accepted client.Accepted) error {
	bar := newProgress("ingesting", "objects")
	receipt, err := b.AwaitIngest(ctx, accepted, func(decided int) { bar.set(int64(decided), 0) })
	bar.finish()
	if err != nil {
		warn(
			"%s is safe on the server as ingest %s, which will finish; sending it again gives its receipt", path,
			accepted.IngestID,
		)
		return err
	}
	b.rejected = b.rejected || receipt.Rejected > 0
	if receipt.Status != "completed" {
		b.failed = true
		warn("%s: the ingest ended as %s; sending the file again takes it up. %s", path, receipt.Status, receipt.Error)
	}
	if b.json {
		return printJSON(struct {
			File string `json:"file"`
			client.Receipt
		}{path, receipt})
	}
	return printReceipt(ctx, b, path, receipt)
}

func printReceipt(ctx context.Context, b *batch, path string, r client.Receipt) error {
	ingest := "ingest " + r.IngestID
	if r.Repeat {
		ingest = "a repeat of " + ingest
	}
	err := printLine(
		"%s: %d received, %d filed, %d unfiled, %d rejected (%s)", path, r.Received, r.Filed, r.Unfiled, r.Rejected,
		ingest,
	)
	if err != nil {
		return err
	}
	// The receipt's own entries stop at 1,000, so those that are worth a line are asked for.
	for _, kind := range []struct {
		count int
		query string
	}{{r.Rejected, "outcome=rejected"}, {r.Unfiled, "outcome=unfiled&warned=true"}, {r.Filed, "outcome=filed&warned=true"}} {
		if kind.count == 0 {
			continue
		}
		entries, err := b.Entries(ctx, r.IngestID, kind.query)
		if err != nil {
			return err
		}
		printEntries(entries, r.IngestID, kind.query)
	}
	return nil
}

func printEntries(entries []client.Entry, ingestID, query string) {
	for _, entry := range entries[:min(len(entries), shownEntries)] {
		name := fmt.Sprint("entry ", entry.Index)
		if entry.ID != nil {
			name += " (" + *entry.ID + ")"
		}
		for _, warning := range entry.Warnings {
			fmt.Println(escape(fmt.Sprintf("  %s %s: %s: %s", name, entry.Outcome, warning.Code, warning.Message)))
		}
	}
	if len(entries) > shownEntries {
		fmt.Printf("  and more: GET /ingest/%s?%s\n", escape(ingestID), query)
	}
}
