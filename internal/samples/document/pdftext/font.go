package pdftext

import (
	"slices"
	"sort"
	"unicode/utf16"

	"golang.org/x/text/encoding/charmap"
)

// Font says which text each code of a string stands for, and how wide it is. The zero Font has western text of no known width.
type Font struct {
	// TwoBytes is set if a code is two bytes long, and not one.
	TwoBytes bool
	// Widths are in thousandths of the font's size. DefaultWidth is that of the other codes.
	Widths       map[int]float64
	DefaultWidth float64
	// spans are sorted.
	spans []span
}

// span gives a text to its first code, and to each later one that text with its last unit raised by one more.
type span struct {
	first, last int
	text        string // in UTF-16
}

// SetUnicodeMap reads the font's ToUnicode stream.
func (f *Font) SetUnicodeMap(cmap []byte) {
	for operator, operands := range operations(cmap) {
		for operator == "endbfchar" && len(operands) >= 2 {
			f.spans = append(f.spans, span{code(operands[0].text), code(operands[0].text), operands[1].text})
			operands = operands[2:]
		}
		for operator == "endbfrange" && len(operands) >= 3 {
			first, last, target := code(operands[0].text), code(operands[1].text), operands[2]
			operands = operands[3:]
			if target.kind != bracket {
				f.spans = append(f.spans, span{first, last, target.text})
				continue
			}
			for ; len(operands) > 0 && operands[0].kind != bracket; first++ {
				f.spans = append(f.spans, span{first, first, operands[0].text})
				operands = operands[1:]
			}
			operands = operands[min(1, len(operands)):]
		}
	}
	slices.SortStableFunc(f.spans, func(a, b span) int { return a.first - b.first })
}

func code(bytes string) (n int) {
	for i := range min(len(bytes), 2) {
		n = n<<8 | int(bytes[i])
	}
	return n
}

func (f *Font) text(c int) string {
	const maxUnits = 8 // more than any ligature has
	i := sort.Search(len(f.spans), func(i int) bool { return f.spans[i].first > c }) - 1
	switch {
	case i >= 0 && c <= f.spans[i].last && f.spans[i].text != "":
	case f.TwoBytes:
		return " "
	default:
		return string(charmap.Windows1252.DecodeByte(byte(c)))
	}
	var units []uint16
	for rest := f.spans[i].text; rest != "" && len(units) < maxUnits; rest = rest[min(2, len(rest)):] {
		units = append(units, uint16(code(rest)))
	}
	units[len(units)-1] += uint16(c - f.spans[i].first)
	return string(utf16.Decode(units))
}

func (f *Font) width(c int) float64 {
	if width, known := f.Widths[c]; known {
		return width
	}
	return f.DefaultWidth
}
