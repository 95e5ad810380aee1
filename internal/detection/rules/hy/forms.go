package hy

import (
	"slices"
	"strings"
)

// unbounded is the most arguments of a form that takes any number.
const unbounded = 1 << 30

// specialForm compiles an expression that is not a plain call, if this is one.
func (c *compiler) specialForm(f form, name string, args []form) (_ string, ok bool) {
	takes := func(least, most int, usage string, compile func() string) (string, bool) {
		if len(args) < least || len(args) > most {
			return c.fail(f, "%s is written (%s)", name, strings.TrimSpace(name+" "+usage)), true
		}
		return compile(), true
	}
	switch name {
	case "do":
		return c.body(args), true
	case "if":
		return takes(3, 3, "test then else", func() string { return c.branch(f, args[0], args[1:2], args[2:]) })
	case "when":
		return takes(1, unbounded, "test body…", func() string { return c.branch(f, args[0], args[1:], nil) })
	case "cond":
		return c.cond(f, args), true
	case "and":
		return c.logic(f, args, "True", "if "), true
	case "or":
		return c.logic(f, args, none, "if not "), true
	case "not":
		return takes(1, 1, "value", func() string { return c.emitTemporary(f, "not %s", c.value(args[0])) })
	case "=", "is", "<", "<=", ">", ">=":
		return takes(1, unbounded, "a b…", func() string { return c.compare(f, name, args) })
	case "!=", "is-not", "in", "not-in":
		return takes(2, unbounded, "a b…", func() string { return c.compare(f, name, args) })
	case "+=", "-=", "*=", "/=", "//=", "%=", "**=", "|=", "&=":
		return takes(2, unbounded, "place value…", func() string { return c.update(f, strings.TrimSuffix(name, "="), args) })
	case "get":
		return takes(2, unbounded, "collection key…", func() string { return c.call(f, "_get", args) })
	case ".":
		return takes(1, unbounded, "object step…", func() string { return c.dot(args) })
	case "setv":
		return c.bind(f, args, c.assign), true
	case "setx":
		return takes(2, 2, "name value", func() string { return c.store(args[0], c.value(args[1]), c.assign) })
	case "let":
		return takes(1, unbounded, "[name value…] body…", func() string { return c.let(args[0], args[1:]) })
	case "fn":
		return takes(1, unbounded, "[parameters] body…", func() string { return c.function(f, c.temporary(), args[0], args[1:]) })
	case "defn":
		return takes(2, unbounded, "name [parameters] body…", func() string { return c.define(f, args[0], args[1], args[2:]) })
	case "return":
		return takes(0, 1, "value", func() string { return c.jump(f, c.inFunction, "a function", "return "+c.body(args)) })
	case "break", "continue":
		return takes(0, 0, "", func() string { return c.jump(f, c.inLoop, "a loop", name) })
	case "while":
		return takes(1, unbounded, "test body…", func() string { return c.while(f, args[0], args[1:]) })
	case "for":
		return takes(1, unbounded, "[name values] body…", func() string { return c.forEach(args[0], args[1:]) })
	case "lfor", "gfor", "sfor":
		return takes(3, unbounded, "name values result", func() string { return c.collect(f, name == "sfor", args) })
	case "dfor":
		return takes(4, unbounded, "name values key value", func() string { return c.collectPairs(f, args) })
	case "any", "all", "next":
		return c.search(f, name, args)
	case "import", "require", "defmacro", "defreader", "quote", "quasiquote", "defclass", "try", "raise", "global", "nonlocal", "else":
		// What these hold is not code, and would only add unknown names.
		return c.fail(f, "%s %s", name, refusalReason(name)), true
	}
	return "", false
}

func (c *compiler) body(forms []form) string {
	last := none
	for _, f := range forms {
		last = c.value(f)
	}
	return last
}

func (c *compiler) branch(at, test form, then, otherwise []form) string {
	result := c.temporary()
	c.block(at, "if "+c.value(test), func() { c.emit(at, "%s = %s", result, c.body(then)) })
	c.block(at, "else", func() { c.emit(at, "%s = %s", result, c.body(otherwise)) })
	return result
}

// cond uses a flag, so that a long one nests no deeper than a short one.
func (c *compiler) cond(at form, args []form) string {
	if len(args)%2 != 0 || len(args) > 0 && args[0].kind == list {
		return c.fail(at, "cond takes flat pairs: (cond test result test result…)")
	}
	result, open := c.emitTemporary(at, none), c.emitTemporary(at, "True")
	for pair := range slices.Chunk(args, 2) {
		c.block(at, "if "+open, func() {
			c.block(at, "if "+c.value(pair[0]), func() { c.emit(at, "%s, %s = %s, False", result, open, c.value(pair[1])) })
		})
	}
	return result
}

func (c *compiler) logic(at form, args []form, empty, continueIf string) string {
	result := c.emitTemporary(at, "%s", empty)
	for _, arg := range args {
		c.block(at, continueIf+result, func() { c.emit(at, "%s = %s", result, c.value(arg)) })
	}
	return result
}

// compare stops at the first pair that fails, and evaluates no argument twice.
func (c *compiler) compare(at form, operator string, args []form) string {
	if slices.ContainsFunc(args, isUnpack) {
		return c.call(at, "_"+mangle(operator), args)
	}
	left, result := c.value(args[0]), c.emitTemporary(at, "True")
	for _, arg := range args[1:] {
		c.block(at, "if "+result, func() {
			right := c.value(arg)
			c.emit(at, "%s = _%s(%s, %s)", result, mangle(operator), left, right)
			left = right
		})
	}
	return result
}

func (c *compiler) jump(at form, allowed bool, within, statement string) string {
	if !allowed {
		return c.fail(at, "%s is only allowed in %s", at.items[0].text, within)
	}
	c.emit(at, "%s", statement)
	return none
}
