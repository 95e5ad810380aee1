package sigma

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// modifiers is a key such as CommandLine|windash|contains|all, taken apart.
type modifiers struct {
	field string
	// kind is the modifier that makes the values something other than text, if there is one.
	kind string
	// position is contains, startswith, endswith or empty.
	position string
	// transforms are windash and the encodings, in their order.
	transforms []string
	// flags are those of a regular expression.
	flags      string
	all, cased bool
}

func parseKey(key string) (modifiers, error) {
	names := strings.Split(key, "|")
	m, chain := modifiers{field: names[0]}, names[1:]
	if len(m.field) > maxFieldName {
		return m, fmt.Errorf("the field's name is longer than %d bytes", maxFieldName)
	}
	for i, name := range chain {
		if slices.Contains(chain[:i], name) {
			return m, fmt.Errorf("the modifier %s is repeated", name)
		}
		fits, err := m.add(name)
		if err != nil {
			return m, err
		} else if !fits {
			return m, fmt.Errorf("the modifier %s cannot follow %s", name, strings.Join(names[:i+1], "|"))
		}
	}
	if m.field == anyField && (m.kind == "exists" || m.kind == "fieldref") {
		return m, fmt.Errorf("the modifier %s needs a field", m.kind)
	}
	return m, nil
}

// add appends a modifier to the chain, and reports whether it may stand there.
func (m *modifiers) add(name string) (fits bool, _ error) {
	textual := m.kind == "" || m.kind == "fieldref"
	switch name {
	case "all":
		fits, m.all = true, true
	case "cased":
		fits, m.cased = textual || m.kind == "re" && !strings.Contains(m.flags, "i"), true
	case "contains", "startswith", "endswith":
		// A regular expression is found anywhere as it is.
		fits, m.position = m.position == "" && (textual || m.kind == "re" && name == "contains"), name
	case "windash":
		fits, m.transforms = m.kind == "" && len(m.transforms) == 0, append(m.transforms, name)
	case "wide", "utf16", "utf16le", "utf16be":
		fits = m.kind == "" && m.position == "" && !slices.ContainsFunc(m.transforms, isUTF16)
		m.transforms = append(m.transforms, name)
	case "base64", "base64offset":
		fits, m.transforms = m.kind == "" && m.position == "", append(m.transforms, name)
	case "re", "cidr", "exists", "fieldref", "lt", "lte", "gt", "gte":
		fits, m.kind = m.kind == "" && m.position == "" && len(m.transforms) == 0, name
	case "i", "ignorecase":
		fits, m.flags = m.kind == "re" && !m.cased, m.flags+"i"
	case "m", "multiline":
		fits, m.flags = m.kind == "re", m.flags+"m"
	case "s", "dotall":
		fits, m.flags = m.kind == "re", m.flags+"s"
	case "expand":
		return false, errors.New("placeholders (the modifier expand) are not supported: write the values out")
	default:
		return false, fmt.Errorf("the modifier %.40q is not supported", name)
	}
	return fits, nil
}

func isUTF16(modifier string) bool { return modifier == "wide" || strings.HasPrefix(modifier, "utf16") }
