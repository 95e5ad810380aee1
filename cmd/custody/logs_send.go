package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"net/url"
	"os"
	"strings"

	"github.com/custody/custody/internal/cli/client"
	"github.com/custody/custody/internal/detection/logs"
)

type logsCommand struct {
	Files    []string    `arg:"" name:"file" default:"-" help:"Logs that are plain, gzip or zstd; - or none is standard input."`
	Format   string      `env:"-" placeholder:"NAME" help:"json, csv or lines. Without it, a file goes by its first bytes and its extension, and a pipe is JSON."`
	Product  string      `env:"-" placeholder:"NAME" help:"With --service and --category, the Sigma logsource. Without them it is read from each record."`
	Service  string      `env:"-" placeholder:"NAME" help:"The service of the logsource."`
	Category string      `env:"-" placeholder:"NAME" help:"The category of the logsource."`
	Wait     bool        `env:"-" default:"true" negatable:"" help:"Wait for each file's matches, which is the default. With --no-wait, skipped records go untold."`
	Server   clientFlags `embed:""`
}

// Run sends each file as a batch, in order.
func (c *logsCommand) Run(ctx context.Context) error {
	if strings.TrimSpace(c.Server.Key) == "" {
		// The keys that a server makes for itself lack the scope logs.
		var status error // which asUser would word as a failure
		err := c.Server.asUser(ctx, func(server *connection) error {
			status = c.sendAll(ctx, server)
			return nil
		})
		return cmp.Or(err, status)
	}
	server, err := c.Server.asService("INTAKE_API_KEY", intakeKeySecret)
	if err != nil {
		return err
	}
	return c.sendAll(ctx, server)
}

func (c *logsCommand) sendAll(ctx context.Context, server *connection) error {
	b := &batch{connection: server, json: c.Server.JSON}
	for _, path := range c.Files {
		if err := c.send(ctx, b, path); err != nil {
			if err := b.fail(path, err); err != nil {
				return err
			}
		}
	}
	return b.status()
}

func (c *logsCommand) send(ctx context.Context, b *batch, path string) (err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return err
		}
		defer file.Close()
	}
	query := c.query(path, file)
	sent, err := upload(ctx, file, func(body io.Reader) (client.LogBatch, error) { return b.SendLogs(ctx, body, query) })
	if err == nil && c.Wait {
		sent, err = awaitLogs(ctx, b, path, sent)
	}
	switch {
	case err != nil:
		return err
	case b.json:
		return printJSON(struct {
			File string `json:"file"`
			client.LogBatch
		}{path, sent})
	case c.Wait:
		return printLogBatch(path, sent)
	}
	return printLine("%s: accepted as batch %s", path, sent.BatchID)
}

func (c *logsCommand) query(path string, file *os.File) url.Values {
	format := c.Format
	if format == "" {
		format = string(logs.FormatOfFile(path, io.NewSectionReader(file, 0, math.MaxInt64))) // which takes nothing from a pipe
	}
	query := url.Values{"format": {format}}
	for name, value := range map[string]string{"product": c.Product, "service": c.Service, "category": c.Category} {
		if value != "" {
			query.Set(name, value)
		}
	}
	return query
}

func awaitLogs(ctx context.Context, b *batch, path string, accepted client.LogBatch) (client.LogBatch, error) {
	bar := newProgress("matching", "records")
	matched, err := b.AwaitLogs(ctx, accepted, func(records int64) { bar.set(records, 0) })
	bar.finish()
	if err != nil {
		warn("%s is safe on the server as batch %s, which will finish; sending it again gives its counts", path, accepted.BatchID)
		return matched, err
	}
	b.rejected = b.rejected || matched.Skipped > 0
	if matched.Status != "completed" {
		b.failed = true
		warn("%s: the matching ended as %s. %s", path, matched.Status, matched.Error)
	}
	return matched, nil
}

func printLogBatch(path string, b client.LogBatch) error {
	name := "batch " + b.BatchID
	if b.Repeat {
		name = "a repeat of " + name
	}
	err := printLine("%s: %d records, %d skipped, %d without a logsource; %d indicator matches, %d rule matches, %d alerts (%s)",
		path, b.Records, b.Skipped, b.WithoutLogsource, b.IndicatorMatches, b.RuleMatches, b.Alerts, name)
	for _, problem := range b.Problems[:min(len(b.Problems), shownEntries)] {
		fmt.Println(escape(fmt.Sprintf("  line %d skipped: %s", problem.Line, problem.Reason)))
	}
	if b.Skipped > shownEntries {
		fmt.Printf("  and more: GET /logs/%s\n", escape(b.BatchID))
	}
	return err
}
