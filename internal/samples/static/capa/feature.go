package capa

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// unbounded is the upper end of a range that has none.
const unbounded = math.MaxInt32

func parseFeature(key, value string) (node, error) {
	if counted, ok := enclosed(key, "count(", ")"); ok {
		return parseCount(counted, withoutDescription(value))
	}
	if value == "" {
		return node{}, fmt.Errorf("%s has no value", key)
	}
	name := withoutDescription(value)
	switch key {
	case "string":
		if expr, ok := enclosed(value, "/", "/"); ok {
			return parseRegex("(?s)", expr)
		}
		if expr, ok := enclosed(value, "/", "/i"); ok {
			return parseRegex("(?si)", expr)
		}
		return node{Op: opString, Text: value, Needles: []string{value}}, nil
	case "substring":
		return node{Op: opSubstring, Text: value, Needles: []string{value}}, nil
	case "api":
		return parseAPI(name), nil
	case "import":
		return parseImport(opImport, name), nil
	case "export":
		return node{Op: opExport, Text: name}, nil
	case "section":
		return node{Op: opSection, Text: name}, nil
	case "match":
		return node{Op: opMatch, Text: name}, nil
	case "format":
		return node{Op: opFormat, Text: name}, nil
	case "os":
		return node{Op: opOS, Text: name}, nil
	case "arch":
		return node{Op: opArch, Text: name}, nil
	}
	switch family, _, _ := strings.Cut(strings.ReplaceAll(key, "[", "/"), "/"); family {
	case "number", "offset", "operand", "mnemonic", "bytes", "characteristic",
		"function-name", "namespace", "class", "property", "com":
		return node{Op: opUnsupported}, nil
	}
	return node{}, fmt.Errorf("unknown feature %q", key)
}

// parseAPI drops the library unless the function is an ordinal, as capa does:
// Windows offers one function through many libraries.
func parseAPI(name string) node {
	if _, function, ok := strings.Cut(name, "."); ok && !strings.ContainsAny(function, ".#:") {
		name = function
	}
	return parseImport(opAPI, name)
}

func parseImport(kind op, name string) node {
	if strings.Contains(name, "::") { // a .NET method
		return node{Op: opUnsupported}
	}
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		name = strings.ToLower(name[:dot]) + name[dot:]
	}
	return node{Op: kind, Text: name}
}

// parseCount reads "count(counted): times".
func parseCount(counted, times string) (node, error) {
	low, high, ok := parseRange(times)
	if !ok {
		return node{}, fmt.Errorf("count %q is not N, N or more, N or fewer, or (N, M)", times)
	}
	if counted == "basic blocks" {
		return node{Op: opUnsupported}, nil
	}
	key, rest, _ := strings.Cut(counted, "(")
	value, ok := strings.CutSuffix(rest, ")")
	if !ok {
		return node{}, fmt.Errorf("cannot count %q", counted)
	}
	feature, err := parseFeature(key, value)
	return node{Op: opCount, Min: low, Max: high, Children: []node{feature}}, err
}

func parseRange(text string) (low, high int, ok bool) {
	from, to := text, text
	if n, ok := strings.CutSuffix(text, " or more"); ok {
		from, to = n, strconv.Itoa(unbounded)
	} else if n, ok := strings.CutSuffix(text, " or fewer"); ok {
		from, to = "0", n
	} else if pair, ok := enclosed(text, "(", ")"); ok {
		from, to, _ = strings.Cut(pair, ",")
	}
	l, lowErr := strconv.ParseUint(strings.TrimSpace(from), 0, 31)
	h, highErr := strconv.ParseUint(strings.TrimSpace(to), 0, 31)
	return int(l), int(h), lowErr == nil && highErr == nil && l <= h
}

// withoutDescription drops an inline description.
func withoutDescription(value string) string {
	value, _, _ = strings.Cut(value, " = ")
	return value
}

func enclosed(text, before, after string) (string, bool) {
	text, opened := strings.CutPrefix(text, before)
	text, closed := strings.CutSuffix(text, after)
	return text, opened && closed
}
