package stix

import (
	"unicode"
	"unicode/utf8"

	"github.com/custody/custody/internal/intel/value"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// mostWords is how many distinct words of one object can be searched for.
const mostWords = 10_000

// Words returns what the object is found by: the first distinct words of its name, aliases, ids in catalogues, labels and description.
func (o *Object) Words() []int64 {
	description := o.Text("description")
	hashes := appendWords(make([]int64, 0, min(len(description)/5+8, 1024)), o.Text("name"), true)
	for text := range o.textsThenIDs("aliases", "x_mitre_aliases", "x_opencti_aliases", "x_mitre_id", "labels") {
		if hashes = appendWords(hashes, text, true); enoughWords(&hashes) {
			break
		}
	}
	return firstWords(appendWords(hashes, description, true))
}

// WordsOf returns the distinct hashes of the first words of a text, for an index.
func WordsOf(text string) []int64 { return firstWords(appendWords([]int64{}, text, true)) }

func firstWords(hashes []int64) []int64 {
	hashes = distinctHashes(hashes)
	return hashes[:min(len(hashes), mostWords)]
}

// enoughWords reports whether an index would keep no further word. Now and then it drops the repeats to find out.
func enoughWords(hashes *[]int64) bool {
	if len(*hashes) <= 4*mostWords {
		return false
	}
	*hashes = distinct(*hashes)
	return len(*hashes) >= mostWords
}

// Words returns the hashes that an index must hold for a query to match.
//
// A word is a run of letters, digits and accents. Neither its case nor its Unicode composition counts.
// In a script without spaces, each two letters in a row are a word.
func Words(query string) []int64 { return distinctHashes(appendWords(nil, query, false)) }

// appendWords gives an index each letter of a script without spaces too, since a query may have only one.
// For an index it stops once it has enough, so that a text of millions of words costs no more than one of thousands.
func appendWords(hashes []int64, text string, forIndex bool) []int64 {
	word := make([]byte, 0, 64)
	ascii := true
	var unspaced []rune
	endWord := func() {
		if len(word) > 0 {
			hashes = append(hashes, hashWord(word, ascii))
			word, ascii = word[:0], true
		}
		for i, r := range unspaced {
			if forIndex || len(unspaced) == 1 {
				hashes = append(hashes, hashWord([]byte(string(r)), false))
			}
			if i > 0 {
				hashes = append(hashes, hashWord([]byte(string(unspaced[i-1:i+1])), false))
			}
		}
		unspaced = unspaced[:0]
	}
	for _, r := range norm.NFC.String(text) {
		if forIndex && enoughWords(&hashes) {
			return hashes
		}
		if forIndex && len(unspaced) > mostWords {
			last := unspaced[len(unspaced)-1]
			endWord()
			unspaced = append(unspaced, last) // it makes a word with the next letter
		}
		if isUnspaced := value.IsUnspaced(r); isUnspaced != (len(unspaced) > 0) {
			endWord()
		}
		switch {
		case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
			word = append(word, byte(r))
		case 'A' <= r && r <= 'Z':
			word = append(word, byte(r-'A'+'a'))
		case r < utf8.RuneSelf || !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark):
			endWord()
		case value.IsUnspaced(r):
			unspaced = append(unspaced, r)
		default:
			word, ascii = utf8.AppendRune(word, r), false
		}
	}
	endWord()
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
