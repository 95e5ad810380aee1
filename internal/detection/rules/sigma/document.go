package sigma

import (
	"errors"
	"io"
	"iter"
	"regexp"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

// These bound a rule with its aliases expanded.
const (
	maxDepth = 32
	maxNodes = 100_000
	maxText  = 4 << 20
)

var (
	sigmaKey   = regexp.MustCompile(`(?m)^["']?(detection|correlation)["']?[ \t]*:`)
	yamlPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)
)

// Is reports whether a YAML body is meant as Sigma: some document has a top-level detection or correlation.
// A body that does not parse is judged by its lines.
func Is(body string) bool {
	roots, err := parseYAML(body)
	if err != nil {
		return sigmaKey.MatchString(body)
	}
	return slices.ContainsFunc(roots, func(root *yaml.Node) bool {
		return findKey(root, "detection") != nil || findKey(root, "correlation") != nil
	})
}

// parseYAML returns the root of each document that is not empty. It expands no alias.
func parseYAML(body string) (roots []*yaml.Node, _ error) {
	for decoder := yaml.NewDecoder(strings.NewReader(body)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, slices.DeleteFunc(document.Content, isNull)...)
	}
}

// errorLine finds the first line with which the body fails in this way. The parser's own
// number is often that of the enclosing block, and some errors have none.
func errorLine(body string, failure error) int {
	lines := slices.Collect(strings.Lines(body))
	return 1 + sort.Search(len(lines)-1, func(last int) bool {
		_, err := parseYAML(strings.Join(lines[:last+1], ""))
		return err != nil && err.Error() == failure.Error()
	})
}

// document returns the body's one rule, free of aliases, or nil.
func (c *compiler) document(body string) *yaml.Node {
	roots, err := parseYAML(body)
	if err != nil {
		c.refuse(errorLine(body, err), "the YAML is not valid: %.200s", yamlPrefix.ReplaceAllString(err.Error(), ""))
		return nil
	}
	for _, root := range roots {
		if key := findKey(root, "correlation"); key != nil {
			c.refuse(key.Line, "correlation rules are not supported: a rule looks at one object at a time")
			return nil
		}
	}
	switch {
	case len(roots) > 1:
		c.refuse(roots[1].Line, "rule collections are not supported: a body holds one YAML document")
	case len(roots) == 0 || roots[0].Kind != yaml.MappingNode:
		c.refuse(1, "a Sigma rule must be a map with a detection")
	case c.expand(roots[0], 0, &size{}):
		return roots[0]
	}
	return nil
}

type size struct{ nodes, text int }

// expand puts each alias's anchor in its place, and reports whether the whole stays within the limits.
func (c *compiler) expand(node *yaml.Node, depth int, total *size) bool {
	total.nodes++
	total.text += len(node.Value)
	switch {
	case depth > maxDepth:
		c.refuse(node.Line, "the YAML is nested more than %d deep, aliases included", maxDepth)
		return false
	case total.nodes > maxNodes || total.text > maxText:
		c.refuse(node.Line, "the YAML has more than %d values or %d MiB of text, aliases included", maxNodes, maxText>>20)
		return false
	}
	for i, child := range node.Content {
		if child.Kind == yaml.AliasNode {
			node.Content[i] = child.Alias
		}
		if !c.expand(node.Content[i], depth+1, total) {
			return false
		}
	}
	return true
}

// entries yields a map's keys and values, and refuses the keys on whose meaning parsers disagree.
func (c *compiler) entries(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		seen := map[string]bool{}
		for pair := range slices.Chunk(mapping.Content, 2) {
			key := pair[0]
			switch {
			case key.Kind != yaml.ScalarNode:
				c.refuse(key.Line, "a key must be text")
			case key.Tag == "!!merge":
				c.refuse(key.Line, "YAML merge keys (<<) are not supported")
			case seen[key.Value]:
				c.refuse(key.Line, "the key %.80q is repeated", key.Value)
			case !yield(key, pair[1]):
				return
			}
			seen[key.Value] = true
		}
	}
}

func findKey(mapping *yaml.Node, name string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if key := mapping.Content[i]; key.Value == name {
			return key
		}
	}
	return nil
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

// items takes a lone value as a list of one.
func items(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

func texts(node *yaml.Node) (all []string) {
	for _, item := range items(node) {
		if item.Kind == yaml.ScalarNode && !isNull(item) {
			all = append(all, item.Value)
		}
	}
	return all
}
