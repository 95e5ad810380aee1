package misp

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/platform/jsonscan"
)

// An event is held in memory, at about 700 bytes for each attribute beside its texts. These bound it.
const (
	mostHeldRecords = 200_000
	mostHeldBytes   = 64 * input.MiB
	// stringBytes is what a string takes in a list, beside its text.
	stringBytes = 16
)

// record is an event, an object or an attribute. Keys come in any order, so which it is shows only at its end.
type record struct {
	at jsonscan.Position
	// text holds the members of keptMembers, with numbers and truth values as they are spelt.
	text map[string]string
	// tooLarge is set if one of them passed the limit for an object.
	tooLarge bool

	tags       []string
	clusters   []cluster
	attributes []record
	objects    []record
	// event is the event that a wrapper holds, or the stub of the one that an attribute is from.
	event *record
}

func isKept(member string) bool {
	switch member {
	case "uuid", "timestamp", "deleted", "comment", "info", "date", "type", "value", "category", "to_ids", "first_seen", "attribute_count":
		return true
	}
	return false
}

func (r record) isAttribute() bool {
	_, typed := r.text["type"]
	_, valued := r.text["value"]
	return typed && valued
}

// isEvent is false for a bare list of attributes, which is only some of an event's.
func (r record) isEvent() bool {
	_, titled := r.text["info"]
	return titled
}

// isSummary holds for an event as MISP's index, or a search for metadata, gives it: it has attributes, and shows none.
func (r record) isSummary() bool {
	count, _ := strconv.Atoi(r.text["attribute_count"])
	return count > 0 && r.attributes == nil && r.objects == nil
}

// is reads a truth value, which MISP writes as true, 1 or "1".
func (r record) is(member string) bool {
	yes, _ := strconv.ParseBool(r.text[member])
	return yes
}

// uuid is in its usual spelling, or empty.
func (r record) uuid() string {
	id, err := uuid.Parse(r.text["uuid"])
	if err != nil {
		return ""
	}
	return id.String()
}

// time reads seconds since 1970 or a date. It is zero for anything else.
func (r record) time(member string) time.Time {
	t, err := input.Time(member, r.text[member])
	if seconds, notNumber := strconv.ParseUint(r.text[member], 10, 36); notNumber == nil {
		t, err = time.Unix(int64(seconds), 0), nil
	}
	if err != nil || t.Unix() <= 0 || t.Year() > 9999 {
		return time.Time{}
	}
	return t.UTC()
}

// reader finds the events of an export. Attributes outside any are found as a record that is no event.
type reader struct {
	*jsonscan.Scanner
	limits stix.Limits
	found  func(record) error
	// attributes counts those of the whole text, so that the limit holds before an event has ended.
	attributes int
	// held counts what has been kept of the event that is being read.
	held struct {
		records int
		bytes   input.Size
	}
}

// hold counts what is kept, and refuses an event that has grown too large.
func (r *reader) hold(records, bytes int) error {
	r.held.records, r.held.bytes = r.held.records+records, r.held.bytes+input.Size(bytes)
	if r.held.records <= mostHeldRecords && r.held.bytes <= mostHeldBytes {
		return nil
	}
	return fault.TooLarge("at %v, one event or list of attributes passes the limit of %d attributes and objects, or %v of text; "+
		"send it in parts", r.Position(), mostHeldRecords, mostHeldBytes)
}

// export reads an event or an attribute, or any lists and wrappers around them.
func (r *reader) export() error {
	first, err := r.Peek()
	switch {
	case err != nil:
		return err
	case first == '[':
		return r.Array(r.export)
	case first != '{':
		return r.refuse()
	}
	wraps := false
	rec, err := r.record(func() error {
		wraps = true
		return r.export()
	})
	r.held.records, r.held.bytes = 0, 0
	switch {
	case err != nil:
		return err
	case rec.isAttribute():
		return r.found(record{attributes: []record{rec}})
	case rec.event != nil && rec.event.isEvent() && rec.attributes == nil:
		return r.found(*rec.event)
	case rec.isEvent() || rec.attributes != nil || rec.objects != nil:
		return r.found(rec)
	case wraps:
		return nil
	}
	return notMISP(rec.at)
}

