package feed

import (
	"io"
	"iter"

	"github.com/custody/custody/internal/intel/misp"
	"github.com/custody/custody/internal/intel/stix"
)

const formMISP stix.Form = "misp"

// mispFormat reads MISP's events and attributes.
func mispFormat() format {
	return format{
		name:       MISP,
		forms:      []stix.Form{formMISP},
		recognises: misp.Recognises,
		refuses:    []appearance{looksBinary, looksHTML, looksMarkup, looksTable, looksList, looksMixed},
		survey: func(text io.Reader, o Options, l stix.Limits) (stix.Layout, error) {
			n, err := count(mispEntries(text, stix.Layout{}, o, l, 0), l)
			return stix.Layout{Form: formMISP, Count: n}, err
		},
		entries: mispEntries,
	}
}

func mispEntries(text io.Reader, _ stix.Layout, o Options, l stix.Limits, from int) iter.Seq2[stix.Entry, error] {
	return func(yield func(stix.Entry, error) bool) {
		level, _ := o.level() // the table has checked it
		index := -1
		for item, err := range misp.Items(text, misp.Sender{ID: o.Sender, TLP: level}, l) {
			if index++; index < from && err == nil {
				continue
			}
			entry := stix.Entry{Index: index, Rejection: item.Rejection, Part: item.Part, PartModified: item.PartModified}
			if item.Object != nil {
				entry.ID, entry.Object = item.Object.ID(), finished(item.Object)
			}
			if !yield(entry, err) {
				return
			}
		}
	}
}
