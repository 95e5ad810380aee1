package hy

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/custody/custody/internal/detection/rules/facts"
)

var (
	plainName    = regexp.MustCompile(`^[A-Za-z]\w*$`)
	compiledName = regexp.MustCompile(`\b(_l\d+_)?_X[0-9a-f]+|\b_l\d+_`)
	reserved     = strings.Fields(`and as assert async await break class continue def del elif else except finally for from
		global if import in is lambda load nonlocal not or pass raise return try while with yield`)
)

// mangle gives a Hy name its Starlark one. Of the names that start with an underscore it makes
// only those with _X, so a rule cannot reach a temporary or a function of the runtime.
func mangle(name string) string {
	rest := strings.TrimLeft(name, "-")
	name = name[:len(name)-len(rest)] + strings.ReplaceAll(rest, "-", "_")
	if plainName.MatchString(name) && !slices.Contains(reserved, name) {
		return name
	}
	return "_X" + hex.EncodeToString([]byte(name))
}

// unmangle puts the rule's own names back in a message of Starlark's.
func unmangle(message string) string {
	return compiledName.ReplaceAllStringFunc(message, func(name string) string {
		_, encoded, _ := strings.Cut(name, "_X")
		decoded, _ := hex.DecodeString(encoded)
		return string(decoded)
	})
}

// scope is a function's variables, or those of a let or a comprehension, which live in the function under new names.
type scope struct {
	outer    *scope
	function bool
	names    map[string]string
}

func (s *scope) find(name string) (string, bool) {
	for ; s != nil; s = s.outer {
		if compiled, ok := s.names[name]; ok {
			return compiled, true
		}
	}
	return name, false
}

func (c *compiler) enterScope(function bool) (leave func()) {
	outer := c.scope
	c.scope = &scope{outer, function, map[string]string{}}
	return func() { c.scope = outer }
}

// declare makes a new variable in the innermost scope.
func (c *compiler) declare(name string) string {
	compiled := name
	if !c.scope.function {
		c.serial++
		compiled = fmt.Sprintf("_l%d_%s", c.serial, name)
	}
	c.scope.names[name] = compiled
	return compiled
}

// assign finds the variable that setv sets: one of a let in this function, or else the function's own.
func (c *compiler) assign(name string) string {
	s := c.scope
	for ; !s.function; s = s.outer {
		if compiled, ok := s.names[name]; ok {
			return compiled
		}
	}
	s.names[name] = name
	return name
}

// checkIfUndefined puts a check off until every definition is known, and drops it if the rule defines the name.
func (c *compiler) checkIfUndefined(name string, check func()) {
	s := c.scope
	c.deferredChecks = append(c.deferredChecks, func() {
		if _, defined := s.find(mangle(name)); !defined {
			check()
		}
	})
}

func (c *compiler) variable(f form) string {
	c.checkIfUndefined(f.text, func() {
		if runtime().Has(mangle(f.text)) {
			return
		}
		if why := refusalReason(f.text); why != "" {
			c.fail(f, "%s %s", f.text, why)
		} else {
			c.fail(f, "the name %.60s is not defined", f.text)
		}
	})
	compiled, _ := c.scope.find(mangle(f.text))
	return compiled
}

// refusalReason says why a name of Hy or Python is left out, if it is a known one.
func refusalReason(name string) string {
	switch strings.ReplaceAll(name, "_", "-") {
	case "import", "require", "--import--", "importlib", "hy":
		return "is refused: a rule cannot load modules"
	case "defmacro", "defreader", "quote", "quasiquote", "eval-and-compile", "eval-when-compile", "do-mac":
		return "is refused: a rule cannot have macros"
	case "eval", "exec", "compile", "py", "pys", "getattr", "setattr", "globals", "locals", "vars", "--builtins--":
		return "is refused: a rule cannot run other code or look into the interpreter"
	case "open", "io", "pathlib", "Path", "shutil", "tempfile", "print", "input", "slurp", "spit":
		return "is refused: a rule cannot read or write a file"
	case "os", "sys", "subprocess", "system", "popen", "exit":
		return "is refused: a rule cannot reach a process or the operating system"
	case "socket", "urllib", "requests", "http", "urlopen":
		return "is refused: a rule cannot open a socket"
	case "defclass", "try", "raise", "with", "yield", "await", "global", "nonlocal", "del", "assert", "else":
		return "is not in the supported subset of Hy"
	}
	return ""
}

// checkPredicate finds what can be known to be wrong with a call before it runs.
func (c *compiler) checkPredicate(head form, args []form) {
	name := mangle(head.text)
	if !slices.ContainsFunc(facts.Names(), func(s facts.Signature) bool { return s.Name == name }) {
		return
	}
	values := make([]string, len(args))
	for i, arg := range args {
		switch arg.kind {
		case unpack:
			return
		case text, integer, decimal:
			values[i] = arg.text
		case symbol, expression, format:
			values[i] = facts.Any
		default:
			c.fail(arg, "%s takes strings and numbers, by position", head.text)
			return
		}
	}
	err := facts.Check(name, values...)
	// The investigation may come first, under any name.
	if len(args) > 0 && args[0].kind == symbol {
		if without := facts.Check(name, values[1:]...); without == nil || args[0].text == "inv" {
			err = without
		}
	}
	if err != nil {
		c.fail(head, "%s", strings.Replace(err.Error(), name, head.text, 1))
	}
}
