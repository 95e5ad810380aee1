package demo

import (
	"context"
	"net/http"
	"slices"

	"github.com/custody/custody/internal/cli/client"
)

// lookups are the values that the tour offers, each with why its indicator is not live.
var lookups = []struct{ input, reason string }{
	{"cdn.plugin-mirror.example", ""},
	{"198.51.100.23", "allowed"},
	{"old-mirror.example", "expired"},
	{"recipes.example", "revoked"},
}

// curate has the team overrule its feed on one address, and label what it works on.
func (s *story) curate(ctx context.Context) {
	c := s.exampleData
	s.post(ctx, s.admin, "/api/allowlist", object{
		"values": []string{"198.51.100.23"}, "reason": "Shared hosting: to block it would cut off harmless sites.",
	})
	for _, id := range ids(c.campaign, c.mirror, c.mirrorIndicator) {
		s.call(ctx, s.analyst, http.MethodPut, "/api/objects/"+id+"/tags", object{"tags": []string{"supply-chain"}}, nil)
	}
	for _, want := range lookups {
		var answer struct {
			Items []client.Lookup `json:"items"`
		}
		s.call(ctx, s.analyst, http.MethodPost, "/api/lookup", object{"values": []string{want.input}}, &answer)
		s.require(len(answer.Items) == 1 && hasReason(answer.Items[0], want.reason),
			"the look-up of %s should give the reason %q", want.input, want.reason)
	}
	s.requireActorCoverage(ctx)
}

func hasReason(l client.Lookup, reason string) bool {
	if reason == "" {
		return l.Live
	}
	return !l.Live && slices.ContainsFunc(l.Indicators, func(i client.LookupIndicator) bool {
		return i.Reason != nil && *i.Reason == reason
	})
}

func (s *story) requireActorCoverage(ctx context.Context) {
	s.tour.group = s.exampleData.group.id()
	var coverage struct {
		Items []struct {
			Rules []object `json:"active_rules"`
		} `json:"items"`
	}
	s.call(ctx, s.analyst, http.MethodGet, "/api/objects/"+s.tour.group+"/coverage", nil, &coverage)
	covered := 0
	for _, technique := range coverage.Items {
		covered += min(len(technique.Rules), 1)
	}
	s.require(covered > 0 && covered < len(coverage.Items),
		"rules cover %d of the group's %d techniques, and should cover some", covered, len(coverage.Items))
}
