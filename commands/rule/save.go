package rule

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/detection/rules/sigma"
	"github.com/custody/custody/internal/detection/severity"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/platform/truncate"
)

// Lengths are in characters.
const (
	maxName        = 500
	maxDescription = 20_000
	maxTags        = 200
	maxTag         = 200
)

// Edit holds the fields that a caller gave.
type Edit struct {
	Name, Description, Body, Engine, Severity *string
	Tags                                      *[]string
}

// Create saves a draft that the caller owns. Any body can be saved: one that does not compile has diagnostics.
func (c *Commands) Create(ctx context.Context, by auth.Principal, edit Edit) (id string, err error) {
	if err := by.Need(auth.RuleCreate); err != nil {
		return "", err
	}
	id = commands.NewID(ctx)
	return id, c.create(ctx, by, id, edit)
}

// create does nothing if the id has ever been used.
func (c *Commands) create(ctx context.Context, by auth.Principal, id string, edit Edit) error {
	return c.change(ctx, by, id, func(r Rule) ([]events.Event, error) {
		switch {
		case r.ID != "":
			return nil, nil
		case edit.Body == nil:
			return nil, fault.Invalid("body is required")
		}
		first, err := c.next(ctx, events.RuleVersion{Severity: severity.Default}, edit)
		return []events.Event{events.RuleCreated{RuleID: id, RuleVersion: first}}, err
	})
}

// Update saves a new version, unless nothing differs.
func (c *Commands) Update(ctx context.Context, by auth.Principal, id string, edit Edit) error {
	return c.change(ctx, by, id, func(r Rule) ([]events.Event, error) {
		if err := r.check(ctx, r.mayUpdate(by)); err != nil {
			return nil, err
		}
		next, err := c.next(ctx, r.RuleVersion, edit)
		if changes := differences(r.RuleVersion, next); err == nil && len(changes) > 0 {
			return []events.Event{events.RuleUpdated{RuleID: id, RuleVersion: next, Changes: changes}}, nil
		}
		return nil, err
	})
}

// next returns the version after an edit, compiled.
func (c *Commands) next(ctx context.Context, was events.RuleVersion, edit Edit) (events.RuleVersion, error) {
	v, err := edit.applyTo(was)
	if err != nil {
		return v, err
	}
	if err := c.checkSize(v.Body); err != nil {
		return v, err
	}
	checked, err := c.checker.Check(ctx, v.Engine, v.Body)
	if err != nil {
		return v, err
	}
	news, err := c.newInHeader(ctx, was, v.Body, checked.Header)
	if edit.Severity != nil {
		news.Level = ""
	}
	if edit.Description != nil {
		news.Description = ""
	}
	news.Title = ""
	return compiled(described(v, news), checked), err
}

// newInHeader leaves out what the body before said as well, so that what a person has set in its place stays.
func (c *Commands) newInHeader(ctx context.Context, was events.RuleVersion, body string, h sigma.Header) (sigma.Header, error) {
	switch {
	case was.Version == 0 || was.Engine != rules.YAML || h == sigma.Header{}:
		return h, nil
	case was.Body == body:
		return sigma.Header{}, nil
	}
	before, err := c.checker.Check(ctx, was.Engine, was.Body)
	if h.Title == before.Header.Title {
		h.Title = ""
	}
	if h.Description == before.Header.Description {
		h.Description = ""
	}
	if h.Level == before.Header.Level {
		h.Level = ""
	}
	return h, err
}

// described gives a version what a Sigma header says of it.
func described(v events.RuleVersion, h sigma.Header) events.RuleVersion {
	v.Name = cmp.Or(truncate.Runes(h.Title, maxName), v.Name)
	v.Description = cmp.Or(truncate.Runes(h.Description, maxDescription), v.Description)
	if slices.Contains(severity.Levels(), h.Level) {
		v.Severity = h.Level
	}
	return v
}

// compiled numbers a version, and adds what compiling it showed.
func compiled(v events.RuleVersion, checked rules.Checked) events.RuleVersion {
	v.Version++
	v.Author, v.Techniques, v.Diagnostics = checked.Author, rules.Techniques(slices.Concat(v.Tags, checked.Tags)), nil
	for _, d := range checked.Diagnostics {
		v.Diagnostics = append(v.Diagnostics, events.Diagnostic(d))
	}
	return v
}

func (e Edit) applyTo(v events.RuleVersion) (_ events.RuleVersion, err error) {
	for field, value := range map[*string]*string{&v.Name: e.Name, &v.Description: e.Description, &v.Body: e.Body, &v.Engine: e.Engine, &v.Severity: e.Severity} {
		if value != nil {
			*field = *value
		}
	}
	if e.Tags != nil {
		v.Tags = nil
		for _, tag := range *e.Tags {
			tag = strings.TrimSpace(tag)
			if utf8.RuneCountInString(tag) > maxTag || len(*e.Tags) > maxTags {
				return v, fault.Invalid("tags must be at most %d, of at most %d characters each", maxTags, maxTag)
			} else if tag != "" && !slices.Contains(v.Tags, tag) {
				v.Tags = append(v.Tags, tag)
			}
		}
	}
	v.Name = strings.TrimSpace(v.Name)
	if v.Name == "" || utf8.RuneCountInString(v.Name) > maxName {
		return v, fault.Invalid("name must be from 1 to %d characters long", maxName)
	}
	if utf8.RuneCountInString(v.Description) > maxDescription {
		return v, fault.Invalid("description must be at most %d characters long", maxDescription)
	}
	if v.Engine, err = readEngine(v.Engine); err != nil {
		return v, err
	}
	v.Severity, err = input.Enum("severity", v.Severity, severity.Levels()...)
	return v, err
}

func differences(a, b events.RuleVersion) (fields []string) {
	for field, same := range map[string]bool{
		"name": a.Name == b.Name, "description": a.Description == b.Description, "body": a.Body == b.Body,
		"engine": a.Engine == b.Engine, "severity": a.Severity == b.Severity, "tags": slices.Equal(a.Tags, b.Tags),
	} {
		if !same {
			fields = append(fields, field)
		}
	}
	slices.Sort(fields)
	return fields
}
