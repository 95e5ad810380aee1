package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"unicode"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/custody/custody/internal/cli/client"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/truncate"
)

// maxLookupInput is longer than any value, and keeps one input from making its whole request too large.
const maxLookupInput = 32 << 10

type lookupCommand struct {
	Values []string    `arg:"" optional:"" name:"value" sep:"none" help:"Values, plain or defanged. With none, or for -, those in the text on standard input."`
	Server clientFlags `embed:""`
}

// Run prints what is known of each value, in order.
func (c *lookupCommand) Run(ctx context.Context) error {
	inputs, err := c.inputs(ctx)
	if err != nil {
		return err
	}
	if len(inputs) == 0 {
		warn("the text holds no value")
		return nil
	}
	signal.Ignore(syscall.SIGPIPE) // or `custody lookup | head` would die before it has logged out
	return c.Server.asUser(ctx, func(server *connection) error {
		if err := server.LookUp(ctx, inputs, c.print); !closedOutput(err) {
			return err
		}
		return nil
	})
}

func (c *lookupCommand) inputs(ctx context.Context) (inputs []string, _ error) {
	if len(c.Values) == 0 {
		c.Values = []string{"-"}
	}
	for _, argument := range c.Values {
		if argument != "-" {
			inputs = append(inputs, sendable(argument))
			continue
		}
		text, err := readStandardInput(ctx)
		if err != nil {
			return nil, fmt.Errorf("reading standard input: %w", err)
		}
		inputs = append(inputs, valuesIn(text)...)
	}
	return inputs, nil
}

// readStandardInput reads UTF-8, or the UTF-16 that a byte order mark announces. An interrupt ends the wait.
func readStandardInput(ctx context.Context) (string, error) {
	var text []byte
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = io.ReadAll(transform.NewReader(os.Stdin, encoding.BOMOverride(transform.Nop)))
		done <- err
	}()
	select {
	case err := <-done:
		return string(text), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// valuesIn returns each value once. A line of one word is an item of a list, so it gets an answer even if it is no value.
func valuesIn(text string) (inputs []string) {
	seen := map[string]bool{}
	add := func(input string) {
		if canonical := value.Parse(input).Text; !seen[canonical] {
			seen[canonical] = true
			inputs = append(inputs, sendable(input))
		}
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		found := slices.Collect(value.Find(line))
		if len(found) == 0 && line != "" && !strings.ContainsFunc(line, unicode.IsSpace) {
			add(line)
		}
		for _, f := range found {
			add(line[f.Start:f.End])
		}
	}
	return inputs
}

// sendable replaces what would make the server refuse the other inputs too.
func sendable(input string) string {
	valid := strings.ToValidUTF8(strings.ReplaceAll(input, "\x00", "\uFFFD"), "\uFFFD")
	return truncate.BytesWithEllipsis(valid, maxLookupInput)
}

func (c *lookupCommand) print(l client.Lookup) error {
	const row = "%-9s %-7s %s"
	if c.Server.JSON {
		return printJSON(l)
	}
	if l.Kind == nil || l.Value == nil {
		return printLine(row, "no value", "", value.Defang(l.Input))
	}
	if err := printLine(row+"  (objects: %d)", lookupStatus(l), *l.Kind, value.Defang(*l.Value), l.Objects); err != nil {
		return err
	}
	for _, i := range l.Indicators {
		state := "live"
		if !i.Live {
			state = "not live"
		}
		if i.Reason != nil {
			state += ": " + *i.Reason
		}
		if i.TLP != nil {
			state += ", TLP:" + strings.ToUpper(*i.TLP)
		}
		if err := printLine(row+"  %s  %s", "", i.Relation, value.Defang(i.Value), value.Defang(i.ID), state); err != nil {
			return err
		}
	}
	return nil
}

func lookupStatus(l client.Lookup) string {
	switch {
	case l.Live:
		return "live"
	case l.Allowed:
		return "allowed"
	case slices.ContainsFunc(l.Indicators, func(i client.LookupIndicator) bool { return i.Relation != "related" }):
		return "not live"
	case l.Objects > 0 || len(l.Indicators) > 0:
		return "seen"
	}
	return "unknown"
}
