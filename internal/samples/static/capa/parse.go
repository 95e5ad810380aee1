package capa

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

type document struct {
	Rule struct {
		Meta struct {
			Name, Namespace string
			Lib             bool
			Scope           string // the spelling of capa 6 and earlier
			Scopes          struct{ Static string }
			Attack          []string `yaml:"att&ck"`
		}
		Features []yaml.Node
	}
}

var techniqueID = regexp.MustCompile(`\bT\d{4}(\.\d{3})?\b`)

// parse reads one rule from each YAML document of a file.
func parse(text []byte) ([]rule, error) {
	var rules []rule
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var doc *document
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF) && len(rules) == 0:
			return nil, errors.New("the file holds no rule")
		case errors.Is(err, io.EOF):
			return rules, nil
		case err != nil:
			return nil, err
		case doc == nil:
			continue
		}
		r, err := doc.rule()
		if err != nil {
			return nil, err
		}
		rules = append(rules, r)
	}
}

func (d *document) rule() (rule, error) {
	meta := d.Rule.Meta
	if meta.Name == "" {
		return rule{}, errors.New("rule.meta.name is missing")
	}
	if len(d.Rule.Features) != 1 {
		return rule{}, fmt.Errorf("rule %q: features must hold exactly one statement", meta.Name)
	}
	root, err := parseItem(&d.Rule.Features[0])
	if err != nil {
		return rule{}, fmt.Errorf("rule %q: %w", meta.Name, err)
	}
	switch scope := cmp.Or(meta.Scopes.Static, meta.Scope, "function"); scope {
	case "file":
	case "function", "basic block", "instruction":
		root = node{Op: opSubscope, Children: []node{root}}
	case "unsupported":
		root = node{Op: opUnsupported}
	default:
		return rule{}, fmt.Errorf("rule %q: unknown static scope %q", meta.Name, scope)
	}
	attack := techniqueID.FindAllString(strings.Join(meta.Attack, " "), -1)
	slices.Sort(attack)
	return rule{
		Name:      meta.Name,
		Namespace: meta.Namespace,
		Attack:    slices.Compact(attack),
		Hidden:    meta.Lib || strings.HasPrefix(meta.Namespace+"/", "internal/"),
		Root:      root,
	}, nil
}

// parseItem reads a list item: one statement or feature, perhaps with a
// description. Aliases are refused, since they could make a tree of any size.
func parseItem(item *yaml.Node) (node, error) {
	entries := entriesOf(item)
	if len(entries) != 2 {
		return node{}, fmt.Errorf("line %d: expected one statement or feature", item.Line)
	}
	key, value := entries[0].Value, entries[1]
	switch value.Kind {
	case yaml.SequenceNode:
		return parseStatement(key, value)
	case yaml.ScalarNode:
		n, err := parseFeature(key, value.Value)
		if err != nil {
			return node{}, fmt.Errorf("line %d: %w", item.Line, err)
		}
		return n, nil
	default:
		return node{}, fmt.Errorf("line %d: %s needs a value or a list", item.Line, key)
	}
}

// entriesOf returns a mapping's keys and values in turn, without its description.
func entriesOf(item *yaml.Node) []*yaml.Node {
	if item.Kind != yaml.MappingNode {
		return nil
	}
	var entries []*yaml.Node
	for pair := range slices.Chunk(item.Content, 2) {
		if pair[0].Value != "description" {
			entries = append(entries, pair...)
		}
	}
	return entries
}

func parseStatement(key string, list *yaml.Node) (node, error) {
	var children []node
	for _, item := range list.Content {
		if item.Kind == yaml.MappingNode && len(entriesOf(item)) == 0 {
			continue
		}
		child, err := parseItem(item)
		if err != nil {
			return node{}, err
		}
		children = append(children, child)
	}
	if len(children) == 0 {
		return node{}, fmt.Errorf("line %d: %s is empty", list.Line, key)
	}
	atLeast := func(n int) node { return node{Op: opAtLeast, Min: n, Children: children} }
	switch key {
	case "and":
		return atLeast(len(children)), nil
	case "or":
		return atLeast(1), nil
	case "optional":
		return node{Op: opAtLeast}, nil
	case "not":
		if len(children) != 1 {
			return node{}, fmt.Errorf("line %d: not takes exactly one statement", list.Line)
		}
		return node{Op: opNot, Children: children}, nil
	case "function", "basic block", "instruction":
		return node{Op: opSubscope, Children: []node{atLeast(len(children))}}, nil
	case "process", "thread", "span of calls", "call":
		return node{Op: opUnsupported}, nil
	}
	if number, ok := strings.CutSuffix(key, " or more"); ok {
		if n, err := strconv.Atoi(number); err == nil && n >= 0 {
			return atLeast(n), nil
		}
	}
	return node{}, fmt.Errorf("line %d: unknown statement %q", list.Line, key)
}
