package capa

import (
	"path"
	"strings"
)

// minString is the length of the shortest string that static analysis extracts.
const minString = 4

// file answers questions about the features of one file.
type file struct {
	Features
	patterns *patterns
	symbols  map[symbol]int
	strings  []int // matches by pattern; nil until a rule asks
	dotnet   bool
}

func newFile(r *Rules, features Features) *file {
	f := &file{Features: features, patterns: r.patterns, symbols: map[symbol]int{}}
	note := func(table op, name string) {
		if s := (symbol{table, name}); r.symbols[s] {
			f.symbols[s]++
		}
	}
	for library, names := range features.Imports {
		library = strings.ToLower(strings.TrimSuffix(library, path.Ext(library)))
		f.dotnet = f.dotnet || library == "mscoree"
		for _, name := range names {
			note(opImport, name)
			note(opImport, library+"."+name)
			if plain := f.plainName(name); plain != name {
				note(opImport, plain)
				note(opImport, library+"."+plain)
			}
		}
	}
	for _, name := range features.Exports {
		note(opExport, name)
	}
	for _, name := range features.Sections {
		note(opSection, name)
	}
	return f
}

// plainName is the other name by which a rule may know an import.
func (f *file) plainName(name string) string {
	switch f.Format {
	case "elf":
		name, _, _ = strings.Cut(name, "@")
		return name
	case "macho":
		return strings.TrimPrefix(name, "_")
	}
	if n, ok := strings.CutPrefix(name, "ord"); ok && n != "" && strings.Trim(n, "0123456789") == "" {
		return "#" + n
	}
	if strings.HasSuffix(name, "A") || strings.HasSuffix(name, "W") {
		return name[:len(name)-1]
	}
	return name
}

// matchesPlatform answers a feature about the format, system or architecture.
func (f *file) matchesPlatform(n *node) truth {
	var actual string
	switch n.Op {
	case opFormat:
		return truthOf(n.Text == f.Format || n.Text == "dotnet" && f.dotnet)
	case opOS:
		actual = f.OS
	default:
		actual = f.Arch
	}
	switch {
	case n.Text == "any":
		return yes
	case actual == "", actual == "linux" && n.Text == "android":
		return unknown
	}
	return truthOf(n.Text == actual)
}

// occurrences bounds how often a symbol or a string occurs.
func (f *file) occurrences(n *node) (low, high int) {
	switch n.Op {
	case opAPI, opImport, opExport, opSection:
		found := f.symbols[n.symbol()]
		switch {
		case found == 0 && f.Format == "": // no table was read
			return 0, unbounded
		case found > 0 && n.Op == opAPI: // an import does not say how often it is called
			return 1, unbounded
		}
		return found, found
	case opString, opSubstring, opRegex:
		found := f.matching(n.pattern)
		if found == 0 && (n.Op == opRegex || extractable(n.Text)) {
			return 0, 0
		}
		return found, unbounded // repeats may have been dropped
	}
	return 0, unbounded
}

func (f *file) matching(id int) int {
	if p := f.patterns.all[id]; !p.indexed {
		return p.count(f.Strings)
	}
	if f.strings == nil {
		f.strings = f.patterns.scan(f.Strings)
	}
	return f.strings[id]
}

// extractable reports whether text would be among the strings of a file that held it.
func extractable(text string) bool {
	return len(text) >= minString && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}
