package prolog

import (
	"fmt"
	"math"
	"strconv"

	"github.com/custody/custody/internal/platform/jsonscan"
)

// number is a number as Prolog writes it.
type number string

// appendTerm writes a compound term in ASCII. An argument is a number, or a string, which becomes an atom.
func appendTerm(dst []byte, name string, args ...any) []byte {
	dst = append(dst, name...)
	separator := byte('(')
	for _, arg := range args {
		dst, separator = append(dst, separator), ','
		switch arg := arg.(type) {
		case number:
			dst = append(dst, arg...)
		case string:
			dst = appendAtom(dst, arg)
		}
	}
	return append(dst, ')')
}

func appendAtom(dst []byte, text string) []byte {
	dst = append(dst, '\'')
	for _, r := range text {
		if r < ' ' || r > '~' || r == '\'' || r == '\\' {
			dst = fmt.Appendf(dst, `\x%x\`, r)
		} else {
			dst = append(dst, byte(r))
		}
	}
	return append(dst, '\'')
}

// scalar returns text, a number, true or false as an argument of appendTerm.
func scalar(value jsonscan.Value) (any, bool) {
	if text, ok := value.Text(); ok {
		return text, true
	}
	if n, ok := numberOf(value); ok {
		return n, true
	}
	if raw := value.Raw(); string(raw) == "true" || string(raw) == "false" {
		return string(raw), true
	}
	return nil, false
}

// numberOf keeps an integer of 64 bits exact. Any other number is the nearest finite float.
func numberOf(value jsonscan.Value) (number, bool) {
	f, ok := value.Number()
	if !ok {
		return "", false
	}
	if n, err := strconv.ParseInt(string(value.Raw()), 10, 64); err == nil {
		return number(strconv.FormatInt(n, 10)), true
	}
	return number(strconv.FormatFloat(max(-math.MaxFloat64, min(f, math.MaxFloat64)), 'e', 16, 64)), true
}
