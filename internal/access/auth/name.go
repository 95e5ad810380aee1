package auth

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

// MaxNameLength is the most characters in a name. A name is copied into every event that its bearer causes.
const MaxNameLength = 200

// CleanName returns the name as it is stored and shown: trimmed and composed, in the case that was typed.
func CleanName(field, name string) (string, error) {
	if err := input.Text(field, name); err != nil {
		return "", err
	}
	name = norm.NFC.String(trimName(name))
	switch {
	case name == "":
		return "", fault.Invalid("%s must not be empty", field)
	case utf8.RuneCountInString(name) > MaxNameLength:
		return "", fault.Invalid("%s must have at most %d characters", field, MaxNameLength)
	case strings.ContainsFunc(name, isInvisible):
		return "", fault.Invalid("%s must not contain control or invisible characters", field)
	}
	return name, nil
}

// FoldName returns the form that all spellings of a name share, whatever their padding, letter case or Unicode composition.
// Stored ids are derived from it, so it must never change.
func FoldName(name string) string {
	return norm.NFC.String(cases.Fold().String(norm.NFD.String(trimName(name))))
}

func trimName(name string) string {
	return strings.TrimFunc(name, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' })
}

// isInvisible spares the two joiners, which Persian and Indic scripts need.
func isInvisible(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) && !unicode.Is(unicode.Join_Control, r)
}

// IsSystemName reports whether a user of this name could be taken for the server itself in the history.
func IsSystemName(name string) bool {
	system := System("")
	folded := FoldName(norm.NFKC.String(name))
	return folded == system.Name || folded == system.ID
}
