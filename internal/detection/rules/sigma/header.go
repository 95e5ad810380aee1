package sigma

import (
	"regexp"
	"slices"
	"strings"
)

var ruleKey = regexp.MustCompile(`(?mi)^["']?(detection|logsource)["']?[ \t]*:`)

// Resembles is [Is], or else whether the body looks like a rule whose detection is misspelt or missing.
func Resembles(body string) bool { return ruleKey.MatchString(body) || Is(body) }

// Header is what a rule says of itself. Level is in lower case.
type Header struct{ ID, Title, Description, Level string }

// HeaderOf reads the header of a rule, whether or not it compiles. What it lacks is empty.
func HeaderOf(body string) (h Header) {
	roots, _ := parseYAML(body) // Compile says what is wrong
	if len(roots) == 0 {
		return h
	}
	fields := map[string]*string{"id": &h.ID, "title": &h.Title, "description": &h.Description, "level": &h.Level}
	for pair := range slices.Chunk(roots[0].Content, 2) {
		if field := fields[pair[0].Value]; field != nil && len(pair) == 2 {
			*field = strings.TrimSpace(strings.Join(texts(pair[1]), " "))
		}
	}
	h.Level = strings.ToLower(h.Level)
	return h
}
