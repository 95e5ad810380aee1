package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"os"

	"github.com/custody/custody/internal/cli/client"
	"github.com/custody/custody/internal/intel/feed"
)

// shownEntries is how many entries of each outcome a file's summary spells out.
const shownEntries = 10

type ingestCommand struct {
	Files         []string        `arg:"" name:"file" help:"STIX, MISP events, a list, a table or a text, plain or gzip; - is standard input."`
	Format        string          `env:"-" placeholder:"NAME" help:"stix, misp, list, csv or text. Without it, JSON is STIX or MISP, and any other file goes by its extension."`
	Column        string          `env:"-" placeholder:"NAME" help:"The column of a table that holds the values: its name, or its number from 1."`
	Indicators    bool            `env:"-" help:"Make indicators of the values in a text, and not observables."`
	TLP           string          `name:"tlp" env:"-" placeholder:"LEVEL" help:"Mark the objects that have no level of their own."`
	Source        sourceID        `env:"-" placeholder:"ID" help:"The source, of the kind push, that the files come from."`
	Edition       bool            `env:"-" help:"The one file is all that the source lists: withdraw what it lacks."`
	Force         bool            `env:"-" help:"Take an edition that is empty or lacks more than half of the last, or an older version of a MISP event."`
	Preview       bool            `env:"-" help:"Show what each file would give, and store nothing."`
	Investigation investigationID `env:"-" placeholder:"ID" help:"File every object that names no investigation into this one."`
	Wait          bool            `env:"-" default:"true" negatable:"" help:"Wait for each receipt, which is the default. With --no-wait, rejected objects go untold."`
	Server        clientFlags     `embed:""`
}

// Run ingests each file by itself, in order.
func (c *ingestCommand) Run(ctx context.Context) error {
	if c.Edition && len(c.Files) > 1 {
		return errors.New("--edition takes one file, since each would withdraw what the one before it brought")
	}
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
	if c.Preview {
		preview, err := send(ctx, c, path, b.PreviewIngest)
		if err != nil {
			return err
		}
		return printPreview(b, path, preview)
	}
	accepted, err := send(ctx, c, path, b.Ingest)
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

func send[T any](
	ctx context.Context, c *ingestCommand, path string, call func(context.Context, io.Reader, url.Values) (T, error),
) (answer T, err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return answer, err
		}
		defer file.Close()
	}
	query := c.query(path, file)
	return upload(ctx, file, func(body io.Reader) (T, error) { return call(ctx, body, query) })
}

func (c *ingestCommand) query(path string, file *os.File) url.Values {
	format := c.Format
	if format == "" {
		format = feed.FormatOfFile(path, io.NewSectionReader(file, 0, math.MaxInt64)) // which takes nothing from a pipe
	}
	query := url.Values{}
	for name, value := range map[string]string{
		"investigation_id": string(c.Investigation), "source_id": string(c.Source), "format": format, "column": c.Column, "tlp": c.TLP,
	} {
		if value != "" {
			query.Set(name, value)
		}
	}
	for name, set := range map[string]bool{"indicators": c.Indicators, "edition": c.Edition, "force": c.Force} {
		if set {
			query.Set(name, "true")
		}
	}
	return query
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
	if err := printCounts(path, r.Decisions, ingest); err != nil {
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

func printCounts(path string, d client.Decisions, remark string) error {
	counts := fmt.Sprintf("%d received, %d filed, %d unfiled, %d rejected (%s)", d.Received, d.Filed, d.Unfiled, d.Rejected, remark)
	if c := d.Changes; c != nil {
		counts += fmt.Sprintf("; %d added, %d changed, %d unchanged, %d withdrawn", c.Added, c.Changed, c.Unchanged, c.Withdrawn)
	} else if d.Unchanged > 0 {
		counts += fmt.Sprintf("; %d unchanged", d.Unchanged)
	}
	return printLine("%s: %s", path, counts)
}

func printEntries(entries []client.Entry, ingestID, query string) {
	for _, entry := range entries[:min(len(entries), shownEntries)] {
		printWarnings(entry)
	}
	if len(entries) > shownEntries {
		fmt.Printf("  and more: GET /ingest/%s?%s\n", escape(ingestID), query)
	}
}

func printWarnings(entry client.Entry) {
	name := fmt.Sprint("entry ", entry.Index)
	if entry.ID != nil {
		name += " (" + *entry.ID + ")"
	}
	for _, warning := range entry.Warnings {
		fmt.Println(escape(fmt.Sprintf("  %s %s: %s: %s", name, entry.Outcome, warning.Code, warning.Message)))
	}
}
