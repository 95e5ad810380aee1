package feed

import "github.com/custody/custody/internal/intel/stix"

// stixFormat reads a bundle, a TAXII envelope, an array of objects or one object.
// It takes every body, so that one of no format is refused with the place where it stops being STIX.
func stixFormat() format {
	return format{
		forms:      []stix.Form{stix.FormBundle, stix.FormArray, stix.FormObject},
		recognises: func([]byte) bool { return true },
		survey:     stix.Survey,
		entries:    stix.Entries,
	}
}
