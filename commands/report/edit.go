package report

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

// Lengths are in characters.
const (
	maxTitle = 500
	maxText  = 200_000
)

// Edit holds what to set. What it leaves out stays as it is.
type Edit struct {
	Title *string
	// Texts are by the name of their section.
	Texts map[string]string
}

// Edit rewrites a draft's title or some of its texts.
func (c *Commands) Edit(ctx context.Context, by auth.Principal, id string, edit Edit) error {
	d, err := c.load(ctx, by, id)
	if err != nil {
		return err
	}
	_, err = c.changes.Decide(ctx, by, events.ReportStream(id), func(changes Changes) ([]events.Event, error) {
		batch, err := changes.Edit(by, d, edit)
		return batch, cmp.Or(err, changes.check(ctx))
	})
	return err
}

// Edit records what differs, so a client may send back the whole report.
func (c Changes) Edit(by auth.Principal, d Draft, edit Edit) ([]events.Event, error) {
	if err := d.mayEdit(by); err != nil {
		return nil, err
	}
	if c.published {
		return nil, fault.Conflict("the report is published and can no longer be edited; draft a new one")
	}
	present := c.applyTo(d)
	edited := events.ReportEdited{ReportID: d.ID, InvestigationID: d.InvestigationID, Texts: map[string]string{}}
	if edit.Title != nil && strings.TrimSpace(*edit.Title) != present.Title {
		edited.Title = new(strings.TrimSpace(*edit.Title))
		if *edited.Title == "" {
			return nil, fault.Invalid("title must not be empty")
		}
		if err := check("title", *edited.Title, maxTitle); err != nil {
			return nil, err
		}
	}
	texts := present.Sections.Texts()
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if text, sent := edit.Texts[name]; sent && text != *texts[name] {
			if err := check(name, text, maxText); err != nil {
				return nil, err
			}
			edited.Texts[name] = text
		}
	}
	if edited.Title == nil && len(edited.Texts) == 0 {
		return nil, nil
	}
	return []events.Event{edited}, nil
}

func (d Draft) mayEdit(by auth.Principal) error {
	if by.ID == d.AuthorID {
		return by.Need(auth.ReportCreate)
	}
	return cmp.Or(by.Need(auth.ReportCreate), d.Investigation.MayUpdate(by))
}

func check(field, text string, limit int) error {
	if utf8.RuneCountInString(text) > limit {
		return fault.Invalid("%s must be at most %d characters long", field, limit)
	}
	return input.Text(field, text)
}
