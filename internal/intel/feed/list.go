package feed

import (
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
)

const formList stix.Form = "list"

// listFormat reads a value a line, or a hosts file.
func listFormat() format {
	return format{
		name:    List,
		forms:   []stix.Form{formList},
		refuses: []appearance{looksBinary, looksMarkup, looksHTML, looksJSON, looksTable, looksProse},
		survey: func(text io.Reader, o Options, l stix.Limits) (stix.Layout, error) {
			n, err := count(indicatorEntries(readList(text), o, 0), l)
			return stix.Layout{Form: formList, Count: n}, err
		},
		entries: func(text io.Reader, _ stix.Layout, o Options, _ stix.Limits, from int) iter.Seq2[stix.Entry, error] {
			return indicatorEntries(readList(text), o, from)
		},
	}
}

func readList(text io.Reader) iter.Seq2[listed, error] {
	return func(yield func(listed, error) bool) {
		for lines := newLineReader(text); ; {
			line, err := lines.next()
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(listed{}, err)
				}
				return
			}
			values, ok := valuesOfLine(line.text)
			if !ok && !yield(listed{rejection: rejectLine(notAValue, line.number, "it is "+noValue)}, nil) {
				return
			}
			for _, v := range values {
				if !yield(listed{Value: v, recoded: line.recoded}, nil) {
					return
				}
			}
		}
	}
}

// valuesOfLine gives no values, and true, for a blank line, a comment, and what every hosts file says of its own machine.
func valuesOfLine(text string) (values []value.Value, ok bool) {
	text = withoutComment(unquote(text))
	if text == "" {
		return nil, true
	}
	if names, isHosts := namesOfHostsLine(text); isHosts {
		for _, name := range slices.DeleteFunc(names, isOwnName) {
			v := value.Parse(name)
			if v.Kind == "" {
				return nil, false
			}
			values = append(values, v)
		}
		return values, true
	}
	values = valuesOf(text)
	return values, values != nil || isOwnName(text)
}

// withoutComment cuts at # or ;. Within a URL they begin a comment only after a space.
func withoutComment(text string) string {
	inURL := false
	for at := range len(text) {
		if text[at] != '#' && text[at] != ';' {
			continue
		}
		if at == 0 || text[at-1] == ' ' || text[at-1] == '\t' {
			return trim(text[:at])
		}
		if inURL = inURL || value.Parse(text[:at]).Kind == value.URL; !inURL {
			return text[:at]
		}
	}
	return text
}

// namesOfHostsLine returns the names that a line sends to an address which leads nowhere.
func namesOfHostsLine(text string) ([]string, bool) {
	end := strings.IndexAny(text, " \t")
	if end < 0 {
		return nil, false
	}
	first, _, _ := strings.Cut(text[:end], "%") // fe80::1%lo0
	address, names := value.Parse(first), strings.Fields(value.Refang(text[end:]))
	network, ok := address.Network()
	if !ok || !network.IsSingleIP() || !address.IsReserved() || len(names) == 0 || names[0] == "-" {
		return nil, false
	}
	return names, true
}

func isOwnName(name string) bool {
	switch name = strings.ToLower(name); name {
	case "localhost", "localhost.localdomain", "localhost4", "localhost4.localdomain4", "localhost6", "localhost6.localdomain6",
		"local", "broadcasthost", "0.0.0.0":
		return true
	}
	return strings.HasPrefix(name, "ip6-") && !strings.Contains(name, ".")
}
