// Package pdftext gives the words that a PDF's content stream draws, so that links can be found in them.
//
// It keeps the order of drawing and makes no layout. Any bytes may be given.
package pdftext

import (
	"math"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Text returns the words of a content stream, with ligatures taken apart. The function returns the font that has a name, never nil.
//
// A word may be drawn a letter at a time, and a space may be only a move. So a word ends where the next letter does not
// begin at the end of the last.
func Text(content []byte, font func(name string) *Font) string {
	w := writer{style: style{font: &Font{}, scale: 1}, line: identity}
	for operator, operands := range operations(content) {
		if operator == "Tf" && len(operands) == 2 {
			w.font, w.size = font(operands[0].text), operands[1].number
		} else {
			w.apply(operator, operands)
		}
	}
	return norm.NFKC.String(w.words.String())
}

// matrix is a PDF's a, b, c, d, e and f.
type matrix [6]float64

var identity = matrix{1, 0, 0, 1, 0, 0}

func (m matrix) place(x, y float64) (float64, float64) {
	return x*m[0] + y*m[2] + m[4], x*m[1] + y*m[3] + m[5]
}

type style struct {
	font                                         *Font
	size, scale, leading, letterSpace, wordSpace float64
}

type writer struct {
	words strings.Builder
	style
	saved []style
	// line places the start of the line, and advance is the distance from there.
	line    matrix
	advance float64
	// endX and endY are where the last letter ended.
	endX, endY float64
}

func (w *writer) apply(operator string, operands []token) {
	const maxSaved = 256
	var n matrix
	for i := range min(len(operands), len(n)) {
		n[i] = operands[i].number
	}
	switch operator {
	case "q":
		w.saved = append(w.saved[:min(len(w.saved), maxSaved)], w.style)
	case "Q":
		if last := len(w.saved) - 1; last >= 0 {
			w.style, w.saved = w.saved[last], w.saved[:last]
		}
	case "Tc":
		w.letterSpace = n[0]
	case "Tw":
		w.wordSpace = n[0]
	case "Tz":
		w.scale = n[0] / 100
	case "TL":
		w.leading = n[0]
	case "BT":
		w.line, w.advance = identity, 0
	case "Tm":
		w.line, w.advance = n, 0
	case "TD":
		w.leading = -n[1]
		w.move(n[0], n[1])
	case "Td":
		w.move(n[0], n[1])
	case "T*", "'", `"`:
		w.move(0, -w.leading)
		w.words.WriteByte(' ')
		w.show(operands[max(0, len(operands)-1):])
	case "Tj", "TJ":
		w.show(operands)
	}
}

func (w *writer) move(x, y float64) {
	w.line[4], w.line[5] = w.line.place(x, y)
	w.advance = 0
}

func (w *writer) show(operands []token) {
	for _, operand := range operands {
		if operand.kind == number {
			w.advance -= operand.number / 1000 * w.size * w.scale
		} else if operand.kind == text && operand.text != "" {
			w.draw(operand.text)
		}
	}
}

func (w *writer) draw(codes string) {
	const widestKerning = 0.18 // of the font's size
	x, y := w.line.place(w.advance, 0)
	if math.Hypot(x-w.endX, y-w.endY) > widestKerning*math.Abs(w.size)*math.Hypot(w.line[0], w.line[1]) {
		w.words.WriteByte(' ')
	}
	length := 1
	if w.font.TwoBytes {
		length = 2
	}
	for ; len(codes) >= length; codes = codes[length:] {
		c := code(codes[:length])
		w.words.WriteString(w.font.text(c))
		w.advance += (w.font.width(c)/1000*w.size + w.letterSpace) * w.scale
		if codes[:length] == " " {
			w.advance += w.wordSpace * w.scale
		}
	}
	w.endX, w.endY = w.line.place(w.advance, 0)
}
