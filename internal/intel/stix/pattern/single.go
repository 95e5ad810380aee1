package pattern

import "strings"

// parseSingle reads the form that makes up nearly all of a large feed, [type:path = 'value'],
// far faster than the grammar does. It declines whatever is less plain, valid or not.
func parseSingle(source string) (Equality, bool) {
	inner, opened := strings.CutPrefix(source, "[")
	inner, closed := strings.CutSuffix(inner, "]")
	left, right, _ := strings.Cut(inner, "=")
	stixType, properties, _ := strings.Cut(strings.Trim(left, " "), ":")
	value, quoted := plainString(strings.Trim(right, " "))
	// The keywords that can start a comparison are in upper case.
	if !opened || !closed || !quoted || !isName(stixType, '-') || stixType[0] < 'a' {
		return Equality{}, false
	}
	steps := strings.Split(properties, ".")
	for i, step := range steps {
		if content, ok := plainString(step); ok {
			steps[i] = content
		} else if !isName(step, '_') {
			return Equality{}, false
		}
	}
	offset := len("[") + len(left) + len("=") + strings.IndexByte(right, '\'')
	return Equality{Type: stixType, Path: steps, Value: value, Offset: offset, Alone: true}, true
}

// plainString returns the content of a string literal without escapes.
func plainString(s string) (string, bool) {
	s, opened := strings.CutPrefix(s, "'")
	s, closed := strings.CutSuffix(s, "'")
	return s, opened && closed && !strings.ContainsAny(s, `'\`)
}

// isName reports whether s is a letter followed by letters, digits and the joiner.
func isName(s string, joiner byte) bool {
	for i, c := range []byte(s) {
		letter := ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z')
		digit := '0' <= c && c <= '9'
		if !letter && (i == 0 || (!digit && c != joiner)) {
			return false
		}
	}
	return s != ""
}
