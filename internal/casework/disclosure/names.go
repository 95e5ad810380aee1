package disclosure

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/custody/custody/internal/intel/value"
)

// shortestName keeps an object called "at" from blacking out an ordinary word. It is in bytes: one Han character is a word.
const shortestName = 3

// names finds names as whole words, whatever their letter case and whatever stands between them.
// It holds each name under its words, and the empty text under each start of one.
type names map[string]string

func newNames(all []string) names {
	n := names{}
	for _, name := range all {
		if len(name) < shortestName || strings.EqualFold(name, strings.Trim(Withheld, "[]")) {
			continue
		}
		var key []byte
		for start, end := range words(name) {
			key = appendWord(key, name[start:end])
			n[string(key)] += ""
		}
		if key != nil {
			n[string(key)] = name
		}
	}
	return n
}

func (n names) find(text string, visit func(value.Found)) {
	if len(n) == 0 {
		return
	}
	key := make([]byte, 0, 128)
	for first, firstEnd := range words(text) {
		if _, begun := n[string(appendWord(key[:0], text[first:firstEnd]))]; !begun {
			continue
		}
		key = key[:0]
		for start, end := range words(text[first:]) {
			key = appendWord(key, text[first+start:first+end])
			name, begun := n[string(key)]
			if !begun {
				break
			}
			if name != "" {
				visit(value.Found{Value: value.Value{Kind: value.Name, Text: name}, Start: first, End: first + end})
			}
		}
	}
}

func appendWord(key []byte, word string) []byte {
	for _, r := range norm.NFC.String(word) {
		key = utf8.AppendRune(key, unicode.ToLower(r))
	}
	return append(key, ' ')
}

// words yields the bounds of each run of letters and digits. In a script without spaces, each letter is a word.
func words(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start := -1
		for at, r := range text {
			alone := value.IsUnspaced(r)
			inWord := !alone && (unicode.IsLetter(r) || unicode.IsDigit(r) || (r >= utf8.RuneSelf && unicode.IsMark(r)))
			switch {
			case inWord && start < 0:
				start = at
			case !inWord && start >= 0:
				if !yield(start, at) {
					return
				}
				start = -1
			}
			if alone && !yield(at, at+utf8.RuneLen(r)) {
				return
			}
		}
		if start >= 0 {
			yield(start, len(text))
		}
	}
}
