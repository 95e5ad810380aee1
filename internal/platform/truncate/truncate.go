// Package truncate shortens text without leaving a part of a character.
package truncate

import (
	"strings"
	"unicode/utf8"
)

const ellipsis = "…"

// Bytes returns the first limit bytes of s, without those that are not valid UTF-8.
func Bytes(s string, limit int) string {
	return strings.ToValidUTF8(s[:min(len(s), limit)], "")
}

// LastBytes returns the last limit bytes of s, without those that are not valid UTF-8.
func LastBytes(s string, limit int) string {
	return strings.ToValidUTF8(s[max(0, len(s)-limit):], "")
}

// BytesReplacingInvalid is [Bytes] with U+FFFD for each run of invalid bytes, which can take the result past limit.
func BytesReplacingInvalid(s string, limit int) string {
	if len(s) > limit {
		for limit > 0 && !utf8.RuneStart(s[limit]) {
			limit--
		}
		s = s[:limit]
	}
	return strings.ToValidUTF8(s, "\uFFFD")
}

// BytesWithEllipsis returns s if it fits in limit bytes, and otherwise its start and an ellipsis, which together do.
// The limit must be at least 3.
func BytesWithEllipsis(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return Bytes(s, limit-len(ellipsis)) + ellipsis
}

// Runes returns the first limit characters of s. An invalid byte counts as one, and stays.
func Runes(s string, limit int) string {
	for at := range s {
		if limit == 0 {
			return strings.Clone(s[:at]) // so that a long text can be freed
		}
		limit--
	}
	return s
}

// RunesThenEllipsis is [Runes] followed by an ellipsis, if anything was left out.
func RunesThenEllipsis(s string, limit int) string {
	if short := Runes(s, limit); len(short) < len(s) {
		return short + ellipsis
	}
	return s
}
