package hy

import (
	"slices"
	"strings"
)

// binder turns a mangled name into the variable to set.
type binder func(name string) string

func (c *compiler) name(f form, bind binder) string {
	if f.kind != symbol || isConstant(f.text) || strings.Contains(f.text, ".") {
		return c.fail(f, "a plain name is needed here")
	}
	return bind(mangle(f.text))
}

// store puts a value in a name, a list of places, or (get collection key…), and returns the value.
func (c *compiler) store(place form, value string, bind binder) string {
	switch {
	case place.kind == list || place.kind == tuple:
		parts := make([]string, len(place.items))
		for i := range parts {
			parts[i] = c.temporary()
		}
		c.emit(place, "[%s] = _iterable(%s)", strings.Join(parts, ", "), value)
		for i, part := range parts {
			c.store(place.items[i], part, bind)
		}
	case place.calls("get") && len(place.items) > 2:
		collection, key := c.slot(place)
		c.emit(place, "%s[%s] = %s", collection, key, value)
	default:
		c.emit(place, "%s = %s", c.name(place, bind), value)
	}
	return value
}

// slot evaluates (get collection key…) up to its last key.
func (c *compiler) slot(get form) (collection, key string) {
	last := len(get.items) - 1
	return c.call(get, "_get", get.items[1:last]), c.value(get.items[last])
}

func (c *compiler) bind(at form, pairs []form, bind binder) string {
	if len(pairs)%2 != 0 {
		return c.fail(at, "each name needs a value")
	}
	for pair := range slices.Chunk(pairs, 2) {
		c.store(pair[0], c.value(pair[1]), bind)
	}
	return none
}

// update compiles += and its like.
func (c *compiler) update(at form, operator string, args []form) string {
	place, function := args[0], "_"+mangle(operator)
	if operator == "+" {
		function = "_add_in_place"
	}
	if place.calls("get") && len(place.items) > 2 {
		collection, key := c.slot(place)
		old := c.emitTemporary(at, "_get(%s, %s)", collection, key)
		c.emit(at, "%s[%s] = %s(%s, *%s)", collection, key, function, old, c.elements(args[1:]))
	} else {
		c.store(place, c.call(at, function, args), c.assign)
	}
	return none
}

func (c *compiler) let(bindings form, body []form) string {
	if bindings.kind != list || len(bindings.items)%2 != 0 {
		return c.fail(bindings, "let takes a list of names, each with its value")
	}
	// Each binding has a scope of its own, so that a value sees only those before it.
	for pair := range slices.Chunk(bindings.items, 2) {
		value := c.value(pair[1])
		defer c.enterScope(false)()
		c.store(pair[0], value, c.declare)
	}
	return c.body(body)
}

func (c *compiler) define(at, name, parameters form, body []form) string {
	if name.is(symbol, entryFunction) && !c.inFunction && len(parameters.items) > 1 && parameters.items[1].kind == symbol {
		c.fail(at, "match takes one parameter: (defn match [inv] …)")
	}
	c.function(at, c.name(name, c.assign), parameters, body)
	return none
}

func (c *compiler) function(at form, name string, parameters form, body []form) string {
	if parameters.kind != list {
		return c.fail(parameters, "a function's parameters are a list, such as [inv]")
	}
	// Defaults are evaluated where the function is defined, before its parameters are in scope.
	names, signature := slices.Clone(parameters.items), make([]string, len(parameters.items))
	for i, p := range parameters.items {
		if p.kind == list && len(p.items) == 2 {
			names[i], signature[i] = p.items[0], "="+c.value(p.items[1])
		}
	}
	defer c.enterScope(true)()
	for i, p := range names {
		switch {
		case p.is(symbol, "*"):
			signature[i] = "*"
		case isUnpack(p):
			signature[i] = "*" + c.name(p.items[0], c.declare)
		default:
			signature[i] = c.name(p, c.declare) + signature[i]
		}
	}
	inFunction, inLoop := c.inFunction, c.inLoop
	c.inFunction, c.inLoop = true, false
	c.block(at, "def "+name+"("+strings.Join(signature, ", ")+")", func() {
		c.emit(at, "_check_depth()")
		c.emit(at, "return %s", c.body(body))
	})
	c.inFunction, c.inLoop = inFunction, inLoop
	return name
}
