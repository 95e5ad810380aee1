package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/pack"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/truncate"
)

// A sentence quotes so many characters of a text, and lists so many things.
const (
	maxQuoted = 300
	maxListed = 10
)

// story tells an extract's events in plain words. All that it states is from proved events: the scope,
// which nobody signed, only chooses what to list from an event that concerns many things.
type story struct {
	scope pack.Scope
	// names holds, by id, what earlier events called each thing, and senders where each ingest or batch came from.
	names, senders map[string]string
	told           map[int64]bool
	// tenants are those whose events were told.
	tenants map[string]bool
	// lines are safe for a terminal.
	lines []string
}

func newStory() *story {
	return &story{names: map[string]string{}, senders: map[string]string{}, told: map[int64]bool{}, tenants: map[string]bool{}}
}

// add tells the next event.
func (s *story) add(scope pack.Scope, proved pack.Proved) {
	s.scope = scope
	sentence := "This release cannot read this event: see events.jsonl."
	e, err := events.Decode(proved.Event)
	if err == nil {
		sentence = s.sentence(e)
		sentence = strings.ToUpper(sentence[:1]) + sentence[1:]
	}
	s.told[proved.Sequence], s.tenants[e.Tenant] = true, true
	when := e.Time.UTC().Format(time.RFC3339)
	s.lines = append(s.lines, escape(fmt.Sprintf("%7d  %s  %-22s %s", proved.Sequence, when, actionOf(e.Type), sentence)))
}

// actionOf is a type without its version, as the list of who did what calls it.
func actionOf(eventType string) string {
	if version := strings.LastIndex(eventType, ".v"); version > 0 {
		return eventType[:version]
	}
	return eventType
}

// toldMembers are what a person would want to hear of an event that has no sentence of its own.
var toldMembers = []string{
	"title", "name", "status", "resolution", "level", "severity", "visibility", "link_type", "technique_id", "version",
	"tlp", "tags", "values", "done", "enabled", "reason", "error",
}

// byType words any event by its type and its members, so a new type needs no case.
func (s *story) byType(e events.Recorded) string {
	var members map[string]jsontext.Value
	_ = json.Unmarshal(e.Data, &members) // data that is no object has nothing to tell
	noun, verb, _ := strings.Cut(strings.ReplaceAll(actionOf(e.Type), "_", " "), ".")
	id := memberText(members[noun+"_id"])
	if noun == "sample" {
		id = memberText(members["analysis_id"])
	}
	what, name := s.call(noun, id), cmp.Or(memberText(members["title"]), memberText(members["name"]))
	if s.names[id] == "" && name != "" {
		what = noun + " " + quoted(name)
		delete(members, "title")
		delete(members, "name")
	}
	s.name(id, name)
	var details []string
	for _, member := range toldMembers {
		value, label := members[member], strings.ReplaceAll(strings.TrimSuffix(member, "_id"), "_", " ")
		if text := memberText(value); text != "" {
			details = append(details, label+" "+quoted(text))
		} else if value != nil && value.Kind() != '"' {
			details = append(details, label+" "+truncate.RunesThenEllipsis(string(value), maxQuoted))
		}
	}
	// What follows from a request is recorded in its caller's name, who did not do it.
	by := "by"
	if e.Actor.Kind != auth.KindSystem && (e.CausationID != "" || e.OfJob()) {
		by = "on behalf of"
	}
	sentence := fmt.Sprintf("%s: %s %s %s", what, verb, by, who(e.Actor))
	if len(details) > 0 {
		sentence += ", with " + strings.Join(details, ", ")
	}
	return sentence + "."
}

// memberText is the text of a string, and empty for any other value.
func memberText(value jsontext.Value) (text string) {
	_ = json.Unmarshal(value, &text)
	return text
}

func (s *story) name(id, name string) {
	if id != "" && name != "" {
		s.names[id] = quoted(name)
	}
}

// call is a thing by its name, if the extract has told it, and else by its id.
func (s *story) call(noun, id string) string {
	return strings.TrimSpace(noun + " " + cmp.Or(s.names[id], word(id)))
}

func who(actor events.Actor) string {
	switch actor.Kind {
	case auth.KindSystem:
		return "Custody"
	case auth.KindKey:
		return "key " + quoted(cmp.Or(actor.Name, actor.ID))
	}
	return "user " + word(cmp.Or(actor.Name, actor.ID))
}

// quoted marks off users' text, so that it cannot pass for the story's own words.
func quoted(text string) string { return strconv.Quote(truncate.RunesThenEllipsis(text, maxQuoted)) }

// word leaves an id or a user name bare, unless it could be read as more than one word.
func word(text string) string {
	if inQuotes := quoted(text); inQuotes != `"`+text+`"` || strings.Contains(text, " ") {
		return inQuotes
	}
	return text
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// listed words the items that concern the extract, or any if none does, and counts the rest.
func listed[T any](items []T, concerns func(T) bool, words func(T) string) string {
	var chosen []T
	for _, item := range items {
		if concerns(item) {
			chosen = append(chosen, item)
		}
	}
	if chosen == nil {
		chosen = items
	}
	var parts []string
	for _, item := range chosen[:min(len(chosen), maxListed)] {
		parts = append(parts, words(item))
	}
	if rest := len(items) - len(parts); rest > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(parts, "; ")
}

// because ends a sentence with its author's own words, if there are any.
func because(text string) string {
	if text == "" {
		return "."
	}
	return ": " + quoted(text)
}
