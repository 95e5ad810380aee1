// Package input reads values as people really send them.
//
// Padding, letter case, byte order marks and defanging never change a result:
// each function returns what the clean form would have given. A refusal is a
// [fault.Invalid] that names the field and does not repeat the value.
package input

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/custody/custody/internal/platform/fault"
)

// Text refuses typed text that holds NUL or invalid UTF-8, neither of which Postgres can store.
func Text(field, s string) error {
	switch {
	case strings.IndexByte(s, 0) >= 0:
		return fault.Invalid("%s must not contain a NUL character", field)
	case !utf8.ValidString(s):
		return fault.Invalid("%s must be valid UTF-8", field)
	}
	return nil
}

// Enum returns the allowed value that s spells, in any letter case.
func Enum[T ~string](field, s string, allowed ...T) (T, error) {
	s = trim(s)
	for _, value := range allowed {
		if strings.EqualFold(s, string(value)) {
			return value, nil
		}
	}
	names := make([]string, len(allowed))
	for i, value := range allowed {
		names[i] = string(value)
	}
	return "", fault.Invalid("%s must be one of %s", field, strings.Join(names, ", "))
}

// Bounded is [Text] for a field of at most limit characters.
func Bounded(field, s string, limit int) (string, error) {
	if utf8.RuneCountInString(s) > limit {
		return "", fault.Invalid("%s must be at most %d characters long", field, limit)
	}
	return s, Text(field, s)
}

// Required is [Bounded] for a field that must hold more than white space, which is trimmed.
func Required(field, s string, limit int) (string, error) {
	if s = strings.TrimSpace(s); s == "" {
		return "", fault.Invalid("%s must not be empty", field)
	}
	return Bounded(field, s, limit)
}

// UUID returns s in the canonical form: lower case, with hyphens.
func UUID(field, s string) (string, error) {
	s = trim(s)
	// Parse alone would take any two characters for braces.
	if uuid.Validate(s) != nil {
		return "", fault.Invalid("%s must be a UUID", field)
	}
	return uuid.MustParse(s).String(), nil
}

// Bool reads true and false, 1 and 0, yes and no, on and off.
func Bool(field, s string) (bool, error) {
	switch s = strings.ToLower(trim(s)); s {
	case "yes", "on":
		return true, nil
	case "no", "off":
		return false, nil
	}
	value, err := strconv.ParseBool(s)
	if err != nil {
		return false, fault.Invalid("%s must be true or false", field)
	}
	return value, nil
}

// trim removes white space, and the invisible characters that come along when text is pasted.
func trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b'
	})
}
