package report

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/custody/custody/internal/casework/dossier"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/internal/casework/disclosure"
)

// mostWarnings is how many of each sort are spelt out.
const mostWarnings = 20

// Writing returns the title and the texts, for the disclosure check to redact.
func (r *Report) Writing() []*string {
	s := &r.Sections
	return []*string{&r.Title, &s.ExecutiveSummary, &s.KeyFindings, &s.GapsAndCaveats, &s.Judgements, &s.Recommendations}
}

// Disclosed returns the report without the items that are now above its TLP, and with each restricted value withheld.
func (r Report) Disclosed(ctx context.Context, workspace disclosure.Workspace) (Report, error) {
	check, err := disclosure.New(ctx, workspace, r.TLP)
	if err != nil || check.PassesAll() {
		return r, err
	}
	evidence := &r.Sections.Evidence
	ids, err := workspace.Above(ctx, r.TLP, evidence.ids())
	if err != nil {
		return r, err
	}
	above := map[string]bool{}
	for _, id := range ids {
		above[id] = true
	}
	evidence.Items = filter(evidence.Items, func(item Item) bool { return !above[item.ID] })
	evidence.Withheld += len(above)
	texts := r.Writing()
	for i := range evidence.Items {
		item := &evidence.Items[i]
		item.Values, texts = slices.Clone(item.Values), append(texts, &item.Label)
		for n := range item.Values {
			texts = append(texts, &item.Values[n])
		}
	}
	err = check.RedactAll(ctx, texts...)
	return r, err
}

func (e Evidence) ids() (ids []string) {
	for _, item := range e.Items {
		ids = append(ids, item.ID)
	}
	return ids
}

// ReadFrozen reads the objects that were stored with a draft. It returns the ids that the report refers to, and then visits each body.
func ReadFrozen(stored io.Reader) (refs []string, each func(visit func(body []byte) bool) error, err error) {
	decoder := jsontext.NewDecoder(stored, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	err = json.UnmarshalDecode(decoder, &refs)
	return refs, func(visit func([]byte) bool) error {
		for {
			body, err := decoder.ReadValue()
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil || !visit(body) {
				return err
			}
		}
	}, err
}

// DisclosureWarnings says in sentences what the report and its stored objects show that is now above its TLP.
func (r Report) DisclosureWarnings(ctx context.Context, workspace disclosure.Workspace, stored io.Reader) (warnings []string, err error) {
	check, err := disclosure.New(ctx, workspace, r.TLP)
	if err != nil {
		return nil, err
	}
	var parts []disclosure.Reading
	ids := r.Sections.Evidence.ids()
	for _, text := range r.Writing() {
		parts = append(parts, check.Read(*text))
	}
	_, each, err := ReadFrozen(stored)
	if err == nil {
		err = each(func(body []byte) bool {
			parts = append(parts, check.ReadObject(body))
			for _, named := range dossier.Mentions(body) {
				ids = append(ids, named.ID)
			}
			return true
		})
	}
	if err != nil {
		return nil, fmt.Errorf("read the objects of report %s: %w", r.ID, err)
	}
	if err := check.Settle(ctx); err != nil {
		return nil, err
	}
	above, err := workspace.Above(ctx, r.TLP, distinct(ids))
	warn := func(things []string, sentence string) {
		shown, rest := cut(things, mostWarnings)
		for _, thing := range shown {
			warnings = append(warnings, fmt.Sprintf(sentence, thing, r.marking()))
		}
		if rest > 0 {
			warnings = append(warnings, "And "+number(rest)+" more.")
		}
	}
	warn(above, "%.300s is now marked above %s.")
	warn(check.Shown(parts), "%.300s is restricted at %s.")
	return warnings, err
}
