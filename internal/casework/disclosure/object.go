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
	eachText(body, func(text string, prose bool, start, _ int) { r = c.read(r, text, start, prose) })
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

// reveals passes over the readings of a canonical form that the output's own spelling does not have.
func (c *Check) reveals(held value.Value) bool {
	var r Reading
	value.Mentions(held.Text, func(found value.Found) {
		if n, known := c.numbers[found.Value]; known {
			r = append(r, mention{n, int32(found.Start), int32(found.End)})
		}
	})
	return c.Shows(r)
}

// eachText visits the strings of compact JSON, with their bounds. Prose is what a name may stand in.
func eachText(body []byte, visit func(text string, prose bool, start, end int)) {
	var property []byte
	jsonscan.EachString(body, func(content []byte, isName bool, start, end int) {
		prose := !isName && !isVocabulary(property)
		if isName {
			property = content
		}
		if prose || mayNameValue(content) {
			visit(string(content), prose, start, end)
		}
	})
}

// mayNameValue passes over the bulk of STIX's own words: the names of properties, times, and ids that end in a UUID.
func mayNameValue(text []byte) bool {
	const uuidLength = 36
	isTime := len(text) <= len("2006-01-02T15:04:05.000000000Z") && bytes.HasSuffix(text, []byte("Z")) && bytes.Count(text, []byte(":")) == 2
	isID := bytes.HasSuffix(text[:max(0, len(text)-uuidLength)], []byte("--")) && len(text) < uuidLength+value.HexLength("MD5") &&
		bytes.Count(text[len(text)-uuidLength:], []byte("-")) == 4
	if isTime && bytes.IndexByte(text, 'T') == len("2006-01-02") && bytes.Count(text, []byte(".")) <= 1 {
		return false
	}
	return bytes.ContainsAny(text, ".:") || (!isID && len(text) >= value.HexLength("MD5"))
}

// isVocabulary knows the properties whose words are STIX's own. A name that happens to be one of them must not unmake an object.
func isVocabulary(property []byte) bool {
	switch string(property) {
	case "type", "id", "spec_version", "created", "modified", "valid_from", "valid_until", "first_seen", "last_seen",
		"relationship_type", "pattern_type", "definition_type", "tlp", "tlp_2_0", "extension_type",
		stix.OriginProperty, stix.LinkTypeProperty, stix.InvestigationProperty:
		return true
	}
	return bytes.HasSuffix(property, []byte("_ref")) || bytes.HasSuffix(property, []byte("_refs"))
}
