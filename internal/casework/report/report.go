// Package report decides what a report says and how it looks.
//
// [Draft] is a pure function of its arguments, parses each object once, and says only what the
// evidence says. Prose is capped, and the evidence table is whole. Analysts' notes are never quoted.
//
// In every format, foreign text stays text and the number of withheld objects is stated. In prose and
// tables, drafted network values are defanged and are never links.
package report

import (
	"strings"
	"time"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/input"
)

// Type says whom a report is for, which sets its depth and order.
type Type string

// The types.
const (
	// Tactical is for defenders, and leads with indicators.
	Tactical Type = "tactical"
	// Operational is for those who plan a response, and leads with actors and their methods.
	Operational Type = "operational"
	// Strategic is short, and leads with judgements.
	Strategic Type = "strategic"
)

// ParseType reads a type in any letter case. None, and technical, are tactical; executive is strategic.
func ParseType(field, s string) (Type, error) {
	switch stix.FoldName(s) {
	case "", "technical":
		return Tactical, nil
	case "executive":
		return Strategic, nil
	}
	return input.Enum(field, s, Tactical, Operational, Strategic)
}

// Sections are the content of a report. The texts are Markdown, which an analyst may edit.
type Sections struct {
	ExecutiveSummary string   `json:"executive_summary"`
	KeyFindings      string   `json:"key_findings"`
	Evidence         Evidence `json:"evidence"`
	GapsAndCaveats   string   `json:"gaps_and_caveats"`
	Judgements       string   `json:"judgements"`
	Recommendations  string   `json:"recommendations"`
}

// Evidence is every filed object that the report's TLP allows, and the number of those that it does not.
type Evidence struct {
	Items    []Item `json:"items"`
	Withheld int    `json:"withheld"`
	// Unmarked counts the items that have no TLP. The first release did not.
	Unmarked *int `json:"unmarked,omitzero"`
}

// Item is a filed object. It is data for programs: nothing in it is escaped or defanged.
type Item struct {
	ID       string        `json:"id"`
	Type     string        `json:"type"`
	Label    string        `json:"label"`
	Origin   stix.Origin   `json:"origin"`
	LinkType stix.LinkType `json:"link_type"`
	// Values are the addresses, domains, URLs and hashes that the object holds.
	Values []string `json:"values,omitempty"`
	// Lapsed is revoked, expired or withdrawn, for an object that was so when the report was drafted.
	Lapsed string `json:"lapsed,omitempty"`
}

// Report is a draft or a published report.
type Report struct {
	ID, InvestigationID, Title string
	// Status is draft or published.
	Status string
	// Author and Publisher are users' names.
	Author, Publisher string
	SHA256            string
	Type              Type
	TLP               stix.TLP
	// Sequence is that of the last event that the report rests on.
	Sequence                          int64
	CreatedAt, UpdatedAt, PublishedAt time.Time
	Sections                          Sections
}

func (r Report) published() bool { return r.Status == "published" }

// marking is the TLP as FIRST spells it, or "".
func (r Report) marking() string {
	if r.TLP == stix.NoTLP {
		return ""
	}
	return "TLP:" + strings.ToUpper(r.TLP.String())
}
