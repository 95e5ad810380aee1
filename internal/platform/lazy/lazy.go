// Package lazy puts off work that every start of the program, and of each confined child, would otherwise pay for.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles an expression when it is first used, and panics then if it is not valid.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
