package graph

import (
	"time"

	"github.com/custody/custody/internal/casework/correlate"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
)

// Unwritten returns the STIX of the seeds and edges that the workspace lacks, followed by
// a new version of the investigation's one grouping. With nothing new it returns nothing.
func Unwritten(investigationID string, sketch correlate.Sketch, now time.Time) (objects []author.Object) {
	var refs []string
	var highest stix.TLP
	add := func(object author.Object, linkType stix.LinkType, written bool) {
		refs = append(refs, object.ID())
		if !written {
			objects = append(objects, object.With(stix.OriginProperty, stix.Platform).With(stix.LinkTypeProperty, linkType))
		}
	}
	// A seed's value is no more public than the least restricted object that holds it.
	lowest := map[string]stix.TLP{}
	for _, e := range sketch.Edges {
		if level, seen := lowest[e.SourceID]; !seen || e.TLP < level {
			lowest[e.SourceID] = e.TLP
		}
	}
	for _, s := range sketch.Seeds {
		if object, ok := s.Object(s.Time); ok {
			add(object.Marked(lowest[s.ID]), stix.Confirmed, s.Written)
		}
	}
	for _, e := range sketch.Edges {
		highest = max(highest, e.TLP)
		add(author.Relationship(e.ID, e.Time, e.SourceID, correlate.Relation, e.TargetID).Marked(e.TLP).
			With(stix.ConfidenceProperty, e.Confidence), correlate.EdgeLink(e.Confidence), e.Written)
	}
	if len(objects) == 0 {
		return nil
	}
	// The whole tenant reads the workspace, so the name does not quote the investigation's title.
	const name = "Custody correlation - seeds and their matches"
	return append(objects, author.Grouping(correlate.GroupingID(investigationID), sketch.CreatedAt, name, stix.Platform, refs).
		With("modified", author.Timestamp(now)).With(stix.InvestigationProperty, investigationID).
		With(stix.LinkTypeProperty, stix.Confirmed).Marked(highest))
}
