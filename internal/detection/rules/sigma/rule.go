// Package sigma evaluates Sigma rules on a set of objects, or through an [Index] on the records of a log.
// A rule looks at one object or record at a time.
//
// A rule compiles only if all of it can be evaluated: whatever cannot is a diagnostic with its line,
// and is never skipped. Matching takes time linear in the length of a value. Rules and events do not
// change once made, so goroutines may share them.
package sigma

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/custody/custody/internal/detection/logs"
	"github.com/custody/custody/internal/detection/rules/facts"
)

// Rule is a compiled Sigma rule.
type Rule struct {
	title, author string
	tags          []string
	logsource     logs.Source
	selections    []*selection
	condition     query
	conditionText string
}

// Tags returns the rule's tags as written.
func (r *Rule) Tags() []string { return slices.Clone(r.tags) }

// Author returns the rule's author, or "".
func (r *Rule) Author() string { return r.author }

// Compile reads a body in UTF-8. It returns either a rule or diagnostics, in the order of their lines.
func Compile(body string) (*Rule, []facts.Diagnostic) {
	var c compiler
	var rule *Rule
	if root := c.document(body); root != nil {
		rule = c.rule(root)
	}
	if len(c.diagnostics) > 0 {
		slices.SortStableFunc(c.diagnostics, func(a, b facts.Diagnostic) int { return a.Line - b.Line })
		return nil, c.diagnostics
	}
	return rule, nil
}

// compiler goes on after a refusal, so that an author sees every problem at once.
type compiler struct {
	diagnostics []facts.Diagnostic
}

func (c *compiler) refuse(line int, format string, args ...any) {
	if len(c.diagnostics) < facts.MaxDiagnostics {
		c.diagnostics = append(c.diagnostics, facts.Diagnostic{Line: max(line, 1), Message: fmt.Sprintf(format, args...)})
	}
}

func (c *compiler) rule(root *yaml.Node) *Rule {
	r := &Rule{}
	detects := false
	for key, value := range c.entries(root) {
		switch key.Value {
		case "title":
			r.title = strings.Join(texts(value), " ")
		case "author":
			r.author = strings.Join(texts(value), ", ")
		case "tags":
			r.tags = texts(value)
		case "logsource":
			c.logsource(r, value)
		case "detection":
			detects = true
			c.detection(r, key, value)
		case "timeframe":
			c.refuseTimeframe(key)
		case "action":
			c.refuse(key.Line, "rule collections (action) are not supported")
		}
	}
	if !detects {
		c.refuse(root.Line, "a Sigma rule needs a detection")
	}
	return r
}

func (c *compiler) refuseTimeframe(key *yaml.Node) {
	c.refuse(key.Line, "timeframe is not supported: a rule looks at one object at a time")
}

func (c *compiler) logsource(r *Rule, source *yaml.Node) {
	if source.Kind != yaml.MappingNode && !isNull(source) {
		c.refuse(source.Line, "logsource must be a map")
		return
	}
	for key, value := range c.entries(source) {
		switch key.Value {
		case "category":
			r.logsource.Category = sourceName(value)
		case "product":
			r.logsource.Product = sourceName(value)
		case "service":
			r.logsource.Service = sourceName(value)
		}
	}
}

// sourceName reads one part of a logsource. A list of several fits no source, rather than every one.
func sourceName(value *yaml.Node) string {
	return fold(strings.TrimSpace(strings.Join(texts(value), ", ")))
}

func (c *compiler) detection(r *Rule, key, detection *yaml.Node) {
	if detection.Kind != yaml.MappingNode {
		c.refuse(key.Line, "detection must be a map of selections and a condition")
		return
	}
	var conditions []*yaml.Node
	for name, value := range c.entries(detection) {
		switch name.Value {
		case "condition":
			conditions = items(value)
		case "timeframe":
			c.refuseTimeframe(name)
		default:
			r.selections = append(r.selections, c.selection(name, value))
		}
	}
	if len(conditions) == 0 {
		c.refuse(key.Line, "detection needs a condition")
	}
	var alternatives anyOf
	var written []string
	parser := conditionParser{selections: r.selections}
	for _, node := range conditions {
		condition, err := parser.parse(node.Value)
		if err != nil {
			c.refuse(node.Line, "condition: %v", err)
		}
		alternatives = append(alternatives, condition)
		written = append(written, strings.Join(strings.Fields(node.Value), " "))
	}
	r.condition, r.conditionText = alternatives, strings.Join(written, " or ")
}
