package sigma

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/custody/custody/internal/platform/truncate"
)

// selection is what the specification calls a search identifier. It holds if all the clauses of some branch do.
type selection struct {
	query
	name     string
	branches [][]clause
}

// clause is one key of a selection with its values.
type clause struct {
	query
	field string
	// written quotes the clause, in short.
	written string
}

func (c *compiler) selection(name, body *yaml.Node) *selection {
	s := &selection{name: name.Value}
	var keywords []*yaml.Node
	for _, item := range items(body) {
		if item.Kind != yaml.MappingNode {
			keywords = append(keywords, item)
			continue
		}
		if len(item.Content) == 0 {
			c.refuse(item.Line, "the selection %.80q has an empty map", s.name)
		}
		var branch []clause
		for key, values := range c.entries(item) {
			branch = append(branch, c.clause(key.Line, key.Value, items(values)))
		}
		s.branches = append(s.branches, branch)
	}
	if isNull(body) || len(items(body)) == 0 {
		c.refuse(name.Line, "the selection %.80q is empty", s.name)
	} else if len(keywords) > 0 {
		s.branches = append(s.branches, []clause{c.clause(name.Line, anyField, keywords)})
	}

	var alternatives anyOf
	for _, branch := range s.branches {
		var all allOf
		for _, clause := range branch {
			all = append(all, clause.query)
		}
		alternatives = append(alternatives, all)
	}
	s.query = alternatives
	return s
}

func (c *compiler) clause(line int, key string, values []*yaml.Node) clause {
	label := truncate.Runes(key, 80)
	if key == anyField || key[0] == '|' {
		label = "keywords" + label
	}
	m, err := parseKey(key)
	if err != nil {
		c.refuse(line, "%s: %v", label, err)
		return clause{}
	}
	if len(values) == 0 {
		c.refuse(line, "%s: the list of values is empty", label)
	}
	var queries []query
	for _, value := range values {
		q, err := m.compile(value)
		if err != nil {
			c.refuse(value.Line, "%s: %v", label, err)
		}
		queries = append(queries, q)
	}
	return clause{combineValues(queries, m.all), m.field, label + ": " + quoteValues(values)}
}

// combineValues joins the values of one field. Alternatives that are searches become one, which is cheaper.
func combineValues(values []query, all bool) query {
	if all {
		return allOf(values)
	}
	var merged search
	var others anyOf
	for _, q := range values {
		if s, ok := q.(search); ok {
			merged = search{s.field, append(merged.matchers, s.matchers...)}
		} else {
			others = append(others, q)
		}
	}
	switch {
	case len(others) == 0:
		return merged
	case len(merged.matchers) == 0:
		return others
	}
	return append(others, merged)
}

func quoteValues(values []*yaml.Node) string {
	const shown = 3
	var quoted []string
	for _, value := range values[:min(len(values), shown)] {
		if isNull(value) {
			quoted = append(quoted, "null")
		} else {
			quoted = append(quoted, quote(value.Value))
		}
	}
	if len(values) > shown {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(values)-shown))
	}
	return strings.Join(quoted, ", ")
}

// quote shortens a text, and leaves its backslashes as they are.
func quote(text string) string {
	return "'" + truncate.RunesThenEllipsis(text, 120) + "'"
}
