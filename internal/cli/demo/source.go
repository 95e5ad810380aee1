package demo

import (
	"context"
	"net/http"
)

// addSource has a partner push two editions of a list, since the demo calls no host. The second withdraws a domain.
func (s *story) addSource(ctx context.Context) {
	s.tour.source = s.post(ctx, s.senior, "/api/sources", object{
		"name": "Sector blocklist", "kind": "push", "tlp": "green", "reliability": "B", "expire_after_days": 30,
	}).id()
	const both = "parcel-redelivery.example\npayroll-update.example\n192.0.2.128/28\n"
	for _, edition := range []string{both + "taken-down.example\n", both + "invoice-viewer.example\n"} {
		s.call(ctx, s.feed, http.MethodPost, "/ingest?format=list&edition=true&source_id="+s.tour.source, []byte(edition), nil)
	}

	var worth struct {
		LiveValues int `json:"live_values"`
	}
	s.call(ctx, s.analyst, http.MethodGet, "/api/sources/"+s.tour.source, nil, &worth)
	s.require(worth.LiveValues == 4, "the source has %d live values, and should have 4", worth.LiveValues)
}
