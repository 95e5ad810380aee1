package hy

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

const (
	// maxValueBytes bounds one string or list, so that the usual runaways fail with their line.
	maxValueBytes = 128 << 20
	// maxIntegerBits keeps one multiplication short, as nothing can interrupt it.
	maxIntegerBits = 1 << 20
	elementBytes   = 16
)

type operation func(x, y starlark.Value) (starlark.Value, error)

// operators returns Hy's operators as functions, by their mangled names.
func operators() starlark.StringDict {
	all := starlark.StringDict{}
	zero, one := starlark.MakeInt(0), starlark.MakeInt(1)
	for _, b := range []*starlark.Builtin{
		fold("+", binary(syntax.PLUS), zero, nil),
		fold("-", binary(syntax.MINUS), nil, zero),
		fold("*", binary(syntax.STAR), one, nil),
		fold("/", binary(syntax.SLASH), nil, one),
		fold("//", binary(syntax.SLASHSLASH), nil, nil),
		fold("%", binary(syntax.PERCENT), nil, nil),
		fold("|", binary(syntax.PIPE), zero, nil),
		fold("&", binary(syntax.AMP), nil, nil),
		fold("^", binary(syntax.CIRCUMFLEX), nil, nil),
		positional("**", powers),
		chain("=", comparison(syntax.EQL)), chain("!=", comparison(syntax.NEQ)),
		chain("<", comparison(syntax.LT)), chain("<=", comparison(syntax.LE)),
		chain(">", comparison(syntax.GT)), chain(">=", comparison(syntax.GE)),
		chain("in", contains), chain("not-in", negate(contains)),
		chain("is", identical), chain("is-not", negate(identical)),
	} {
		all[mangle(b.Name())] = b
	}
	return all
}

// fold applies an operation from the left. Where they are given, empty is the result
// of no arguments, and first is what a single argument is taken from or divides.
func fold(name string, apply operation, empty, first starlark.Value) *starlark.Builtin {
	return positional(name, func(_ *starlark.Thread, args starlark.Tuple) (result starlark.Value, err error) {
		switch {
		case len(args) == 0 && empty != nil:
			return empty, nil
		case len(args) == 1 && first != nil:
			return apply(first, args[0])
		case len(args) < 2 && empty == nil:
			return nil, fmt.Errorf("%s has too few arguments", name)
		}
		result = args[0]
		for i := 1; i < len(args) && err == nil; i++ {
			result, err = apply(result, args[i])
		}
		return result, err
	})
}

func chain(name string, holds operation) *starlark.Builtin {
	return positional(name, func(_ *starlark.Thread, args starlark.Tuple) (starlark.Value, error) {
		for i := 1; i < len(args); i++ {
			if result, err := holds(args[i-1], args[i]); err != nil || !result.Truth() {
				return result, err
			}
		}
		return starlark.True, nil
	})
}

// numeric makes a boolean the number that it is in Python.
func numeric(v starlark.Value) starlark.Value {
	switch v {
	case starlark.True:
		return starlark.MakeInt(1)
	case starlark.False:
		return starlark.MakeInt(0)
	}
	return v
}

// sizeOf estimates in bytes what a copy of a value would take.
func sizeOf(v starlark.Value) float64 {
	if s, ok := v.(starlark.String); ok {
		return float64(len(s))
	}
	return float64(max(starlark.Len(v), 0)) * elementBytes
}

func checkValueSize(bytes float64) error {
	if bytes > maxValueBytes {
		return fmt.Errorf("the rule went past the memory limit of %d MiB for one value", maxValueBytes>>20)
	}
	return nil
}

var errHugeInteger = errors.New("the rule went past the memory limit for one integer")

func binary(operator syntax.Token) operation {
	return func(x, y starlark.Value) (starlark.Value, error) {
		x, y = numeric(x), numeric(y)
		size := sizeOf(x) + sizeOf(y)
		if operator == syntax.STAR {
			m, xWhole := x.(starlark.Int)
			n, yWhole := y.(starlark.Int)
			switch {
			case xWhole && yWhole && m.BigInt().BitLen()+n.BigInt().BitLen() > maxIntegerBits:
				return nil, errHugeInteger
			case xWhole:
				size *= float64(m.Float())
			case yWhole:
				size *= float64(n.Float())
			}
		}
		if err := checkValueSize(size); err != nil {
			return nil, err
		}
		return starlark.Binary(operator, x, y)
	}
}

// powers applies ** from the right.
func powers(_ *starlark.Thread, args starlark.Tuple) (result starlark.Value, err error) {
	if len(args) < 2 {
		return nil, errors.New("** has too few arguments")
	}
	result = args[len(args)-1]
	for _, base := range slices.Backward(args[:len(args)-1]) {
		if result, err = power(numeric(base), numeric(result)); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func power(x, y starlark.Value) (starlark.Value, error) {
	base, okBase := starlark.AsFloat(x)
	exponent, okExponent := starlark.AsFloat(y)
	m, xWhole := x.(starlark.Int)
	n, yWhole := y.(starlark.Int)
	switch {
	case !okBase || !okExponent:
		return nil, fmt.Errorf("** takes numbers, and was given %s and %s", x.Type(), y.Type())
	case base == 0 && exponent < 0:
		return nil, errors.New("division by zero")
	case !xWhole || !yWhole || exponent < 0:
		return starlark.Float(math.Pow(base, exponent)), nil
	case float64(m.BigInt().BitLen()-1)*exponent > maxIntegerBits:
		return nil, errHugeInteger
	}
	return starlark.MakeBigInt(new(big.Int).Exp(m.BigInt(), n.BigInt(), nil)), nil
}

func comparison(operator syntax.Token) operation {
	return func(x, y starlark.Value) (starlark.Value, error) {
		result, err := starlark.Compare(operator, asDict(numeric(x), y), asDict(numeric(y), x))
		return starlark.Bool(result), err
	}
}

// asDict makes an object a dictionary where it is compared with one.
func asDict(v, other starlark.Value) starlark.Value {
	if o, ok := v.(object); ok && other.Type() == "dict" {
		return o.dict()
	}
	return v
}

func contains(x, y starlark.Value) (starlark.Value, error) { return starlark.Binary(syntax.IN, x, y) }

func identical(x, y starlark.Value) (starlark.Value, error) {
	if _, ok := x.(starlark.Tuple); ok { // Go cannot compare these.
		return comparison(syntax.EQL)(x, y)
	}
	return starlark.Bool(x == y), nil
}

func negate(holds operation) operation {
	return func(x, y starlark.Value) (starlark.Value, error) {
		result, err := holds(x, y)
		if err != nil {
			return nil, err
		}
		return !result.Truth(), nil
	}
}
