package hy

import (
	_ "embed"
	"fmt"
	"maps"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"github.com/custody/custody/internal/detection/rules/facts"
)

const (
	// maxDepth is the most calls in progress, as in Python.
	maxDepth = 1000
	// traceKey finds the facts.Trace in a thread.
	traceKey = "trace"
)

//go:embed prelude.star
var prelude string

// runtime is every name that compiled code may use, frozen. A builtin is there twice: under its
// own name, which a rule may take over, and after an underscore, for the compiler.
var runtime = sync.OnceValue(func() starlark.StringDict {
	public := operators()
	for _, name := range strings.Fields("abs bool chr dict ord range") {
		public[name] = starlark.Universe[name]
	}
	for _, b := range []*starlark.Builtin{printer("str"), printer("repr"), numberParser("int"), numberParser("float")} {
		public[b.Name()] = b
	}
	for _, signature := range facts.Names() {
		public[signature.Name] = predicate(signature.Name)
	}
	all := starlark.StringDict{
		"_check_depth": starlark.NewBuiltin("call", checkDepth), "_check_size": starlark.NewBuiltin("list", checkSize),
		"_add": public[mangle("+")], "_split_lines": starlark.NewBuiltin("splitlines", splitLines),
		"_str": public["str"], "_int": public["int"], "_float": public["float"],
	}
	defined, err := starlark.ExecFileOptions(dialect(), &starlark.Thread{}, "prelude", prelude, maps.Clone(all))
	if err != nil {
		panic(err) // The prelude is part of the program.
	}
	for name, value := range defined {
		if builtin, ok := strings.CutPrefix(name, "hy_"); ok {
			public[builtin] = value
		} else {
			all[name] = value
		}
	}
	for name, value := range public {
		all[name], all["_"+name] = value, value
	}
	return all
})

func checkDepth(thread *starlark.Thread, _ *starlark.Builtin, _ starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	if thread.CallStackDepth() > maxDepth {
		return nil, fmt.Errorf("the rule went past the recursion limit of %d calls", maxDepth)
	}
	return starlark.None, nil
}

// checkSize returns its argument, if there is room to copy it. A range is small until then.
func checkSize(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	return args[0], checkValueSize(sizeOf(args[0]))
}

func predicate(name string) *starlark.Builtin {
	written := strings.ReplaceAll(name, "_", "-")
	return positional(written, func(thread *starlark.Thread, args starlark.Tuple) (starlark.Value, error) {
		var values []string
		for i, arg := range args {
			switch arg := arg.(type) {
			case starlark.String:
				values = append(values, string(arg))
			case starlark.Int, starlark.Float:
				values = append(values, arg.String())
			default:
				_, isInvestigation := arg.(investigation)
				noMaximum := arg == starlark.None && name == "count_indicators" && len(values) == 1
				if (!isInvestigation || i > 0) && !noMaximum {
					return nil, fmt.Errorf("%s takes strings and numbers, and was given %s", written, arg.Type())
				}
			}
		}
		detail, err := thread.Local(traceKey).(*facts.Trace).Ask(name, values...)
		return starlark.Bool(detail.Matched), err
	})
}

// positional makes a builtin that takes no keywords.
func positional(name string, do func(*starlark.Thread, starlark.Tuple) (starlark.Value, error)) *starlark.Builtin {
	return starlark.NewBuiltin(name,
		func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
			if len(named) > 0 {
				return nil, fmt.Errorf("%s takes no keywords", name)
			}
			return do(thread, args)
		})
}
