// Package spreadsheet keeps text that is written to a CSV file from running as a formula.
package spreadsheet

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Cell puts an apostrophe before what a spreadsheet would run as a formula.
// Some skip white space first, and some take the full-width signs too.
func Cell(cell string) string {
	first, _ := utf8.DecodeRuneInString(cell)
	if strings.ContainsRune("=+-@＝＋－＠", first) || unicode.IsSpace(first) || unicode.IsControl(first) {
		return "'" + cell
	}
	return cell
}
