package feed

import (
	"slices"
	"strings"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
)

// The names of the formats.
const (
	STIX = "stix"
	MISP = "misp"
	List = "list"
	CSV  = "csv"
	Text = "text"
)

// Options say how a body is to be read. The zero value reads STIX, or MISP where the body shows it.
type Options struct {
	Format string
	// Column holds the values of a CSV table: its name, or its number from 1.
	Column string
	// Indicators makes the values of a text indicators, and not observables.
	Indicators bool
	// TLP marks the objects that have no level of their own.
	TLP string
	// Sender is what ids are derived from: the source's id, or else who sent the body.
	Sender string
}

// Check refuses options that name no format or no level, or that do not go together. It returns them in their usual spelling.
func (o Options) Check() (Options, error) { return formats().check(o) }

func (t table) check(o Options) (Options, error) {
	o.Format, o.Column = strings.ToLower(strings.TrimSpace(o.Format)), strings.TrimSpace(o.Column)
	var names []string
	for _, f := range t {
		names = append(names, f.name)
	}
	switch {
	case o.Format != "" && !slices.Contains(names, o.Format):
		return o, fault.Invalid("format must be one of %s", strings.Join(slices.Sorted(slices.Values(names)), ", "))
	case o.Column != "" && o.Format != CSV:
		return o, fault.Invalid("column names the values of a table, so it needs format=csv")
	case o.Indicators && o.Format != Text && o.Format != List && o.Format != CSV:
		return o, fault.Invalid("indicators=true makes indicators of the values in prose, so it needs format=text")
	}
	level, err := o.level()
	o.TLP = level.String()
	return o, err
}

func (o Options) level() (stix.TLP, error) {
	if o.TLP == "" {
		return stix.NoTLP, nil
	}
	return stix.ParseTLP("tlp", o.TLP)
}
