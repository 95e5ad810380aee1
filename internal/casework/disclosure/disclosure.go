// Package disclosure is the one check that keeps a restricted value out of what leaves Custody below its level.
//
// A value is restricted at a ceiling when a workspace object above the ceiling holds it, and no object from outside
// at or below the ceiling does. A [Check] reads all of an output, asks the workspace once, and then redacts.
package disclosure

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
)

// Withheld stands where a text held something restricted.
const Withheld = "[withheld]"

// Workspace is a tenant's objects, as seen from an investigation or from none.
type Workspace interface {
	// FiledNames returns the names that the objects above a ceiling have or hold, if they are or were filed in the investigation.
	FiledNames(ctx context.Context, ceiling stix.TLP) ([]string, error)
	// Restricted reports for each value whether it is restricted at a ceiling. A name is taken to be held above it.
	Restricted(ctx context.Context, ceiling stix.TLP, values []value.Value) ([]bool, error)
	// Above returns those of the ids whose objects are marked above a ceiling.
	Above(ctx context.Context, ceiling stix.TLP, ids []string) ([]string, error)
}

// Check is for one output. Read every part of it, then call [Check.Settle], and then redact the parts that need it.
type Check struct {
	workspace Workspace
	ceiling   stix.TLP
	names     names

	// mentioned are the distinct values that were read, and restricted says of each whether it is, once that is settled.
	mentioned  []value.Value
	numbers    map[value.Value]int32
	restricted []bool
}

// Reading is what one part of the output mentions.
type Reading []int32

// New starts a check at a ceiling.
func New(ctx context.Context, workspace Workspace, ceiling stix.TLP) (*Check, error) {
	c := &Check{workspace: workspace, ceiling: ceiling, numbers: map[value.Value]int32{}}
	if c.PassesAll() {
		return c, nil
	}
	filed, err := workspace.FiledNames(ctx, ceiling)
	c.names = newNames(filed)
	return c, err
}

// PassesAll reports whether nothing can be above the ceiling, so that nothing needs to be read.
func (c *Check) PassesAll() bool { return c.ceiling >= stix.Red }

// Read takes in some texts.
func (c *Check) Read(texts ...string) (r Reading) {
	for _, text := range texts {
		c.mentions(text, true, func(found value.Found) { r = append(r, c.number(found.Value)) })
	}
	return r
}

func (c *Check) mentions(text string, withNames bool, visit func(value.Found)) {
	if c.PassesAll() {
		return
	}
	value.Mentions(text, visit)
	if withNames {
		c.names.find(text, visit)
	}
}

func (c *Check) number(v value.Value) int32 {
	n, known := c.numbers[v]
	if !known {
		v.Text = strings.Clone(v.Text) // or it would keep all the text around it in memory
		n = int32(len(c.mentioned))
		c.numbers[v], c.mentioned = n, append(c.mentioned, v)
	}
	return n
}

// Settle asks the workspace about all that has been read since it last did.
func (c *Check) Settle(ctx context.Context) error {
	unsettled := c.mentioned[len(c.restricted):]
	if len(unsettled) == 0 {
		return nil
	}
	restricted, err := c.workspace.Restricted(ctx, c.ceiling, unsettled)
	c.restricted = append(c.restricted, restricted...)
	return err
}

// Shows reports whether a part that was read mentions anything restricted.
func (c *Check) Shows(r Reading) bool {
	return slices.ContainsFunc(r, func(n int32) bool { return c.restricted[n] })
}

// Shown returns the restricted values among all that was read, in the order of their first mention.
func (c *Check) Shown() (texts []string) {
	for n, restricted := range c.restricted {
		if restricted {
			texts = append(texts, c.mentioned[n].Text)
		}
	}
	return texts
}

// isRestricted fails closed: what was not read and settled counts as restricted.
func (c *Check) isRestricted(v value.Value) bool {
	n, known := c.numbers[v]
	return !known || int(n) >= len(c.restricted) || c.restricted[n]
}

// Redact returns a text that was read, with [Withheld] in the place of each restricted value.
func (c *Check) Redact(text string) string { return c.redact(text, true) }

func (c *Check) redact(text string, withNames bool) string {
	var all []value.Found
	c.mentions(text, withNames, func(found value.Found) {
		if c.isRestricted(found.Value) {
			all = append(all, found)
		}
	})
	if all == nil {
		return text
	}
	slices.SortFunc(all, func(a, b value.Found) int { return cmp.Compare(a.Start, b.Start) })
	var out strings.Builder
	done := 0
	for i, found := range all {
		if i == 0 || found.Start > done {
			out.WriteString(text[done:found.Start] + Withheld)
		}
		done = max(done, found.End)
	}
	return out.String() + text[done:]
}

// RedactAll is the whole check for an output that is only texts. It changes them in place.
func (c *Check) RedactAll(ctx context.Context, texts ...*string) error {
	readings := make([]Reading, len(texts))
	for i, text := range texts {
		readings[i] = c.Read(*text)
	}
	if err := c.Settle(ctx); err != nil {
		return err
	}
	for i, text := range texts {
		if c.Shows(readings[i]) {
			*text = c.Redact(*text)
		}
	}
	return nil
}
