package sigma

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// pattern is a Sigma string with its escapes resolved. Its wildcards are negative, so that they are no character.
type pattern []rune

const (
	anyRun rune = -1 - iota
	anyChar
	anyDash
)

// dashes are the characters that Windows programs take before a flag.
const dashes = "-/\u2013\u2014\u2015"

// parsePattern takes a backslash as an escape only before a wildcard or another backslash.
func parsePattern(text string) pattern {
	p := make(pattern, 0, len(text))
	for runes := []rune(text); len(runes) > 0; runes = runes[1:] {
		switch {
		case runes[0] == '\\' && len(runes) > 1 && strings.ContainsRune(`*?\`, runes[1]):
			runes = runes[1:]
			p = append(p, runes[0])
		case runes[0] == '*':
			p = append(p, anyRun)
		case runes[0] == '?':
			p = append(p, anyChar)
		default:
			p = append(p, runes[0])
		}
	}
	return p
}

func (p pattern) plain() bool { return !slices.ContainsFunc(p, func(r rune) bool { return r < 0 }) }

// at adds the wildcards that a position stands for.
func (p pattern) at(position string) pattern {
	switch position {
	case "contains":
		return slices.Concat(pattern{anyRun}, p, pattern{anyRun})
	case "startswith":
		return slices.Concat(p, pattern{anyRun})
	case "endswith":
		return slices.Concat(pattern{anyRun}, p)
	}
	return p
}

// windash frees the dashes that may start a flag. One that follows a letter or digit is part of a name or a path.
func (p pattern) windash() pattern {
	freed := slices.Clone(p)
	for i, r := range p {
		inWord := i > 0 && (p[i-1] == '_' || unicode.IsLetter(p[i-1]) || unicode.IsDigit(p[i-1]))
		if r > 0 && strings.ContainsRune(dashes, r) && !inWord {
			freed[i] = anyDash
		}
	}
	return freed
}

// split returns the wildcards, and the texts before, between and after them.
func (p pattern) split() (parts []string, wildcards []rune) {
	start := 0
	for i, r := range p {
		if r < 0 {
			parts, wildcards, start = append(parts, string(p[start:i])), append(wildcards, r), i+1
		}
	}
	return append(parts, string(p[start:])), wildcards
}

func (p pattern) matcher(cased bool) (matcher, error) {
	parts, wildcards := p.split()
	literals := make([]string, len(parts))
	for i, part := range parts {
		literals[i] = fold(part)
	}
	if !cased {
		parts = literals
	}
	if !slices.Contains(wildcards, anyChar) && !slices.Contains(wildcards, anyDash) {
		return matcher{literals, func(c *cell) bool { return matchParts(parts, c.form(cased)) }}, nil
	}

	exact, err := regexp.Compile(expression(parts, wildcards))
	if err != nil {
		return matcher{}, errors.New("the value is too long")
	}
	// Taking every wildcard as * is cheap, and rules out nearly all that the expression would.
	return matcher{literals, func(c *cell) bool {
		return matchParts(parts, c.form(cased)) && exact.MatchString(c.form(cased))
	}}, nil
}

func expression(parts []string, wildcards []rune) string {
	pieces := []string{"^" + regexp.QuoteMeta(parts[0])}
	for i, wildcard := range wildcards {
		class := "."
		switch wildcard {
		case anyRun:
			class = ".*"
		case anyDash:
			class = "[" + dashes + "]"
		}
		pieces = append(pieces, class, regexp.QuoteMeta(parts[i+1]))
	}
	// Without a leading ^.*, the search can skip to the first literal.
	return "(?s)" + strings.TrimPrefix(strings.Join(pieces, ""), "^.*") + "$"
}

// matchParts reports whether a text is the parts in their order, with anything between them.
func matchParts(parts []string, text string) bool {
	if len(parts) == 1 {
		return text == parts[0]
	}
	text, ok := strings.CutPrefix(text, parts[0])
	for i := 1; ok && i < len(parts)-1; i++ {
		_, text, ok = strings.Cut(text, parts[i])
	}
	return ok && strings.HasSuffix(text, parts[len(parts)-1])
}
