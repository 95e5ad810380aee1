package pattern

import (
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

const (
	instant = `\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])T(?:[01]\d|2[0-3]):[0-5]\d:(?:[0-5]\d|60)(?:\.\d+)?Z`
	base64  = `[A-Za-z0-9+/]`
)

// grammar is built on first use, since most processes never need it.
var grammar = sync.OnceValue(func() *participle.Parser[observations] {
	// The first rule that matches wins. Rules in lower case are dropped.
	tokens := lexer.MustSimple([]lexer.SimpleRule{
		{Name: "space", Pattern: `[\s\v\x{85}\p{Z}]+`},
		{Name: "Mark", Pattern: `[\[\]():,*]`},
		{Name: "String", Pattern: `'(?:[^'\\]|\\['\\])*'`},
		{Name: "Equal", Pattern: `==?`},
		{Name: "Time", Pattern: `t'` + instant + `'`},
		{Name: "Hex", Pattern: `h'(?:[0-9A-Fa-f]{2})*'`},
		{Name: "Binary", Pattern: `b'(?:` + base64 + `{4})*(?:` + base64 + `{4}|` + base64 + `{3}=|` + base64 + `{2}==)'`},
		{Name: "Hyphenated", Pattern: `[A-Za-z_]\w*-[\w-]*`},
		{Name: "Name", Pattern: `[A-Za-z_]\w*`},
		{Name: "Float", Pattern: `\+?\d*\.\d+`},
		{Name: "Dot", Pattern: `\.`},
		{Name: "Int", Pattern: `\+?(?:0|[1-9]\d*)`},
		{Name: "NegativeFloat", Pattern: `-\d*\.\d+`},
		{Name: "NegativeInt", Pattern: `-(?:0|[1-9]\d*)`},
		{Name: "Unequal", Pattern: `!=|<>`},
		{Name: "Order", Pattern: `[<>]=?`},
		{Name: "comment", Pattern: `/\*(?s:.*?)\*/|//[^\r\n]*`},
	})
	// One token decides every choice. Without backtracking, time is linear and an error is reported where it is.
	return participle.MustBuild[observations](participle.Lexer(tokens), participle.UseLookahead(0))
})

// Precedence does not change what is valid, so operators form flat lists, and only parentheses make the parser recurse.
type observations struct {
	First     observation   `parser:"@@"`
	Operators []string      `parser:"( @('AND' | 'OR' | 'FOLLOWEDBY')"`
	Rest      []observation `parser:"  @@ )*"`
}

type observation struct {
	Comparisons *comparisons  `parser:"( '[' @@ ']'"`
	Group       *observations `parser:"| '(' @@ ')' )"`
	Qualifiers  []qualifier   `parser:"@@*"`
}

// STIX 2.0 writes the times of START and STOP as plain strings.
type qualifier struct {
	Pos  lexer.Position
	Kind string `parser:"@'WITHIN' (Int | Float) 'SECONDS' | @'REPEATS' Int 'TIMES' | @'START' (Time | String) 'STOP' (Time | String)"`
}

type comparisons struct {
	First     comparison   `parser:"@@"`
	Operators []string     `parser:"( @('AND' | 'OR')"`
	Rest      []comparison `parser:"  @@ )*"`
}

func (c *comparisons) list() []comparison { return append([]comparison{c.First}, c.Rest...) }

type comparison struct {
	Group  *comparisons `parser:"  '(' @@ ')'"`
	Exists *path        `parser:"| 'NOT'? 'EXISTS' @@"`
	Test   *test        `parser:"| @@"`
}

type test struct {
	Path    path      `parser:"@@"`
	Not     bool      `parser:"@'NOT'?"`
	Equal   []literal `parser:"( Equal @@ | 'ISSUBSET' (?= String) @@ | 'IN' '(' (@@ (',' @@)*)? ')'"`
	Unequal []literal `parser:"| Unequal @@"`
	Other   bool      `parser:"| @Order (String | Int | Float | NegativeInt | NegativeFloat | Time | Hex | Binary) | @('LIKE' | 'MATCHES' | 'ISSUPERSET') String )"`
}

type path struct {
	Type  string   `parser:"@(Name | Hyphenated) ':'"`
	Steps []string `parser:"@(Name | String) (Dot @(Name | String) | '[' (Int | NegativeInt | '*') ']')*"`
}

type literal struct {
	Pos    lexer.Position
	Quoted string `parser:"@String | Int | Float | NegativeInt | NegativeFloat | Time | Hex | Binary | 'true' | 'false'"`
}
