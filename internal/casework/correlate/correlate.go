// Package correlate holds the seeds that the correlation engine starts from, what the read side finds
// for them, and how sure each kind of finding is.
package correlate

import (
	"time"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
)

// These bound what the engine looks at in one go, so that its cost does not grow with the number of objects that name a value.
const (
	// MostPerSeed is how many matches of one seed are found. Many seeds share MostMatches evenly.
	MostPerSeed = 1000
	MostMatches = 50_000
	// MostAtOnce is how many new neighbours one search finds. The next finds more, once those are linked.
	MostAtOnce = 1000
)

// Reason is why an object belongs in an investigation.
type Reason string

// The reasons.
const (
	// Named is an object that a seed names.
	Named Reason = "name"
	// SameValue holds a value of a node.
	SameValue Reason = "value"
	// InRange holds a range, a domain or an address that covers a seed.
	InRange Reason = "range"
	// Hosted holds a URL on a seed's domain.
	Hosted Reason = "hosted"
	// Neighbour is joined to a node by a relationship or a reference, or is that relationship.
	Neighbour Reason = "neighbour"
)

// Link returns the link type and the confidence that a reason earns.
func (r Reason) Link() (stix.LinkType, int) {
	switch r {
	case Named, SameValue:
		return stix.Inferred, 80
	case InRange:
		return stix.Inferred, 60
	default:
		return stix.Suggested, 40
	}
}

// Drawn reports whether the finding needs an edge of the engine's own, since the workspace has none for it.
func (r Reason) Drawn() bool { return r == SameValue || r == InRange || r == Hosted }

// EdgeLink returns the link type of one of the engine's edges, which keeps only its confidence.
func EdgeLink(confidence int) stix.LinkType {
	if link, hosted := Hosted.Link(); confidence <= hosted {
		return link
	}
	return stix.Inferred
}

// Object is a workspace object that may be linked: its origin is not unknown, and no analyst has unfiled it.
type Object struct {
	ID, Type, Label string
	// Origin is its own, or empty.
	Origin stix.Origin
	// Filed is set if it is in the investigation already.
	Filed bool
}

// Finding is an object that belongs with a node of an investigation.
type Finding struct {
	InvestigationID, NodeID string
	Reason                  Reason
	Object
	// Recorded is set if the log has this finding already.
	Recorded bool
	// Crowded is set if the seed has more matches than were found.
	Crowded bool
	// Relationship joins the two, if one does.
	Relationship *Object
}

// Relation is that of the engine's own edges.
const Relation = "related-to"

// EdgeID is the id of one of the engine's edges, in the graph and once it is materialized.
func EdgeID(investigationID, sourceID, targetID string) string {
	return author.ID("relationship", investigationID, sourceID, targetID)
}

// GroupingID is the id of the grouping of all that an investigation has materialized.
func GroupingID(investigationID string) string {
	return author.ID("grouping", investigationID, "materialized")
}

// Sketch is what the engine has added to an investigation's graph beside evidence.
type Sketch struct {
	CreatedAt time.Time
	Seeds     []SketchSeed
	Edges     []SketchEdge
	// Grouped is set once the workspace has the grouping.
	Grouped bool
}

// SketchSeed is a seed's node. Written is set once the workspace has an object with its id.
type SketchSeed struct {
	Seed
	ID      string
	Time    time.Time
	Written bool
}

// SketchEdge is an edge of the engine's. TLP is the higher of its ends'.
type SketchEdge struct {
	ID, SourceID, TargetID string
	Confidence             int
	Time                   time.Time
	TLP                    stix.TLP
	Written                bool
}
