package dossier

import (
	"bytes"
	"maps"
	"slices"
	"strconv"

	"github.com/custody/custody/internal/casework/disclosure"

	"github.com/custody/custody/internal/intel/stix"
)

// requiredProperties returns what STIX requires of a type, or of the value of a nested property,
// where a reference can be what meets the need: one property out of each group.
func requiredProperties(kind string) [][]string {
	switch kind {
	case "relationship":
		return [][]string{{"source_ref"}, {"target_ref"}}
	case "sighting":
		return [][]string{{"sighting_of_ref"}}
	case "report", "grouping", "note", "opinion":
		return [][]string{{"object_refs"}}
	case "observed-data":
		return [][]string{{"object_refs", "objects"}}
	case "language-content":
		return [][]string{{"object_ref"}}
	case "extension-definition":
		return [][]string{{"created_by_ref"}}
	case "malware-analysis":
		return [][]string{{"result", "analysis_sco_refs"}}
	case "network-traffic":
		return [][]string{{"src_ref", "dst_ref"}}
	case "process":
		return [][]string{{
			"extensions", "is_hidden", "pid", "created_time", "cwd", "command_line", "environment_variables",
			"opened_connection_refs", "creator_user_ref", "image_ref", "parent_ref", "child_refs",
		}}
	case "archive-ext":
		return [][]string{{"contains_refs"}}
	case "body_multipart":
		return [][]string{{"body", "body_raw_ref"}}
	case "granular_markings":
		return [][]string{{"marking_ref", "lang"}}
	}
	return nil
}

// satisfyingIDs returns the ids that meet a need, or nil if something other than a reference does.
func satisfyingIDs(object stix.Value, need []string) (ids []string) {
	for _, name := range need {
		value := object.Get(name)
		if value.Exists() && !isReference([]byte(name)) {
			return nil
		}
		ids = append(ids, targets(value)...)
	}
	return ids
}

// withDependants adds the items that cannot stand without what is withheld, and those that cannot
// stand without them. Each need counts its supports down, so a chain of any length costs one pass.
func withDependants(withheld idSet, items []Item) idSet {
	type need struct {
		item string
		left int
	}
	gone, supported := maps.Clone(withheld), map[string][]*need{}
	var fallen []string
	fall := func(n *need) {
		if n.left == 0 && !gone[n.item] {
			gone[n.item], fallen = true, append(fallen, n.item)
		}
	}
	for _, item := range items {
		groups := requiredProperties(item.Type)
		if groups == nil {
			continue
		}
		object := parse(item.Body)
		for _, group := range groups {
			ids := satisfyingIDs(object, group)
			if len(ids) == 0 {
				continue
			}
			ids = withheld.removeFrom(ids)
			n := &need{item: item.ID, left: len(ids)}
			for _, id := range ids {
				id = stix.Printable(id)
				supported[id] = append(supported[id], n)
			}
			fall(n)
		}
	}
	for i := 0; i < len(fallen); i++ {
		for _, n := range supported[fallen[i]] {
			n.left--
			fall(n)
		}
	}
	return gone
}

// prune returns a body without the ids, and otherwise byte for byte the same.
// An object that loses a marking gets the well-known one of its level, so that it is never shown as less restricted.
func (s idSet) prune(body []byte, level stix.TLP) (pruned []byte, changed bool) {
	if !slices.ContainsFunc(Mentions(body), func(m Mention) bool { return s.has(m.ID) }) {
		return body, false
	}
	pruned = s.redact(s.pruneValue("", parse(body)))
	before, errBefore := stix.Parse(body)
	after, errAfter := stix.Parse(pruned)
	if errBefore != nil || errAfter != nil {
		return nil, true
	}
	_, had := before.Marking()
	if shown, has := after.Marking(); shown < level && len(has) < len(had) {
		markings := [][]byte{[]byte(strconv.Quote(level.MarkingID()))}
		for marking := range after.Get("object_marking_refs").Items() {
			markings = append(markings, marking.Raw())
		}
		pruned = after.With("object_marking_refs", enclose('[', markings, ']')).Raw()
	}
	return pruned, true
}

// pruneValue returns the value of a property, or nil if the property must go.
func (s idSet) pruneValue(name string, value stix.Value) []byte {
	raw := value.Raw()
	var parts [][]byte
	switch {
	case len(raw) <= len("[]"):
		return raw
	case raw[0] == '[':
		for item := range value.Items() {
			if kept := s.pruneValue(name, item); kept != nil {
				parts = append(parts, kept)
			}
		}
		return enclose('[', parts, ']')
	case value.IsObject():
		for _, need := range requiredProperties(name) {
			if ids := satisfyingIDs(value, need); len(ids) > 0 && len(s.removeFrom(ids)) == 0 {
				return nil
			}
		}
		for field := range value.Fields() {
			// An extension is keyed by the id of its definition.
			if kept := s.pruneValue(string(field.Name),
				field.Value); kept != nil && (name != "extensions" || !s.has(string(field.Name))) {
				parts = append(parts, slices.Concat(raw[field.Start:field.End-len(field.Value.Raw())], kept))
			}
		}
		return enclose('{', parts, '}')
	}
	if id, ok := value.Text(); ok && isReference([]byte(name)) && s.has(id) {
		return nil
	}
	return raw
}

// enclose returns nil for no parts, as STIX allows no empty list or dictionary.
func enclose(open byte, parts [][]byte, end byte) []byte {
	if len(parts) == 0 {
		return nil
	}
	return slices.Concat([]byte{open}, bytes.Join(parts, []byte(",")), []byte{end})
}

// redact replaces the ids wherever a text, or the JSON of one, spells them out.
func (s idSet) redact(text []byte) []byte {
	var out []byte
	done := 0
	for start, end := range idsIn(text) {
		if s[string(text[start:end])] {
			out, done = append(append(out, text[done:start]...), disclosure.Withheld...), end
		}
	}
	if done == 0 {
		return text
	}
	return append(out, text[done:]...)
}
