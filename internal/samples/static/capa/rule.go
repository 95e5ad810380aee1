package capa

// rule is a parsed rule. Fields that are exported here and in node are the ones
// that MarshalBinary carries.
type rule struct {
	Name, Namespace string
	Attack          []string
	Hidden          bool
	Root            node
}

// node is a statement or a feature.
type node struct {
	Op       op
	Text     string
	Needles  []string // every string that matches a pattern contains one of these
	Min, Max int
	Children []node

	pattern int // the place of a string feature in Rules.patterns
}

type op uint8

const (
	opUnsupported op = iota // needs disassembly, .NET metadata or a trace
	opAtLeast               // Min of the children hold: and, or, optional, N or more
	opNot
	opSubscope // the child holds within a function, block or instruction
	opCount    // the child occurs from Min to Max times
	opMatch
	opFormat
	opOS
	opArch
	opAPI
	opImport
	opExport
	opSection
	opString
	opSubstring
	opRegex
)

// symbol is a name in one of a file's tables.
type symbol struct {
	table op
	name  string
}

// symbol is what a feature looks up. An import stands in for a call.
func (n *node) symbol() symbol {
	if n.Op == opAPI {
		return symbol{opImport, n.Text}
	}
	return symbol{n.Op, n.Text}
}
