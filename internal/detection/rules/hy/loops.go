package hy

func (c *compiler) loop(at form, header string, body func()) {
	inLoop := c.inLoop
	c.inLoop = true
	c.block(at, header, body)
	c.inLoop = inLoop
}

func (c *compiler) while(at, test form, body []form) string {
	// Starlark records the position of a call but not of a constant, and the time limit names a line.
	c.loop(at, "while _bool(True)", func() {
		c.emit(at, "if not %s: break", c.value(test))
		c.body(body)
	})
	return none
}

// iteration is what runs within the clauses of a for or of a comprehension.
type iteration struct {
	bind binder
	body func()
	// done, if not empty, is an expression that ends every loop once it is true.
	done string
}

func (c *compiler) clauses(clauses []form, it iteration) {
	if len(clauses) == 0 {
		it.body()
		return
	}
	first, size := clauses[0], 2
	if first.is(keyword, "setv") {
		size = 3
	}
	if len(clauses) < size {
		c.fail(first, "this clause is incomplete, or no result follows it")
		return
	}
	value, rest := c.value(clauses[size-1]), func() { c.clauses(clauses[size:], it) }
	switch {
	case first.is(keyword, "if"):
		c.block(first, "if "+value, rest)
	case first.is(keyword, "do"):
		rest()
	case first.is(keyword, "setv"):
		defer c.enterScope(false)()
		c.store(clauses[1], value, it.bind)
		rest()
	case first.kind == keyword:
		c.fail(first, "the clause :%.60s is not supported: there are :if, :setv and :do", first.text)
	default:
		defer c.enterScope(false)()
		item := c.temporary()
		c.loop(first, "for "+item+" in _iterable("+value+")", func() {
			c.store(first, item, it.bind)
			rest()
			if it.done != "" {
				c.emit(first, "if %s: break", it.done)
			}
		})
	}
}

// forEach compiles for, whose variables outlive it as they do in Python.
func (c *compiler) forEach(clauses form, body []form) string {
	if clauses.kind != list {
		return c.fail(clauses, "for is written (for [name values] body…)")
	}
	c.clauses(clauses.items, iteration{bind: c.assign, body: func() { c.body(body) }})
	return none
}

func (c *compiler) collect(at form, distinct bool, args []form) string {
	result, last := c.emitTemporary(at, "[]"), len(args)-1
	c.clauses(args[:last], iteration{bind: c.declare, body: func() { c.emit(at, "%s += %s", result, c.elements(args[last:])) }})
	if distinct {
		return c.emitTemporary(at, "_set(%s)", result)
	}
	return result
}

func (c *compiler) collectPairs(at form, args []form) string {
	result, last := c.emitTemporary(at, "{}"), len(args)-2
	c.clauses(args[:last], iteration{bind: c.declare, body: func() {
		c.emit(at, "%s[%s] = %s", result, c.value(args[last]), c.value(args[last+1]))
	}})
	return result
}

// search compiles any, all or next of a gfor to a loop that stops at its answer. Starlark has
// no generators, and these are the places where a rule relies on one being lazy.
func (c *compiler) search(at form, name string, args []form) (_ string, ok bool) {
	_, defined := c.scope.find(name)
	direct := len(args) > 0 && args[0].calls("gfor") && len(args[0].items) > 3 &&
		(len(args) == 1 || len(args) == 2 && name == "next")
	if defined || !direct {
		if !defined && name == "next" {
			return c.fail(at, "next is written (next (gfor …) default)"), true
		}
		return "", false
	}
	clauses, fallback := args[0].items[1:], c.elements(args[1:])
	found, last := c.emitTemporary(at, "[]"), len(clauses)-1
	c.clauses(clauses[:last], iteration{bind: c.declare, done: found, body: func() {
		value := c.value(clauses[last])
		decides := map[string]string{"any": value, "all": "not " + value, "next": "True"}[name]
		c.emit(at, "if %s: %s.append(%s)", decides, found, value)
	}})
	if name == "next" {
		return c.emitTemporary(at, "_first(%s + %s)", found, fallback), true
	}
	return c.emitTemporary(at, "_%s(%s)", name, found), true
}
