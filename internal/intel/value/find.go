package value

import (
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Found is a value in a text, between two of its bytes.
type Found struct {
	Value
	Start, End int
}

// Find yields the values that prose names, in order. What is inside one, such as a URL's host, is not yielded again.
//
// A bare word is a domain only if it ends in a known suffix and does not read as a file name, unless it was defanged.
// What the text calls a version is no address.
func Find(text string) iter.Seq[Found] {
	return func(yield func(Found) bool) {
		plain := rewrite(text, beginsMark, undoMark)
		for start, end := range words(plain.text, isWordRune) {
			for from, to := range pieces(plain.text, start, end) {
				found := Found{Parse(plain.text[from:to]), plain.origin(from), plain.origin(to)}
				defanged := found.End-found.Start != to-from
				if found.Kind != "" && (defanged || isPlausible(found.Value, plain.text[:from], plain.text[from:to])) && !yield(found) {
					return
				}
			}
		}
	}
}

var versionLead = regexp.MustCompile(`(?:\b(?i:version|ver|build)|[a-z]Version)[ \t:="'.]*$`)

func isPlausible(v Value, before, spelling string) bool {
	switch {
	case v.Kind == IP && strings.Contains(spelling, "::"):
		return strings.ContainsAny(spelling, "0123456789") // not a name in C++
	case v.Kind == IP:
		return !versionLead.MatchString(before[max(0, len(before)-24):])
	case v.Kind == Domain:
		return HasKnownSuffix(v.Text) && (!isFileExtension(lastLabel(v.Text)) || strings.HasPrefix(v.Text, "www."))
	case v.Kind == Email, v.Kind == URL && !strings.Contains(spelling, "://"):
		return v.Host().Kind == IP || HasKnownSuffix(v.Host().Text)
	}
	return true
}

// words yields the bounds of the runs of some runes that have a dot, a colon, or the length of a hash.
func words(text string, within func(rune) bool) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start, marked := 0, false
		for at, r := range text {
			if within(r) {
				marked = marked || r == '.' || r == ':'
				continue
			}
			if (marked || at-start >= HexLength("MD5")) && !yield(start, at) {
				return
			}
			_, size := utf8.DecodeRuneInString(text[at:])
			start, marked = at+size, false
		}
		if marked || len(text)-start >= HexLength("MD5") {
			yield(start, len(text))
		}
	}
}

// isWordRune holds for all that a URL can have. A script without spaces ends a word, or a sentence would be one.
func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return r > ' ' && r != '"' && r != '<' && r != '>' && r != '`' && r != '|' && r != '\\'
	}
	return isLetterRune(r) && !IsUnspaced(r)
}

func isLetterRune(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }

// IsUnspaced reports whether a letter is of a script that sets no spaces between its words.
func IsUnspaced(r rune) bool {
	return r >= 0x0e00 && (r == 'ー' || unicode.In(r,
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// pieces yields the parts of a word that may each be a value: what lies between its punctuation, and a URL to its end.
func pieces(text string, start, end int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from := start; from < end; {
			to := pieceEnd(text[:end], from)
			piece := strings.TrimLeft(text[from:to], "*_-.")
			if label, rest, ok := strings.Cut(piece, ":"); ok && Parse(trimEnd(piece)).Kind == "" && !strings.Contains(label, ".") {
				piece = rest // as in "sha256:…"
			}
			first := to - len(piece)
			if !yieldValues(text, first, first+len(trimEnd(piece)), []string{"/&?:", "-"}, yield) {
				return
			}
			from = to + 1
		}
	}
}

// yieldValues cuts a piece that is no value at further punctuation, as a log joins its fields. A file's name may be a hash.
func yieldValues(text string, from, to int, cuts []string, yield func(from, to int) bool) bool {
	piece := text[from:to]
	if Parse(piece).Kind != "" {
		return yield(from, to)
	}
	if stem, _, _ := strings.Cut(piece, "."); len(cuts) == 0 {
		return Parse(stem).Kind != Hash || yield(from, from+len(stem))
	}
	for from < to {
		length := strings.IndexAny(text[from:to], cuts[0])
		if length < 0 {
			length = to - from
		}
		if !yieldValues(text, from, from+length, cuts[1:], yield) {
			return false
		}
		from += length + 1
	}
	return true
}

// listsNextURL reports whether a text begins with the comma or semicolon before another URL.
func listsNextURL(s string) bool {
	return (s[0] == ',' || s[0] == ';') && splitURL(s[1:min(len(s), len(",https://"))]).scheme != ""
}

func pieceEnd(text string, from int) int {
	length := strings.IndexAny(text[from:], ",;()[]{}'=!")
	if length < 0 {
		return len(text)
	}
	punctuation := from + length
	if strings.HasSuffix(text[from:from+length], "://") && text[from+length] == '[' {
		length += max(0, strings.IndexByte(text[from+length:], ']')) + 1 // an IPv6 host
	}
	if slash := strings.IndexByte(text[from:from+length], '/'); slash < 0 || Parse(text[from:from+length]).Kind != URL {
		return punctuation
	}
	// A URL may hold punctuation, up to a bracket that it did not open or the next URL of a list.
	for at, depth := from+length, 0; at < len(text); at++ {
		switch text[at] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		// One that follows a comma is a field of a table.
		if text[at] == '\'' || listsNextURL(text[at:]) || (text[at] == ',' && from > 0 && text[from-1] == ',') {
			return at
		}
		if depth < 0 {
			return at
		}
	}
	return len(text)
}

// trimEnd takes off what ends a sentence or an emphasis. An IPv6 address may end in two colons.
func trimEnd(piece string) string {
	trimmed := strings.TrimRight(piece, ".,;:!?*_")
	if strings.HasPrefix(piece[len(trimmed):], "::") {
		return trimmed + "::"
	}
	return trimmed
}
