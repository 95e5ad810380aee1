package exercise

import (
	"strings"
	"time"
)

// Layer is an ATT&CK Navigator layer, in format 4.5.
type Layer struct {
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Domain      string            `json:"domain"`
	Versions    LayerVersions     `json:"versions"`
	Layout      LayerLayout       `json:"layout"`
	Techniques  []LayerTechnique  `json:"techniques"`
	LegendItems []LayerLegendItem `json:"legendItems"`
}

// LayerVersions names the ATT&CK release, the oldest Navigator that reads the layer, and the format.
type LayerVersions struct {
	Attack    string `json:"attack"`
	Navigator string `json:"navigator"`
	Layer     string `json:"layer"`
}

// LayerLayout says how the Navigator first draws the matrix.
type LayerLayout struct {
	ShowID                bool   `json:"showID"`
	ExpandedSubtechniques string `json:"expandedSubtechniques"`
}

// LayerTechnique colours one technique, under every tactic that it has.
type LayerTechnique struct {
	TechniqueID string          `json:"techniqueID"`
	Color       string          `json:"color"`
	Comment     string          `json:"comment"`
	Metadata    []LayerMetadata `json:"metadata"`
}

// LayerMetadata is a line of a technique's tooltip.
type LayerMetadata struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// LayerLegendItem says what a colour means.
type LayerLegendItem struct {
	Label string `json:"label"`
	Color string `json:"color"`
}

// legendEntry is one of the ways in which a layer shows a technique.
type legendEntry int

const (
	legendRegressed legendEntry = iota
	legendOpen
	legendRule
	legendAlert
	legendBlocked
)

// legend is indexed by shade. Its colours stay apart under the common forms of colour blindness.
func legend() []LayerLegendItem {
	return []LayerLegendItem{
		legendRegressed: {"Regressed", "#d55e00"},
		legendOpen:      {"Open", "#e69f00"},
		legendRule:      {"Closed by a rule", "#56b4e9"},
		legendAlert:     {"Closed by an alert", "#009e73"},
		legendBlocked:   {"Blocked", "#bbbbbb"},
	}
}

// Navigator draws the standings on the ATT&CK matrix. A technique that was never tested stays blank.
func Navigator(standings []Standing) Layer {
	layer := Layer{
		Name:        "Custody detection coverage",
		Description: "The latest conclusive emulation of each technique. A rule's match proves the rule, and an alert proves the pipeline.",
		Domain:      "enterprise-attack",
		Versions:    LayerVersions{Attack: "18", Navigator: "4.9.0", Layer: "4.5"},
		Layout:      LayerLayout{ShowID: true, ExpandedSubtechniques: "annotated"},
		Techniques:  make([]LayerTechnique, len(standings)),
		LegendItems: legend(),
	}
	for i, s := range standings {
		item := layer.LegendItems[s.legendEntry()]
		layer.Techniques[i] = LayerTechnique{
			TechniqueID: s.TechniqueID, Color: item.Color,
			Comment: item.Label + ". " + describeStatus(s.Status, s.DetectedBy), Metadata: s.metadata(),
		}
	}
	return layer
}

func (s Standing) legendEntry() legendEntry {
	switch {
	case s.State == Regressed:
		return legendRegressed
	case s.State == Open:
		return legendOpen
	case s.Status == Blocked:
		return legendBlocked
	case len(detectors(s.DetectedBy, ByAlert)) > 0:
		return legendAlert
	}
	return legendRule
}

func (s Standing) metadata() []LayerMetadata {
	lines := []LayerMetadata{{"state", s.State}, {"status", s.Status}}
	for _, kind := range []string{ByRule, ByAlert} {
		if names := detectors(s.DetectedBy, kind); len(names) > 0 {
			lines = append(lines, LayerMetadata{kind, strings.Join(names, ", ")})
		}
	}
	return append(lines, LayerMetadata{"run_id", s.RunID}, LayerMetadata{"decided_at", s.DecidedAt.UTC().Format(time.RFC3339)})
}
