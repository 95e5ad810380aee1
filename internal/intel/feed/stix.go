package feed

import (
	"io"
	"iter"

	"github.com/custody/custody/internal/intel/stix"
)

// stixFormat reads a bundle, a TAXII envelope, an array of objects, one object, or one object a line.
// It takes every body, so that one of no format is refused with the place where it stops being STIX.
func stixFormat() format {
	return format{
		name:       STIX,
		forms:      []stix.Form{stix.FormBundle, stix.FormArray, stix.FormObject, stix.FormLines},
		recognises: func([]byte) bool { return true },
		survey:     func(text io.Reader, _ Options, l stix.Limits) (stix.Layout, error) { return stix.Survey(text, l) },
		entries: func(text io.Reader, layout stix.Layout, _ Options, l stix.Limits, from int) iter.Seq2[stix.Entry, error] {
			return stix.Entries(text, layout.Form, l, from)
		},
	}
}
