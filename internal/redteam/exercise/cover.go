package exercise

import (
	"strings"
	"time"

	"github.com/custody/custody/internal/intel/attack"
)

// Cover is what stands against one technique.
type Cover struct {
	TechniqueID, Name string
	// Rules are the active ones that name it or its parent.
	Rules []CoveringRule
	// Emulation is nil if none was conclusive.
	Emulation *Standing
	// LastAlertAt is when an alert of a rule that names it or its parent last matched.
	LastAlertAt *time.Time
}

// CoveringRule is an active rule.
type CoveringRule struct{ ID, Name string }

// StandingFor returns that of the technique, or else the latest of its parent's and its sub-techniques', which emulation lets stand in.
func StandingFor(technique string, standings []Standing) (found *Standing) {
	for i, s := range standings {
		if s.TechniqueID == technique {
			return &standings[i]
		}
		related := attack.Covers(s.TechniqueID, technique) || attack.Covers(technique, s.TechniqueID)
		if related && (found == nil || s.DecidedAt.After(found.DecidedAt)) {
			found = &standings[i]
		}
	}
	return found
}

// CoverLayer draws the techniques that someone uses on the ATT&CK matrix.
func CoverLayer(user string, covers []Cover) Layer {
	layer := Navigator(nil)
	layer.Name, layer.Description = user+": detection coverage", "The techniques that "+user+" uses, and the active rules that name each."
	unwatched, watched := LayerLegendItem{"No active rule", legend()[legendOpen].Color}, LayerLegendItem{"An active rule", legend()[legendRule].Color}
	layer.LegendItems = []LayerLegendItem{unwatched, watched}
	for _, cover := range covers {
		drawn := LayerTechnique{TechniqueID: cover.TechniqueID, Color: unwatched.Color, Comment: unwatched.Label + "."}
		var names []string
		for _, rule := range cover.Rules {
			names = append(names, rule.Name)
		}
		if names != nil {
			drawn.Color, drawn.Comment = watched.Color, "Named by "+strings.Join(names, ", ")+"."
		}
		if cover.Emulation != nil {
			drawn.Metadata = cover.Emulation.metadata()
		}
		layer.Techniques = append(layer.Techniques, drawn)
	}
	return layer
}
