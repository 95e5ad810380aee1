package stix

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Words returns the [Words] of the name and the description.
func (o *Object) Words() []int64 { return Words(o.Text("name") + " " + o.Text("description")) }

// Words returns the distinct hashes of the words of a text, in rising order.
// A word is a run of letters, digits and accents. Neither its case nor its Unicode composition counts.
func Words(query string) []int64 {
	hashes := make([]int64, 0, min(len(query)/6, 1024))
	word := make([]byte, 0, 64)
	ascii := true
	for _, r := range query + " " {
		switch {
		case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
			word = append(word, byte(r))
		case 'A' <= r && r <= 'Z':
			word = append(word, byte(r-'A'+'a'))
		case r >= utf8.RuneSelf && unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark):
			word, ascii = utf8.AppendRune(word, r), false
		case len(word) > 0:
			hashes = append(hashes, hashWord(word, ascii))
			word, ascii = word[:0], true
		}
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

func hashWord(word []byte, folded bool) int64 {
	if folded {
		return int64(xxh3.Hash(word))
	}
	return int64(xxh3.HashString(norm.NFC.String(cases.Fold().String(string(word)))))
}
