// Package pattern parses the STIX patterning language, 2.0 and 2.1 alike, to find the values that a pattern looks for.
// It does not match patterns against observations.
//
// Any text is safe to pass: length and nesting are bounded before the recursive parser sees it.
// Errors give a position and quote nothing.
package pattern

import (
	"errors"
	"fmt"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The limits leave room for a list of 20,000 hashes joined by OR.
const (
	maxLength = 2 << 20
	maxTokens = 250_000
	maxDepth  = 64
)

// Equality is a string that a property is to equal, by = or as a member of an IN list, or a range that it is to lie in.
type Equality struct {
	// Type is the observable's type, such as network-traffic.
	Type string
	// Path holds at least one property name, unquoted and without list indexes: dst_ref, value.
	Path  []string
	Value string
	// Offset is that of the value's opening quote, in bytes.
	Offset int
	// Alone is set if the value by itself satisfies the pattern, but for a type or a port that it may state too.
	Alone bool
}

// Parse checks a pattern and returns its equalities in order. Negated comparisons yield none.
func Parse(source string) ([]Equality, error) {
	if len(source) > maxLength {
		return nil, fmt.Errorf("the pattern is longer than the limit of %d MiB", maxLength>>20)
	}
	if equality, ok := parseSingle(source); ok {
		return []Equality{equality}, nil
	}
	return parseFully(source)
}

// Quote returns s as a string literal of the language.
func Quote(s string) string {
	return "'" + strings.ReplaceAll(strings.ReplaceAll(s, `\`, `\\`), `'`, `\'`) + "'"
}

func unquote(literal string) string {
	content := literal[1 : len(literal)-1]
	if !strings.Contains(content, `\`) {
		return content
	}
	var out strings.Builder
	for i := 0; i < len(content); i++ {
		if content[i] == '\\' {
			i++
		}
		out.WriteByte(content[i])
	}
	return out.String()
}

func parseFully(source string) ([]Equality, error) {
	parser := grammar()
	unbounded, err := parser.Lexer().Lex("", strings.NewReader(source))
	if err != nil {
		return nil, explain(err)
	}
	tokens, err := lexer.Upgrade(&bounded{tokens: unbounded})
	if err != nil {
		return nil, explain(err)
	}
	tree, err := parser.ParseFromLexer(tokens)
	if err != nil {
		return nil, explain(err)
	}
	return tree.equalities(nil, true)
}

// explain rewords the parser's errors, which quote the input at any length.
func explain(err error) error {
	if unexpected, ok := errors.AsType[*participle.UnexpectedTokenError](err); ok && unexpected.Unexpected.EOF() {
		return fmt.Errorf("the pattern ends too early, at byte %d", unexpected.Position().Offset)
	}
	if syntax, ok := errors.AsType[participle.Error](err); ok {
		return fmt.Errorf("the pattern does not follow the STIX grammar at byte %d", syntax.Position().Offset)
	}
	return err
}

// bounded passes tokens on until there are too many or they nest too deep.
type bounded struct {
	tokens       lexer.Lexer
	count, depth int
}

func (b *bounded) Next() (lexer.Token, error) {
	token, err := b.tokens.Next()
	switch token.Value {
	case "(":
		b.depth++
	case ")":
		b.depth--
	}
	b.count++
	switch {
	case b.depth > maxDepth:
		return token, fmt.Errorf("the pattern nests deeper than the limit of %d at byte %d", maxDepth, token.Pos.Offset)
	case b.count > maxTokens:
		return token, fmt.Errorf("the pattern passes the limit of %d tokens at byte %d", maxTokens, token.Pos.Offset)
	}
	return token, err
}
