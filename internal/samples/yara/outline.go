package yara

import (
	"path"
	"strings"
)

// outline is the little that must be known of a text before yarac sees it.
type outline struct {
	includes                      []include
	hasRule, hasBlock, readsNames bool
}

// include is a directive, and where it stands.
type include struct {
	path       string
	start, end int
}

// Resembles reports whether a file is meant to hold a YARA rule. One with only comments and imports is not,
// nor is one without a rule whose ending other programs use too, as Snort does .rules.
func Resembles(name, text string) bool {
	found := outlineOf(text)
	return found.hasRule || found.hasBlock && strings.HasPrefix(strings.ToLower(path.Ext(name)), ".yar")
}

// outlineOf passes once over the tokens.
func outlineOf(text string) (o outline) {
	var previous string
	var previousEnd int
	for end := 0; end < len(text); {
		start := end
		end = start + tokenLength(text[start:])
		token := text[start:end]
		if token[0] <= ' ' || strings.HasPrefix(token, "//") || strings.HasPrefix(token, "/*") {
			continue
		}
		switch {
		case strings.HasSuffix(previous, "include") && token[0] == '"':
			name := strings.ReplaceAll(strings.Trim(token, `"`), `\`, "/")
			o.includes = append(o.includes, include{name, previousEnd - len("include"), end})
		case previous == "rule" && isWordByte(token[0]):
			o.hasRule = true
		case previous == "filename" || previous == "filepath" || previous == "extension":
			// With one equals sign, it is a key of the meta section.
			o.readsNames = o.readsNames || token != "=" || strings.HasPrefix(text[end:], "=")
		}
		o.hasBlock = o.hasBlock || token == "{" || token == "}"
		previous, previousEnd = token, end
	}
	return o
}

// tokenLength measures the comment, string, regular expression or word that text starts with. All else is one byte.
func tokenLength(text string) int {
	n := 1
	switch first := text[0]; {
	case strings.HasPrefix(text, "//"):
		line, _, _ := strings.Cut(text, "\n")
		return len(line)
	case strings.HasPrefix(text, "/*"):
		_, rest, _ := strings.Cut(text[2:], "*/")
		return len(text) - len(rest)
	case first == '"' || first == '/': // YARA divides with a backslash
		for ; n < len(text) && text[n] != first && text[n] != '\n'; n++ {
			if text[n] == '\\' {
				n++
			}
		}
		return min(n+1, len(text))
	case isWordByte(first) || strings.IndexByte("$#@!.", first) >= 0:
		for n < len(text) && isWordByte(text[n]) {
			n++
		}
	}
	return n
}

func isWordByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