// refuse prefers the scanner's own complaint, if the value is not even JSON.
func (r *reader) refuse() error {
	at := r.Position()
	if err := r.Skip(); err != nil {
		return err
	}
	return notMISP(at)
}

// record reads an object. It calls wrapped for each member that holds more of the export.
func (r *reader) record(wrapped func() error) (record, error) {
	rec := record{at: r.Position(), text: map[string]string{}}
	err := r.Object(func(name string) error {
		first, err := r.Peek()
		switch {
		case err != nil:
			return err
		case name == "response", name == "Event" && first == '[':
			return wrapped()
		case name == "Event" && first == '{':
			event, err := r.record(r.Skip)
			rec.event = &event
			return err
		case name == "Attribute":
			rec.attributes, err = r.records(rec.attributes)
		case name == "Object":
			rec.objects, err = r.records(rec.objects)
		case name == "Tag", name == "Galaxy", name == "Orgc", isKept(name):
			err = r.keep(&rec, name)
		default:
			err = r.Skip()
		}
		return err
	})
	return rec, err
}

// records reads a list of attributes or objects, or a single one. What it returns is not nil.
func (r *reader) records(list []record) ([]record, error) {
	list = append(make([]record, 0, len(list)), list...)
	var one func() error
	one = func() error {
		switch first, err := r.Peek(); {
		case err != nil:
			return err
		case first == '[':
			return r.Array(one)
		case first == 'n':
			return r.Skip()
		case first != '{':
			return r.refuse()
		}
		if r.attributes++; r.attributes > r.limits.Objects {
			return r.limits.TooManyObjects()
		}
		if err := r.hold(1, 0); err != nil {
			return err
		}
		rec, err := r.record(r.Skip)
		list = append(list, rec)
		return err
	}
	err := one()
	return list, err
}

func (r *reader) keep(rec *record, name string) error {
	at := r.Position()
	v, _, err := r.Capture(int(r.limits.ObjectBytes))
	if err != nil {
		return err
	}
	v, _ = v.ValidUTF8()
	tags, clusters := len(rec.tags), len(rec.clusters)
	switch {
	case name == "Tag" && !v.Exists():
		// They may hold a TLP, so they cannot be passed over.
		return fault.TooLarge("the tags at %v are larger than the limit of %v", at, r.limits.ObjectBytes)
	case name == "Tag":
		rec.tags = append(rec.tags, tagNames(v)...)
	case name == "Galaxy":
		rec.clusters = append(rec.clusters, describedClusters(v)...) // their tags name them too, so too large a list loses only details
	case name == "Orgc":
		rec.text[name] = scalar(v.Get("name"))
	default:
		rec.text[name], rec.tooLarge = scalar(v), rec.tooLarge || !v.Exists()
	}
	size := len(rec.text[name])
	for _, tag := range rec.tags[tags:] {
		size += stringBytes + len(tag)
	}
	for _, c := range rec.clusters[clusters:] {
		size += stringBytes*(4+len(c.synonyms)) + len(c.name) + len(c.description) + len(strings.Join(c.synonyms, ""))
	}
	return r.hold(0, size)
}

func tagNames(tags jsonscan.Value) (names []string) {
	for _, tag := range slices.AppendSeq([]jsonscan.Value{tags}, tags.Items()) {
		if name := scalar(tag.Get("name")) + scalar(tag); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// scalar returns a string's content, or a number or a truth value as it is spelt.
func scalar(v jsonscan.Value) string {
	if text, ok := v.Text(); ok {
		return strings.TrimSpace(text)
	}
	if !v.Exists() || strings.ContainsRune("{[n", rune(v.Raw()[0])) {
		return ""
	}
	return string(v.Raw())
}
