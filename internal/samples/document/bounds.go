package document

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/truncate"
)

// What is kept of one file. Its text is valid UTF-8 without NUL.
const (
	maxAlike    = 20
	maxWarnings = 50
	maxFactList = 100
	maxMailList = 200
	maxModules  = 1000
	maxToTry    = 16

	maxLineBytes   = 2 << 10
	maxFactBytes   = 64 << 10
	maxBodyBytes   = 1 << 20
	maxSourceBytes = 8 << 20
	// maxLinkBytes is for all links together, as JSON. It keeps them within one append.
	maxLinkBytes = 256 << 10
)

const (
	linksTooLong   Cause = "its links are too long to keep them all"
	macrosTooLarge Cause = "its macros are too large to keep them whole"
)

// line makes a short text fit to keep.
func line(text string) string { return fitted(text, maxLineBytes) }

func fitted(text string, limit int) string {
	return truncate.BytesWithEllipsis(stix.Printable(text[:min(len(text), limit+1)]), limit)
}

func fittedLines(texts []string) []string {
	kept := []string{}
	for _, text := range texts[:min(len(texts), maxMailList)] {
		kept = append(kept, line(text))
	}
	return kept
}

func fittedMap(texts map[string]string, limit int) map[string]string {
	kept := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(texts))[:min(len(texts), maxFactList)] {
		kept[line(name)] = fitted(texts[name], limit)
	}
	return kept
}

// bound cuts what a reader has gathered. Text that was searched whole is only shown shorter,
// but a link or a macro that is dropped is content that nobody will see.
func (f *file) bound() {
	f.Facts = fittedMap(f.Facts, maxFactBytes)
	f.boundLinks()
	f.boundMacros()
	if m := f.Mail; m != nil {
		m.From, m.ReplyTo, m.Subject, m.Date = line(m.From), line(m.ReplyTo), line(m.Subject), line(m.Date)
		m.To, m.Hops, m.Authentication = fittedLines(m.To), fittedLines(m.Hops), fittedMap(m.Authentication, maxLineBytes)
		m.Text = fitted(m.Text, maxBodyBytes)
	}
}

func (f *file) boundLinks() {
	kept, room := []string{}, maxLinkBytes
	for _, link := range f.Links {
		link = stix.Printable(link)
		quoted, _ := jsontext.AppendQuote(nil, link) // it fails only for invalid UTF-8
		if len(quoted) > room {
			f.notOpened("links", linksTooLong)
			continue
		}
		kept, room = append(kept, link), room-len(quoted)
	}
	f.Links = kept
}

func (f *file) boundMacros() {
	kept, room := []Macro{}, maxSourceBytes
	for _, macro := range f.Macros {
		source := stix.Printable(macro.Source)
		if len(source) > room || len(kept) == maxModules {
			f.notOpened("macros", macrosTooLarge)
		}
		if len(kept) < maxModules {
			source = truncate.Bytes(source, room)
			kept, room = append(kept, Macro{Module: line(macro.Module), Source: source}), room-len(source)
		}
	}
	f.Macros = kept
}
