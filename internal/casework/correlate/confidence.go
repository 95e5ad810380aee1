package correlate

import "github.com/custody/custody/internal/intel/stix"

// EdgeConfidence is how sure an edge of a graph is, from 0 to 1: the stated percentage, or else what its link type implies.
func EdgeConfidence(stated *int, link stix.LinkType) float64 {
	switch {
	case stated != nil:
		return float64(*stated) / 100
	case link == stix.Confirmed:
		return 1
	case link == stix.Inferred:
		return 0.7
	}
	return 0.3
}
