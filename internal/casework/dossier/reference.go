package dossier

import (
	"bytes"
	"strings"

	"github.com/custody/custody/internal/intel/attack"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
	"github.com/custody/custody/internal/platform/jsonscan"
)

// Mention is an id that a body names.
type Mention struct {
	ID string
	// Travels is set for an author or a marking, without which a recipient could not judge the object.
	Travels bool
}

// Mentions returns every id that a body holds, in a reference at any depth or in its text. One may come twice.
func Mentions(body []byte) (mentions []Mention) {
	parse(body).Walk(func(name []byte, value stix.Value) {
		if !isReference(name) {
			return
		}
		for _, id := range targets(value) {
			mentions = append(mentions, Mention{ID: id, Travels: isAuthorOrMarking(name)})
			if known := techniqueOf(id); known != nil {
				mentions = append(mentions, Mention{ID: known.ID()})
			}
		}
	})
	for start, end := range idsIn(body) {
		mentions = append(mentions, Mention{ID: string(body[start:end])})
	}
	return mentions
}

// Named returns the ids that the dossier holds outside its objects' bodies.
func (d Dossier) Named() (ids []string) {
	ids = append(ids, d.CampaignIDs...)
	texts := []string{d.Title, d.Description}
	for _, h := range d.Hypotheses {
		ids = append(append(ids, h.Supporting...), h.Refuting...)
		texts = append(append(texts, h.Title, h.Description), h.Tags...)
	}
	for _, note := range d.Notes {
		texts = append(texts, note.Content)
	}
	for _, seed := range d.Seeds {
		ids = append(ids, seed.ID)
	}
	for _, text := range texts {
		for start, end := range idsIn([]byte(text)) {
			ids = append(ids, text[start:end])
		}
	}
	return ids
}

// parse reads a stored body, which was checked when it arrived. Nil gives the absent value.
func parse(body []byte) stix.Value {
	value, _ := jsonscan.Parse(body)
	return value
}

func isReference(name []byte) bool {
	return bytes.HasSuffix(name, []byte("_ref")) || bytes.HasSuffix(name, []byte("_refs"))
}

func isAuthorOrMarking(name []byte) bool {
	for _, role := range []string{"created_by_ref", "modified_by_ref", "marking_ref"} {
		if bytes.Contains(name, []byte(role)) {
			return true
		}
	}
	return false
}

// targets returns the ids in a reference or a list of them.
func targets(value stix.Value) (ids []string) {
	if id, ok := value.Text(); ok {
		return []string{id}
	}
	for item := range value.Items() {
		if id, ok := item.Text(); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

// idsIn yields the bounds of whatever has the form of a STIX id.
func idsIn(text []byte) func(yield func(start, end int) bool) {
	const uuidLength = 36
	return func(yield func(start, end int) bool) {
		for done, at := 0, 0; ; {
			found := bytes.Index(text[at:], []byte("--"))
			if found < 0 {
				return
			}
			start, end := at+found, at+found+2+uuidLength
			at += found + 1
			if end > len(text) || !isUUID(text[end-uuidLength:end]) {
				continue
			}
			for start > done && isTypeByte(text[start-1]) {
				start--
			}
			if start > done && text[start-1] == '\\' && bytes.IndexByte([]byte("nrt"), text[start]) >= 0 {
				start++ // the letter belongs to a JSON escape
			}
			if !yield(start, end) {
				return
			}
			done, at = end, end
		}
	}
}

func isTypeByte(c byte) bool { return c == '-' || ('a' <= c && c <= 'z') || ('0' <= c && c <= '9') }

func isUUID(text []byte) bool {
	for i, c := range text {
		hex := ('0' <= c && c <= '9') || ('a' <= c|0x20 && c|0x20 <= 'f')
		if dash := i == 8 || i == 13 || i == 18 || i == 23; (dash && c != '-') || (!dash && !hex) {
			return false
		}
	}
	return true
}

// techniqueOf returns the standard attack pattern for an id of the form attack-pattern--T1046, or nil.
func techniqueOf(id string) author.Object {
	if rest, ok := strings.CutPrefix(id, "attack-pattern--"); ok && len(rest) <= len("T1059.004") {
		if name, ok := attack.ParseID(rest); ok {
			return author.Technique(name)
		}
	}
	return nil
}
