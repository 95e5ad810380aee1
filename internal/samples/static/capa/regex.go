package capa

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// pythonOnlySyntax finds the Python syntax that Go spells otherwise. It takes every
// escape, so that an escaped backslash is never read as the start of one.
var pythonOnlySyntax = regexp.MustCompile(`\\u[[:xdigit:]]{4}|\\.|\{,\d+\}`)

// parseRegex reads a Python expression. One that Go cannot run, such as a
// look-ahead or a back-reference, is a feature that cannot be seen.
func parseRegex(flags, python string) (node, error) {
	expr := flags + pythonOnlySyntax.ReplaceAllStringFunc(python, func(s string) string {
		switch {
		case s == `\Z`:
			return `\z`
		case s[0] == '{':
			return "{0" + s[1:]
		case s[1] == 'u' && len(s) > 2:
			return `\x{` + s[2:] + "}"
		}
		return s
	})
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err == nil {
		return node{Op: opRegex, Text: expr, Needles: needlesOf(tree)}, nil
	}
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		switch bad.Code {
		case syntax.ErrMissingParen, syntax.ErrUnexpectedParen, syntax.ErrMissingBracket,
			syntax.ErrMissingRepeatArgument, syntax.ErrTrailingBackslash:
			return node{}, err // wrong in Python too
		}
	}
	return node{Op: opUnsupported}, nil
}

// needlesOf returns literals of which every match contains one, case aside, or
// nil if it knows of none.
func needlesOf(re *syntax.Regexp) []string {
	var needles []string
	switch re.Op {
	case syntax.OpLiteral:
		if slices.Max(re.Rune) < utf8.RuneSelf {
			needles = []string{strings.ToLower(string(re.Rune))}
		}
	case syntax.OpCapture, syntax.OpPlus:
		needles = needlesOf(re.Sub[0])
	case syntax.OpRepeat:
		if re.Min > 0 {
			needles = needlesOf(re.Sub[0])
		}
	case syntax.OpConcat:
		for _, part := range re.Sub {
			if found := needlesOf(part); shortest(found) > shortest(needles) {
				needles = found
			}
		}
	case syntax.OpAlternate:
		for _, choice := range re.Sub {
			found := needlesOf(choice)
			if found == nil {
				return nil
			}
			needles = append(needles, found...)
		}
	}
	return needles
}

// shortest is the length of the shortest needle, or 0 if there is none.
func shortest(needles []string) int {
	if len(needles) == 0 {
		return 0
	}
	return len(slices.MinFunc(needles, func(a, b string) int { return len(a) - len(b) }))
}
