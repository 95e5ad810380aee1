package sigma

import (
	"strings"

	"github.com/custody/custody/internal/detection/logs"
	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/intel/stix"
)

const (
	// anyField names the column of every value, which keywords search.
	anyField = ""
	// maxFieldName bounds a dotted name, so that a small record cannot yield gigabytes of names.
	maxFieldName = 250

	logEvent = "x-log-event"
)

// platform is a family of operating systems.
type platform int

const (
	anyPlatform platform = iota
	windows
	unix
)

func platformOfProduct(product string) platform {
	switch product {
	case "windows":
		return windows
	case "linux", "macos":
		return unix
	}
	return anyPlatform
}

// platformOfPath is certain or says nothing. A Unix path needs two slashes, as /c is a Windows flag.
func platformOfPath(path string) platform {
	switch {
	case strings.HasPrefix(path, `\\`), len(path) > 2 && path[1] == ':' && (path[2] == '\\' || path[2] == '/'):
		return windows
	case strings.HasPrefix(path, "/") && strings.Count(path, "/") > 1 && !strings.Contains(path, `\`):
		return unix
	}
	return anyPlatform
}

// typeOfCategory returns the STIX type that a logsource category looks at, or "".
func typeOfCategory(category string) string {
	switch {
	case category == "process_creation":
		return "process"
	case category == "network_connection":
		return "network-traffic"
	case strings.HasPrefix(category, "file_"):
		return "file"
	case strings.HasPrefix(category, "registry_"):
		return "windows-registry-key"
	}
	return ""
}

// source is what decides whether a rule looks at an event.
type source struct {
	kind     string
	platform platform
	// stated is the logsource of an x-log-event, or zero.
	stated logs.Source
}

func (s source) fits(rule logs.Source) bool {
	if s.kind == logEvent {
		return s.stated == logs.Source{} || s.stated.Fits(rule)
	}
	runsOn := platformOfProduct(rule.Product)
	otherPlatform := s.platform != anyPlatform && runsOn != anyPlatform && s.platform != runsOn
	return s.kind == typeOfCategory(rule.Category) && !otherPlatform
}

// Events is a set of objects as Sigma sees it. An object gives no event, one, or several.
type Events struct {
	// ids has the id of each event's object.
	ids     []string
	sources map[source]bitset
	columns map[string]*column
	// partial are the events that are a Security 4688.
	partial []int
	// reader serves only while the events are made.
	reader logs.Reader
}

// EventsOf maps a set once, for any number of rules.
func EventsOf(set *facts.Set) *Events {
	events := &Events{sources: map[source]bitset{}, columns: map[string]*column{}}
	whole := mapper{events: events, find: func(id string) properties {
		if o := set.ByID(id); o != nil {
			return o
		}
		return stix.Value{}
	}}
	for _, o := range set.Objects() {
		whole.recordOwner(o)
	}
	for _, o := range set.Objects() {
		if o.Type() != "observed-data" {
			whole.add(o.ID(), o.ID(), o)
			continue
		}
		// In STIX 2.0 the observables are inside, and refer to each other by their keys.
		inside := map[string]stix.Value{}
		inner := mapper{events: events, find: func(key string) properties { return inside[key] }}
		for key, observable := range o.Get("objects").Members() {
			inside[key] = observable
			inner.recordOwner(observable)
		}
		for key, observable := range o.Get("objects").Members() {
			inner.add(o.ID(), key, observable)
		}
	}
	return events
}

// column returns a field's values, of which there may be none.
func (e *Events) column(field string) *column {
	if c := e.columns[field]; c != nil {
		return c
	}
	return &column{}
}

// inLogsource returns the events that a rule's logsource admits.
func (e *Events) inLogsource(r *Rule) bitset {
	seen := newBitset(len(e.ids))
	for from, events := range e.sources {
		if from.fits(r.logsource) {
			for i, word := range events {
				seen[i] |= word
			}
		}
	}
	return seen
}

// begin starts the event to which the values that follow belong.
func (e *Events) begin(id string, from source) {
	events := e.sources[from]
	for len(events) <= len(e.ids)/64 {
		events = append(events, 0)
	}
	events.set(len(e.ids))
	e.ids, e.sources[from] = append(e.ids, id), events
}

func (e *Events) ensureColumn(field string) *column {
	if e.columns[field] == nil {
		e.columns[field] = &column{}
	}
	return e.columns[field]
}

func (e *Events) put(field, text string) {
	value := cell{len(e.ids) - 1, text, fold(text)}
	all := e.ensureColumn(anyField)
	all.cells = append(all.cells, value)
	if field != anyField {
		own := e.ensureColumn(field)
		own.cells = append(own.cells, value)
	}
}

// putNonEmpty leaves the field absent if the text is empty.
func (e *Events) putNonEmpty(field, text string) {
	if text != "" {
		e.put(field, text)
	}
}

// putMembers puts each member of an object under its name. Keywords alone find what has too long a name.
func (e *Events) putMembers(prefix string, object stix.Value) {
	for name, value := range object.Members() {
		e.putJSON(prefix+name[:min(len(name), max(maxFieldName+1-len(prefix), 0))], value)
	}
}

func (e *Events) putJSON(field string, value stix.Value) {
	if !value.Exists() {
		return
	}
	switch raw := value.Raw(); {
	case raw[0] == '{':
		c := e.ensureColumn(field)
		c.objects = append(c.objects, len(e.ids)-1)
		e.putMembers(field+".", value)
	case raw[0] == 'n', string(raw) == "[]":
		c := e.ensureColumn(field)
		c.nulls = append(c.nulls, len(e.ids)-1)
	case raw[0] == '[':
		for item := range value.Items() {
			e.putJSON(field, item)
		}
	case raw[0] == '"':
		text, _ := value.Text()
		e.put(field, text)
	default:
		e.put(field, decimal(string(raw)))
	}
}
