package disclosure

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/jsonscan"
)

// ReadObject takes in a STIX object: every text in it, the names of its properties included.
func (c *Check) ReadObject(body []byte) (r Reading) {
	if c.PassesAll() {
		return nil
	}
	eachText(body, func(text string, prose bool, _, _ int) {
		c.mentions(text, prose, func(found value.Found) { r = append(r, c.number(found.Value)) })
	})
	return r
}

// RedactObject returns an object that was read with each restricted value withheld from its texts, and otherwise byte for byte
// the same. It returns nil for one that holds such a value, as an observable or in its pattern: nothing true would be left of it.
func (c *Check) RedactObject(body []byte) []byte {
	object, err := stix.Parse(body)
	if err != nil || slices.ContainsFunc(object.Values(), c.reveals) {
		return nil
	}
	var out []byte
	done := 0
	eachText(body, func(text string, prose bool, start, end int) {
		if redacted := c.redact(text, prose); redacted != text {
			out, _ = jsontext.AppendQuote(append(out, body[done:start]...), redacted) // what is not UTF-8 is replaced
			done = end
		}
	})
	out = append(out, body[done:]...)
	// Two names of properties may have become one.
	if redacted, err := stix.Parse(out); err != nil || redacted.ID() != object.ID() {
		return nil
	}
	return out
}

// reveals does not fail closed: the spelling that was read may hide some reading of the canonical form that is not in the output.
func (c *Check) reveals(held value.Value) (restricted bool) {
	value.Mentions(held.Text, func(found value.Found) {
		n, known := c.numbers[found.Value]
		restricted = restricted || (known && c.restricted[n])
	})
	return restricted
}

// eachText visits the strings of compact JSON, with their bounds. Prose is what a name may stand in.
func eachText(body []byte, visit func(text string, prose bool, start, end int)) {
	var property []byte
	jsonscan.EachString(body, func(content []byte, isName bool, start, end int) {
		prose := !isName && !isVocabulary(property)
		if isName {
			property = content
		}
		if prose || bytes.ContainsAny(content, ".:") || len(content) >= value.HexLength("MD5") {
			visit(string(content), prose, start, end)
		}
	})
}

// isVocabulary knows the properties whose words are STIX's own. A name that happens to be one of them must not unmake an object.
func isVocabulary(property []byte) bool {
	switch string(property) {
	case "type", "id", "spec_version", "created", "modified", "valid_from", "valid_until", "first_seen", "last_seen",
		"relationship_type", "pattern_type", "context", "definition_type", "tlp", "tlp_2_0", "extension_type",
		stix.OriginProperty, stix.LinkTypeProperty, stix.InvestigationProperty:
		return true
	}
	return bytes.HasSuffix(property, []byte("_ref")) || bytes.HasSuffix(property, []byte("_refs"))
}
