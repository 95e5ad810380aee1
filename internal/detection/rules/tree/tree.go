// Package tree reads a rule that is a YAML tree of predicates.
package tree

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/custody/custody/internal/detection/rules/facts"
)

// Aliases can make a short body a huge or endless tree, so both are counted as it is read.
const (
	maxDepth      = 64
	maxConditions = 10_000
)

// Rule is a group of conditions, or one predicate.
type Rule struct {
	name    string
	args    []string
	members []*Rule
}

// The groups.
const (
	allOf  = "all_of"
	anyOf  = "any_of"
	noneOf = "none_of"
)

func isGroup(key string) bool { return key == allOf || key == anyOf || key == noneOf }

var yamlLine = regexp.MustCompile(`^(?:yaml: )?line (\d+): `)

// Compile reads a body. With any diagnostic there is no rule.
func Compile(body string) (*Rule, []facts.Diagnostic) {
	var document, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(body))
	err := decoder.Decode(&document)
	if err == nil {
		err = decoder.Decode(&second)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		line, message := 1, strings.TrimPrefix(err.Error(), "yaml: ")
		if found := yamlLine.FindStringSubmatch(err.Error()); found != nil {
			line, _ = strconv.Atoi(found[1])
			message = err.Error()[len(found[0]):]
		}
		return nil, []facts.Diagnostic{{Line: line, Message: "not valid YAML: " + message}}
	}
	var r reader
	var rule *Rule
	if len(second.Content) > 0 && second.Content[0].Tag != "!!null" {
		r.refuse(&second, "a rule is one YAML document")
	}
	if len(document.Content) == 1 && document.Content[0].Kind == yaml.MappingNode {
		for pair := range slices.Chunk(document.Content[0].Content, 2) {
			if pair[0].Value == "conditions" && rule != nil {
				r.refuse(pair[0], "conditions is given twice")
			} else if isGroup(pair[0].Value) {
				r.refuse(pair[0], "%s belongs under conditions: indent it", pair[0].Value)
			} else if pair[0].Value == "conditions" {
				rule = r.condition(pair[1], 0)
			}
		}
	}
	if rule == nil {
		r.diagnostics = append(r.diagnostics, facts.Diagnostic{
			Line: 1, Message: "the rule needs the key conditions, or for Sigma, detection",
		})
	}
	if len(r.diagnostics) > 0 {
		return nil, r.diagnostics
	}
	return rule, nil
}

type reader struct {
	diagnostics []facts.Diagnostic
	conditions  int
	pastLimit   bool
}

func (r *reader) refuse(at *yaml.Node, format string, args ...any) *Rule {
	if !r.pastLimit {
		r.diagnostics = append(r.diagnostics, facts.Diagnostic{Line: at.Line, Message: fmt.Sprintf(format, args...)})
	}
	return &Rule{}
}

// condition reads a predicate, or a list or mapping, all of which must hold.
func (r *reader) condition(node *yaml.Node, depth int) *Rule {
	if r.conditions++; r.pastLimit || depth > maxDepth || r.conditions > maxConditions {
		defer func() { r.pastLimit = true }()
		return r.refuse(node, "the rule is past the limit of %d levels or %d conditions", maxDepth, maxConditions)
	}
	switch node.Kind {
	case yaml.AliasNode:
		return r.condition(node.Alias, depth+1)
	case yaml.ScalarNode:
		name, args, err := parseCall(node.Value)
		if err == nil {
			err = facts.Check(name, args...)
		}
		if err != nil {
			return r.refuse(node, "%v", err)
		}
		return &Rule{name: name, args: args}
	case yaml.SequenceNode:
		return r.group(allOf, node, depth)
	default:
	}
	all := &Rule{name: allOf}
	for pair := range slices.Chunk(node.Content, 2) {
		if name := pair[0].Value; isGroup(name) {
			all.members = append(all.members, r.group(name, pair[1], depth))
		} else {
			r.refuse(pair[0], "%.60q is not all_of, any_of or none_of; put quotes around a predicate that holds a colon and a space", name)
		}
	}
	if len(node.Content) == 0 {
		return r.refuse(node, "there is no condition here")
	}
	return all
}

func (r *reader) group(name string, list *yaml.Node, depth int) *Rule {
	if list.Kind == yaml.AliasNode {
		list = list.Alias
	}
	if list.Kind != yaml.SequenceNode || len(list.Content) == 0 {
		return r.refuse(list, "%s must be a list of one or more conditions", name)
	}
	group := &Rule{name: name}
	for _, item := range list.Content {
		group.members = append(group.members, r.condition(item, depth+1))
	}
	return group
}

// Judge asks every predicate, also once the answer is plain, so that the details are whole.
func (r *Rule) Judge(set *facts.Set) facts.Verdict {
	trace := &facts.Trace{Set: set}
	holds, ids := r.holds(trace)
	trace.Forget()
	return trace.Verdict(holds, ids)
}

// holds returns the objects of the branches that held, and none from under a none_of.
func (r *Rule) holds(trace *facts.Trace) (holds bool, ids []string) {
	if r.members == nil {
		detail, _ := trace.Ask(r.name, r.args...) // Compile has checked the call
		return detail.Matched, detail.ObjectIDs
	}
	var held int
	for _, member := range r.members {
		if holds, found := member.holds(trace); holds {
			held, ids = held+1, append(ids, found...)
		}
	}
	switch r.name {
	case anyOf:
		return held > 0, ids
	case noneOf:
		return held == 0, nil
	}
	return held == len(r.members), ids
}
