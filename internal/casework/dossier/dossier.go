// Package dossier is all that an investigation holds at one moment: what gap detection
// judges, a report is drafted from, and an export is made of.
package dossier

import (
	"slices"
	"time"

	"github.com/custody/custody/internal/casework/disclosure"
	"github.com/custody/custody/internal/intel/value"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/limiter"
)

// Dossier is one consistent reading of an investigation.
type Dossier struct {
	ID, Tenant, Title, Description, Status string
	// Owner is a user's name.
	Owner       string
	CampaignIDs []string
	// UpdatedAt is when a person last changed the investigation.
	CreatedAt, UpdatedAt time.Time
	// Sequence is that of the last event that the reading rests on.
	Sequence int64

	// Items, Hypotheses and Notes are each oldest first.
	Items      []Item
	Hypotheses []Hypothesis
	Notes      []Note
	// Seeds are the nodes that exist only in the graph, and Matches the edges that do.
	Seeds   []Seed
	Matches []Match
	// Referents are the workspace objects that are not filed, but that something here names.
	Referents []Referent

	// Analysed holds those of the filed hashes that are a completed analysis's.
	Analysed map[string]bool
	// Watched are the techniques that the tenant's active rules name.
	Watched []string
	// Undetected are the techniques whose latest conclusive emulation nothing detected.
	Undetected []string

	// Allowlist is the tenant's, and Workspace is what the disclosure check asks.
	Allowlist *value.Allowlist
	Workspace disclosure.Workspace

	// Withheld counts the filed objects that [Dossier.Disclosed] left out.
	Withheld int
	// Retracted counts those that [Dossier.WithoutRetracted] did.
	Retracted int

	// Memory is the room that it takes, if that is counted. Its copies share it.
	Memory *limiter.Permit
}

// Release lets another dossier have the memory of this one and its copies.
func (d Dossier) Release() {
	if d.Memory != nil {
		d.Memory.Release()
	}
}

// Item is a filed object in its current version.
type Item struct {
	ID, Type, Label string
	// Body is the object's JSON. It is parsed where it is needed, as a dossier can hold 100,000.
	// It is nil where [Dossier.Disclosed] found that the object cannot stand without one that is withheld.
	Body     []byte
	TLP      stix.TLP
	Origin   stix.Origin
	LinkType stix.LinkType
	// Confidence is the link's.
	Confidence *int
	FiledAt    time.Time
	stix.Standing
	// FromOutside is set unless Custody or one of its users wrote it.
	FromOutside bool
	// Severed is set for a relationship of which an analyst has unfiled an end, or of which an end is retracted.
	Severed bool
}

// Referent is a workspace object that is named but not filed.
type Referent struct {
	ID  string
	TLP stix.TLP
	// Body is set for authors and marking definitions, which travel with the objects that name them.
	Body []byte
}

// Hypothesis is an analyst's claim. Its evidence lists hold ids of items.
type Hypothesis struct {
	ID, Title, Description, Status string
	SourceReliability              string
	InformationCredibility         int
	Tags, Supporting, Refuting     []string
}

// Note is an analyst's remark. Author is a user's name.
type Note struct {
	Content, Author string
	CreatedAt       time.Time
}

// Seed is a value that an analyst started from.
type Seed struct{ ID, Type, Value string }

// Match says that Target holds a value of Source. Each is the id of an item or a seed.
type Match struct{ Source, Target string }

// Unmarked counts the items that have no TLP, and so pass every ceiling.
func (d Dossier) Unmarked() (n int) {
	for _, item := range d.Items {
		if item.TLP == stix.NoTLP && item.Body != nil {
			n++
		}
	}
	return n
}

// WithoutSevered leaves out the relationships that have lost an end, which are not withheld but say nothing any more.
func (d Dossier) WithoutSevered() Dossier {
	return d.withoutItems(func(item Item) bool { return item.Severed })
}

// WithoutRetracted leaves out the evidence that is retracted, and counts it.
func (d Dossier) WithoutRetracted() Dossier {
	kept := d.withoutItems(func(item Item) bool { return item.Retracted })
	kept.Retracted += len(d.Items) - len(kept.Items)
	return kept
}

func (d Dossier) withoutItems(unwanted func(Item) bool) Dossier {
	gone := idSet{}
	for _, item := range d.Items {
		if unwanted(item) {
			gone[item.ID] = true
		}
	}
	d.Items = slices.DeleteFunc(slices.Clone(d.Items), unwanted)
	d.Matches = slices.DeleteFunc(slices.Clone(d.Matches), func(m Match) bool { return gone[m.Source] || gone[m.Target] })
	d.Hypotheses = slices.Clone(d.Hypotheses)
	for n, h := range d.Hypotheses {
		d.Hypotheses[n].Supporting, d.Hypotheses[n].Refuting = gone.removeFrom(h.Supporting), gone.removeFrom(h.Refuting)
	}
	return d
}
