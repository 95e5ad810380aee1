package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// escape spells out whatever could move the cursor, recolour or reorder a terminal's text, or forge a line.
func escape(text string) string {
	return respell(text, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

func respell(text string, spell func(rune) string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(spell(r))
		}
	}
	return out.String()
}

// printLine prints one line, escaped.
func printLine(format string, args ...any) error {
	_, err := fmt.Println(escape(fmt.Sprintf(format, args...)))
	return err
}

// warn is printLine for standard error.
func warn(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "custody:", escape(fmt.Sprintf(format, args...)))
}

// printJSON prints a value on one line. It escapes more than JSON demands, which leaves the value the same.
func printJSON(value any) error {
	text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	_, err = fmt.Println(respell(string(text), func(r rune) (spelt string) {
		for _, unit := range utf16.AppendRune(nil, r) {
			spelt += fmt.Sprintf(`\u%04x`, unit)
		}
		return spelt
	}))
	return err
}
