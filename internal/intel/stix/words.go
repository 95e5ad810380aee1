package stix

import (
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Words returns the [Words] of the name and the description.
func (o *Object) Words() []int64 { return words(o.Text("name"), o.Text("description")) }

// Words returns the distinct hashes of the words of a text, in order of appearance.
// A word is a run of letters, digits and accents. Neither its case nor its Unicode composition counts.
func Words(query string) []int64 { return words(query, "") }

func words(first, second string) []int64 {
	hashes := make([]int64, 0, min((len(first)+len(second))/5, 1024))
	return distinctHashes(appendWords(appendWords(hashes, first), second))
}

func appendWords(hashes []int64, text string) []int64 {
	word := make([]byte, 0, 64)
	ascii := true
	for _, r := range text {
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
	if len(word) > 0 {
		hashes = append(hashes, hashWord(word, ascii))
	}
	return hashes
}

func hashWord(word []byte, folded bool) int64 {
	if folded {
		return int64(xxh3.Hash(word))
	}
	return int64(xxh3.HashString(norm.NFC.String(cases.Fold().String(string(word)))))
}

// distinctHashes is distinct at a fraction of the cost: the keys are hashes already, so they can index a table.
func distinctHashes(hashes []int64) []int64 {
	const slots = 2048
	if len(hashes) > slots/2 {
		return distinct(hashes)
	}
	var table [slots]uint16 // a position in kept, counted from 1
	kept := hashes[:0]
	for _, hash := range hashes {
		slot := uint64(hash) % slots
		for table[slot] != 0 && kept[table[slot]-1] != hash {
			slot = (slot + 1) % slots
		}
		if table[slot] == 0 {
			kept = append(kept, hash)
			table[slot] = uint16(len(kept))
		}
	}
	return kept
}
