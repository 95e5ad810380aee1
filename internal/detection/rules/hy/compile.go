package hy

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/custody/custody/internal/detection/rules/facts"
)

const (
	none = "None"
	// maxArguments is the most that a call in Starlark may spell out.
	maxArguments = 255
)

// compiler writes Starlark with one operation on each line, its result in a temporary. So a Hy form may
// hold statements wherever it stands, the order of evaluation is Hy's, and each line has one Hy line.
type compiler struct {
	source strings.Builder
	// lines has the Hy line of each line of source.
	lines          []int
	indent, serial int

	scope              *scope
	inFunction, inLoop bool
	deferredChecks     []func()
	problems           []facts.Diagnostic
}

func (c *compiler) fail(at form, message string, args ...any) string {
	c.problems = append(c.problems, facts.Diagnostic{Line: at.line, Message: fmt.Sprintf(message, args...)})
	return none
}

func (c *compiler) emit(at form, statement string, args ...any) {
	c.source.WriteString(strings.Repeat(" ", c.indent))
	fmt.Fprintf(&c.source, statement+"\n", args...)
	c.lines = append(c.lines, at.line)
}

// emitTemporary evaluates an expression here, and returns the temporary that holds it.
func (c *compiler) emitTemporary(at form, value string, args ...any) string {
	name := c.temporary()
	c.emit(at, name+" = "+value, args...)
	return name
}

func (c *compiler) temporary() string {
	c.serial++
	return fmt.Sprint("_t", c.serial)
}

func (c *compiler) block(at form, header string, body func()) {
	if c.indent > 2*maxNesting {
		c.fail(at, "loops and conditions are nested more than %d deep", 2*maxNesting)
		return
	}
	c.emit(at, "%s:", header)
	c.indent++
	c.emit(at, "pass")
	body()
	c.indent--
}

// value compiles a form, and returns a constant or a temporary.
func (c *compiler) value(f form) string {
	switch f.kind {
	case text:
		return syntax.Quote(f.text, false)
	case integer:
		return "(" + f.text + ")"
	case decimal:
		return c.emitTemporary(f, "_float(%q)", f.text)
	case symbol:
		return c.symbol(f)
	case list:
		return c.emitTemporary(f, "%s", c.elements(f.items))
	case tuple:
		return c.emitTemporary(f, "_tuple(%s)", c.elements(f.items))
	case set:
		return c.emitTemporary(f, "_set(%s)", c.elements(f.items))
	case format:
		return c.emitTemporary(f, `"".join(_map(_str, %s))`, c.elements(f.items))
	case dict:
		if len(f.items)%2 != 0 {
			return c.fail(f, "a dictionary needs a value for each key")
		}
		return c.emitTemporary(f, "_pairs(%s)", c.elements(f.items))
	case keyword:
		return c.fail(f, "the keyword :%.60s can only name an argument: as a key or a value, write %.60q", f.text, f.text)
	case unpack:
		return c.fail(f, "#* is only allowed in a call of a function, a list, a tuple or a set")
	}
	return c.expression(f)
}

func isUnpack(f form) bool { return f.kind == unpack }

// element compiles a form that may be unpacked, and marks it with a star if it is.
func (c *compiler) element(f form) string {
	if isUnpack(f) {
		return "*" + c.emitTemporary(f, "_list(%s)", c.value(f.items[0]))
	}
	return c.value(f)
}

// elements compiles forms to an expression that makes a list of them.
func (c *compiler) elements(forms []form) string {
	values := make([]string, len(forms))
	for i, f := range forms {
		values[i] = c.element(f)
	}
	return listOf(values)
}

func listOf(elements []string) string {
	var all strings.Builder
	for _, element := range elements {
		if unpacked, ok := strings.CutPrefix(element, "*"); ok {
			all.WriteString("] + " + unpacked + " + [")
		} else {
			all.WriteString(element + ", ")
		}
	}
	return "[" + all.String() + "]"
}

func isConstant(name string) bool { return name == none || name == "True" || name == "False" }

