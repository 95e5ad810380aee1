// Package pasted finds what a web page or a word processor did to a rule, where the rule would compile and never match.
//
// Comments are left alone, and each character can still be looked for: a curly quote inside straight ones, and an
// odd space as an escape.
package pasted

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/custody/custody/internal/detection/rules/facts"
)

const curlyQuotes = "‘’‚‛“”„‟′″"

// The tokens are a comment, then in the first group a text, then in the second a curly quote outside both.
// Each may run to the end of the body, so that no part of it is read twice.
var (
	hyTokens = regexp.MustCompile(`(?s);[^\n]*|(#\[\[.*?(?:\]\]|\z)|` + quotedBy(`"`) + `)|([` + curlyQuotes + `])`)

	prologTokens = regexp.MustCompile(`(?s)%[^\n]*|/\*.*?(?:\*/|\z)|\b0'(?:\\.|''|.)|(` +
		quotedBy(`'`) + `|` + quotedBy(`"`) + `|` + quotedBy("`") + `)|([` + curlyQuotes + `])`)
)

func quotedBy(quote string) string { return fmt.Sprintf(`%[1]s(?:[^%[1]s\\]|\\.)*%[1]s?`, quote) }

// Hy checks a body in Hy.
func Hy(body string) []facts.Diagnostic { return program(body, hyTokens) }

// Prolog checks a body in Prolog. It parses nothing, and takes time in proportion to the body.
func Prolog(body string) []facts.Diagnostic { return program(body, prologTokens) }

func program(body string, tokens *regexp.Regexp) []facts.Diagnostic {
	var found findings
	line, counted := 1, 0
	lineOf := func(offset int) int {
		line += strings.Count(body[counted:offset], "\n")
		counted = offset
		return line
	}
	for _, token := range tokens.FindAllStringSubmatchIndex(body, -1) {
		start, isText, isQuote := token[0], token[2] >= 0, token[4] >= 0
		text := body[start:token[1]]
		if isQuote {
			found.curlyQuote(lineOf(start), firstRune(text))
		} else if at := strings.IndexFunc(text, isOddSpace); isText && at >= 0 && hasWords(text) {
			found.oddSpace(lineOf(start+at), firstRune(text[at:]))
		}
	}
	return found
}

// isOddSpace is true of what looks like a space or like nothing, and is neither. The ideographic space is typed on purpose.
func isOddSpace(r rune) bool {
	return r != ' ' && r != '\u3000' && unicode.Is(unicode.Zs, r) || strings.ContainsRune("\u00AD\u200B\u2060\uFEFF", r)
}

// hasWords is false of a quoted text that is only odd spaces, with which a rule looks for just those.
func hasWords(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

// findings has one diagnostic for a run of faults on a line.
type findings []facts.Diagnostic

func (f *findings) add(line int, format string, args ...any) {
	if n := len(*f); n == 0 || (*f)[n-1].Line != line && n < facts.MaxDiagnostics {
		*f = append(*f, facts.Diagnostic{Line: line, Message: fmt.Sprintf(format, args...)})
	}
}

func (f *findings) curlyQuote(line int, quote rune) {
	f.add(line, "the curly quote %c quotes nothing: type a straight one, or put straight ones around it if it is meant", quote)
}

func (f *findings) oddSpace(line int, space rune) {
	f.add(line, `there is a no-break or invisible space (%U): retype it, or write \u%04X in double quotes if it is meant`,
		space, space)
}
