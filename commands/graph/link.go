package graph

import (
	"cmp"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/casework/correlate"
	"github.com/custody/custody/internal/intel/stix"
)

// Linker turns findings into links, and links each neighbour once however many findings lead to it.
type Linker struct{ linked map[[2]string]bool }

// Link returns the links that a finding adds: of the object, and of the relationship that leads to it.
func (l *Linker) Link(f correlate.Finding) (links []events.CorrelationLinked) {
	if l.linked == nil {
		l.linked = map[[2]string]bool{}
	}
	add := func(object correlate.Object) {
		key := [2]string{f.InvestigationID, object.ID}
		// A match is recorded even for what is filed, since it is also the seed's edge.
		if f.Recorded || (f.Reason == correlate.Neighbour && (object.Filed || l.linked[key])) {
			return
		}
		l.linked[key] = true
		linkType, confidence := f.Reason.Link()
		links = append(links, events.CorrelationLinked{
			Link: events.Link{
				InvestigationID: f.InvestigationID, Origin: string(cmp.Or(object.Origin, stix.Platform)), LinkType: string(linkType), Confidence: &confidence,
			},
			ObjectID: object.ID, ObjectType: object.Type, NodeID: f.NodeID, Reason: string(f.Reason),
		})
	}
	add(f.Object)
	if f.Relationship != nil {
		add(*f.Relationship)
	}
	return links
}