func (c *compiler) symbol(f form) string {
	if isConstant(f.text) {
		return f.text
	}
	names := strings.Split(f.text, ".")
	if slices.Contains(names, "") {
		return c.fail(f, "%.60s is not a name", f.text)
	}
	f.text = names[0]
	value := c.emitTemporary(f, "%s", c.variable(f))
	if _, defined := c.scope.find(mangle(f.text)); !defined && refusalReason(f.text) != "" &&
		!slices.ContainsFunc(names[1:], isMethod) {
		return value // The refusal of os says all that there is to say of os.system.
	}
	return c.attributes(f, value, names[1:]...)
}

func isMethod(name string) bool {
	name = mangle(name)
	return runtime().Has("_method_"+name) || slices.ContainsFunc(
		[]starlark.HasAttrs{starlark.String(""), new(starlark.List), new(starlark.Dict), new(starlark.Set), investigation{}},
		func(v starlark.HasAttrs) bool { return slices.Contains(v.AttrNames(), name) })
}

func (c *compiler) attributes(at form, value string, names ...string) string {
	for _, name := range names {
		switch method := mangle(name); {
		case runtime().Has("_method_" + method):
			value = c.emitTemporary(at, "_method_%s(%s)", method, value)
		case isMethod(name):
			value = c.emitTemporary(at, "%s.%s", value, method)
		default:
			return c.fail(at, "there is no method .%.60s: a property is read with (get object %.60q)", name, name)
		}
	}
	return value
}

func (c *compiler) expression(f form) string {
	if len(f.items) == 0 {
		return c.fail(f, "() calls nothing: an empty list is []")
	}
	head, args := f.items[0], f.items[1:]
	switch head.kind {
	case keyword:
		if len(args) != 1 && len(args) != 2 {
			return c.fail(f, "(:%.60s …) takes a dictionary, and perhaps a default", head.text)
		}
		return c.emitTemporary(f, "_lookup(%s, *%s)", syntax.Quote(strings.ReplaceAll(head.text, "-", "_"), false),
			c.elements(args))
	case symbol:
		if value, ok := c.specialForm(f, head.text, args); ok {
			return value
		}
		if method, ok := strings.CutPrefix(head.text, "."); ok {
			if len(args) == 0 {
				return c.fail(f, "%.60s needs an object to be called on", head.text)
			}
			return c.call(f, c.attributes(head, c.value(args[0]), strings.Split(method, ".")...), args[1:])
		}
		c.checkIfUndefined(head.text, func() { c.checkPredicate(head, args) })
	case expression:
	default:
		return c.fail(f, "an expression must start with a function or the name of a form")
	}
	return c.call(f, c.value(head), args)
}

func (c *compiler) call(at form, function string, args []form) string {
	var positional, named []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg.kind != keyword:
			positional = append(positional, c.element(arg))
		case i+1 == len(args):
			return c.fail(arg, "the keyword :%.60s needs a value: as a key, write %.60q", arg.text, arg.text)
		default:
			i++
			named = append(named, mangle(arg.text)+"="+c.value(args[i]))
		}
	}
	all := append(positional, named...)
	if slices.ContainsFunc(args, isUnpack) || len(positional) > maxArguments {
		all = append(named, "*"+listOf(positional))
	}
	return c.emitTemporary(at, "%s(%s)", function, strings.Join(all, ", "))
}

// dot compiles (. object name (method args…) [key] …).
func (c *compiler) dot(args []form) string {
	value := c.value(args[0])
	for _, step := range args[1:] {
		switch {
		case step.kind == symbol:
			value = c.attributes(step, value, step.text)
		case step.kind == list && len(step.items) == 1:
			value = c.emitTemporary(step, "_get(%s, %s)", value, c.value(step.items[0]))
		case step.kind == expression && len(step.items) > 0 && step.items[0].kind == symbol:
			value = c.call(step, c.attributes(step, value, step.items[0].text), step.items[1:])
		default:
			return c.fail(step, "each step of . is a name, (method …) or [key]")
		}
	}
	return value
}
