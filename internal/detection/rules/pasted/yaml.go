package pasted

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/custody/custody/internal/detection/rules/facts"
)

var (
	// knownKeys are those that an engine reads, by the top-level key above them. It passes over any other in silence.
	knownKeys = map[string][]string{
		"": {
			"title", "author", "tags", "logsource", "detection", "timeframe", "correlation",
			"conditions", "all_of", "any_of", "none_of",
		},
		"logsource": {"category", "product"},
		"detection": {"condition", "timeframe"},
	}
	// matchedKeys hold what is compared. The rest is prose, where any character may stand.
	matchedKeys = []string{"logsource", "detection", "conditions", "tags"}

	separators     = strings.NewReplacer("_", "", "-", "", " ", "")
	quotedArgument = regexp.MustCompile(`^[\w-]+\s*\((?:[^"']*,)?\s*([` + curlyQuotes + `])`)
	bullet         = regexp.MustCompile(`^([–—•−]) `)
)

// YAML checks a Sigma rule or a tree of predicates. A body that does not parse is left to its engine.
func YAML(body string) []facts.Diagnostic {
	var document yaml.Node
	if yaml.Unmarshal([]byte(body), &document) != nil || len(document.Content) == 0 {
		return nil
	}
	root := document.Content[0]
	if root.Kind != yaml.MappingNode {
		return nil
	}
	c := yamlCheck{lines: strings.Split(body, "\n"), seen: map[*yaml.Node]bool{}}
	c.spelling(root, knownKeys[""])
	for pair := range slices.Chunk(root.Content, 2) {
		key, value := pair[0], pair[1]
		c.scalar(key, false)
		if slices.Contains(matchedKeys, key.Value) {
			c.spelling(value, knownKeys[key.Value])
			c.walk(value, key.Value == "conditions")
		}
	}
	return c.findings
}

type yamlCheck struct {
	findings
	lines []string
	// seen keeps aliases from multiplying the work.
	seen map[*yaml.Node]bool
}

// spelling finds a known key that is there only in another letter case, or with other separators.
func (c *yamlCheck) spelling(mapping *yaml.Node, known []string) {
	if mapping.Kind != yaml.MappingNode {
		return
	}
	var keys []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		keys = append(keys, pair[0])
	}
	for _, name := range known {
		if slices.ContainsFunc(keys, func(key *yaml.Node) bool { return key.Value == name }) {
			continue
		}
		for _, key := range keys {
			if strings.EqualFold(separators.Replace(key.Value), separators.Replace(name)) {
				c.add(key.Line, "the key %.40q is not read: write %s", key.Value, name)
			}
		}
	}
}

func (c *yamlCheck) walk(node *yaml.Node, predicates bool) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if c.seen[node] {
		return
	}
	c.seen[node] = true
	c.scalar(node, predicates)
	for _, child := range node.Content {
		c.walk(child, predicates)
	}
}

func (c *yamlCheck) scalar(node *yaml.Node, predicate bool) {
	text := node.Value
	plain := node.Style == 0
	space := strings.IndexFunc(text, isOddSpace)
	argument := quotedArgument.FindStringSubmatch(text)
	switch {
	case space >= 0 && (plain || hasWords(text)) && !c.isEscape(node, firstRune(text[space:])):
		c.oddSpace(node.Line, firstRune(text[space:]))
	case plain && strings.ContainsRune(curlyQuotes, firstRune(text)):
		c.curlyQuote(node.Line, firstRune(text))
	case predicate && argument != nil:
		c.curlyQuote(node.Line, firstRune(argument[1]))
	case plain && bullet.MatchString(text):
		c.add(node.Line, "%c starts no item of a list: type a hyphen, or put the value in quotes", firstRune(text))
	}
}

// isEscape reports whether a character of a value was spelt out, as \u00A0 is.
func (c *yamlCheck) isEscape(node *yaml.Node, r rune) bool {
	line := []rune(c.lines[min(node.Line, len(c.lines))-1])
	return node.Style&yaml.DoubleQuotedStyle != 0 && !slices.Contains(line[min(node.Column, len(line)):], r)
}
