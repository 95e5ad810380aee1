package misp

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
)

// attribute returns what one gives: an object for each half, then its own galaxies and its ties to them.
// Parent is the MISP object that holds it, if any.
func (e event) attribute(a, parent record) (items []Item) {
	deleted := a.is("deleted") || parent.is("deleted")
	switch {
	case deleted && e.isEvent():
		return nil // so the event's edition lacks it
	case deleted:
		return []Item{reject(a, "deleted", "is deleted; send its whole event to withdraw it")}
	case a.tooLarge:
		return []Item{reject(a, stix.TooLarge, "is larger than the limit for an object")}
	case a.text["type"] == "" || a.text["value"] == "":
		return []Item{reject(a, notAValue, "lacks a type or a value")}
	}
	level := max(e.level, levelOf(parent.tags), levelOf(a.tags))
	if stub := cmp.Or(a.event, parent.event); stub != nil {
		level = max(level, levelOf(stub.tags))
	}
	modified := cmp.Or(a.time("timestamp"), e.modified)
	named := e.galaxies(a, level)
	halves, detail := split(strings.ToLower(a.text["type"]), a.text["value"])
	for i, h := range halves {
		f, ok := read(h.kind, h.text)
		if !ok {
			items = append(items, reject(a, notAValue, "has a value that is not of its type"))
			continue
		}
		object := e.objectOf(f, a, i, modified).With("labels", a.tags).With("x_misp_category", a.text["category"]).
			With("description", strings.TrimSpace(a.text["comment"]+"\n"+detail)).Marked(level)
		items = append(items, Item{Object: object})
		for _, target := range named {
			relation := "related-to"
			if object["type"] == "indicator" {
				relation = "indicates"
			}
			id := author.ID("relationship", object.ID(), target.ID())
			tie := author.Relationship(id, e.created(modified), object.ID(), relation, target.ID()).With("modified", author.Timestamp(modified))
			items = append(items, Item{Object: target}, Item{Object: tie.Marked(level)})
		}
	}
	return items
}

// objectOf gives the first half the attribute's UUID, and derives the id of a second from it.
func (e event) objectOf(f fact, a record, half int, modified time.Time) author.Object {
	idOf := func(kind string) string {
		id := e.id(kind, a, a.text["type"], a.text["value"])
		if half > 0 {
			return author.ID(kind, id)
		}
		return id
	}
	switch {
	case f.cve != "":
		return author.Vulnerability(f.cve, e.created(modified)).With("id", idOf("vulnerability")).With("modified", author.Timestamp(modified))
	case a.is("to_ids"):
		return e.start(idOf("indicator"), modified).With("name", f.name).With("indicator_types", []string{"malicious-activity"}).
			With("pattern", f.pattern).With("pattern_type", cmp.Or(f.language, "stix")).
			With("valid_from", author.Timestamp(cmp.Or(a.time("first_seen"), e.created(modified))))
	}
	kind, _, _ := strings.Cut(f.observable.ID(), "--")
	return f.observable.With("id", idOf(kind))
}

const notAValue = "not_a_value"

func reject(a record, code, cause string) Item {
	return Item{Rejection: &stix.Rejection{Code: code, Message: fmt.Sprintf("the attribute at %v %s", a.at, cause)}}
}

// half is a value with its MISP type.
type half struct{ kind, text string }

// split parts a composite. A port or a registry value says nothing by itself, so it is a detail of the other half.
func split(kind, text string) (halves []half, detail string) {
	if kind == "malware-sample" {
		kind = "filename|md5"
	}
	leftKind, rightKind, composite := strings.Cut(kind, "|")
	bar := strings.LastIndexByte(text, '|') // a file's name may hold one
	if leftKind == "regkey" {
		bar = strings.IndexByte(text, '|')
	}
	if !composite || bar < 0 {
		return []half{{leftKind, text}}, ""
	}
	left, right := half{leftKind, strings.TrimSpace(text[:bar])}, half{rightKind, strings.TrimSpace(text[bar+1:])}
	switch {
	case rightKind == "port", rightKind == "value":
		return []half{left}, rightKind + ": " + right.text
	case leftKind == "filename":
		return []half{right, left}, ""
	}
	return []half{left, right}, ""
}
