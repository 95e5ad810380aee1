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
	// Standings says how each value stands at a ceiling. A name is taken to be held above it.
	Standings(ctx context.Context, ceiling stix.TLP, values []value.Value) ([]Standing, error)
	// Above returns those of the ids whose objects are marked above a ceiling.
	Above(ctx context.Context, ceiling stix.TLP, ids []string) ([]string, error)
}

// Standing is how a value stands at a ceiling. The zero one is that of a value which nothing restricts or lifts.
type Standing int8

// The other standings.
const (
	Restricted Standing = iota + 1
	// Public is held by an object from outside, at or below the ceiling.
	Public
)

// Check is for one output. Read every part of it, then call [Check.Settle], and then redact the parts that need it.
type Check struct {
	workspace Workspace
	ceiling   stix.TLP
	names     names

	// mentioned are the distinct values that were read, and standings theirs, as far as they are settled.
	mentioned []value.Value
	numbers   map[value.Value]int32
	standings []Standing
	// public are the values that need no asking about.
	public map[value.Value]bool
}

// Reading is what one part of the output mentions.
type Reading []mention

// mention is a value, by its number, between two bytes of a part.
type mention struct{ number, start, end int32 }

// New starts a check at a ceiling.
func New(ctx context.Context, workspace Workspace, ceiling stix.TLP) (*Check, error) {
	c := &Check{workspace: workspace, ceiling: ceiling, numbers: map[value.Value]int32{}, public: map[value.Value]bool{}}
	if c.PassesAll() {
		return c, nil
	}
	filed, err := workspace.FiledNames(ctx, ceiling)
	c.names = newNames(filed)
	return c, err
}

// PassesAll reports whether nothing can be above the ceiling, so that nothing needs to be read.
func (c *Check) PassesAll() bool { return c.ceiling >= stix.Red }

// Read takes in a text.
func (c *Check) Read(text string) Reading { return c.read(nil, text, 0, true) }

// read adds the mentions of a text that begins at an offset in its part.
func (c *Check) read(r Reading, text string, offset int, withNames bool) Reading {
	if c.PassesAll() {
		return nil
	}
	add := func(found value.Found) {
		r = append(r, mention{c.number(found.Value), int32(offset + found.Start), int32(offset + found.End)})
	}
	value.Mentions(text, add)
	if withNames {
		c.names.find(text, add)
	}
	return r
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

// Vouch spares the workspace the question about the values of an object from outside that is at or below the ceiling.
func (c *Check) Vouch(body []byte) {
	if c.PassesAll() {
		return
	}
	if object, err := stix.Parse(body); err == nil {
		for _, held := range object.Values() {
			c.public[held] = true
		}
	}
}

// Settle asks the workspace about all that has been read since it last did.
func (c *Check) Settle(ctx context.Context) (err error) {
	unsettled := c.mentioned[len(c.standings):]
	var answers []Standing
	if asked := slices.DeleteFunc(slices.Clone(unsettled), func(v value.Value) bool { return c.public[v] }); len(asked) > 0 {
		if answers, err = c.workspace.Standings(ctx, c.ceiling, asked); err != nil {
			return err
		}
	}
	for _, v := range unsettled {
		if c.public[v] {
			c.standings = append(c.standings, Public)
		} else {
			c.standings, answers = append(c.standings, answers[0]), answers[1:]
		}
	}
	return nil
}

// restricted returns the mentions that must go. It fails closed: what has not been settled counts as restricted.
//
// A public URL, mail address or range is not cut short to make a restricted one, as john.smith@ could be to smith@.
// A subdomain does give its domain away.
func (c *Check) restricted(r Reading) (shown Reading) {
	standing := func(m mention) Standing {
		if int(m.number) >= len(c.standings) {
			return Restricted
		}
		return c.standings[m.number]
	}
	// A mail address is cut at its start, and the others at their end.
	type anchor struct {
		kind value.Kind
		at   int32
	}
	anchorOf := func(m mention) anchor {
		if kind := c.mentioned[m.number].Kind; kind != value.Email {
			return anchor{kind, m.start}
		}
		return anchor{value.Email, m.end}
	}
	for _, m := range r {
		if standing(m) == Restricted {
			shown = append(shown, m)
		}
	}
	if shown == nil {
		return nil
	}
	longestPublic := map[anchor]int32{}
	for _, m := range r {
		if at := anchorOf(m); standing(m) == Public && at.kind != value.Domain {
			longestPublic[at] = max(longestPublic[at], m.end-m.start)
		}
	}
	return slices.DeleteFunc(shown, func(m mention) bool { return longestPublic[anchorOf(m)] > m.end-m.start })
}

// Shows reports whether a part that was read mentions anything restricted.
func (c *Check) Shows(r Reading) bool { return len(c.restricted(r)) > 0 }

// Shown returns the distinct restricted values that some parts mention, in order.
func (c *Check) Shown(parts []Reading) (texts []string) {
	seen := map[int32]bool{}
	for _, r := range parts {
		for _, m := range c.restricted(r) {
			if !seen[m.number] {
				seen[m.number], texts = true, append(texts, c.mentioned[m.number].Text)
			}
		}
	}
	return texts
}

// redact returns a text that was read, with [Withheld] in the place of each restricted value.
func (c *Check) redact(text string, withNames bool) string {
	all := c.restricted(c.read(nil, text, 0, withNames))
	slices.SortFunc(all, func(a, b mention) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	var done int32
	for i, m := range all {
		if i == 0 || m.start > done {
			out.WriteString(text[done:m.start] + Withheld)
		}
		done = max(done, m.end)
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
			*text = c.redact(*text, true)
		}
	}
	return nil
}
