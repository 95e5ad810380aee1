package demo

import (
	"context"
	"net/http"
)

const rumouredDomain = "status.partner.example"

// retractRumour has a hypothesis and an alert rest on a forum post, which the senior then retracts.
func (s *story) retractRumour(ctx context.Context) {
	rumour := &batch{at: s.exampleData.now.Add(-day), marking: tlpGreen}
	kit := rumour.add("tool", object{"name": "Lantern phishing kit"})
	panel := rumour.indicator("Kit's panel", "[domain-name:value = '"+rumouredDomain+"']", 40, kit)
	var receipt object
	s.call(ctx, s.analyst, http.MethodPost, "/ingest?investigation_id="+s.phishingCase, rumour.objects, &receipt)
	s.post(ctx, s.analyst, investigations+"/"+s.phishingCase+"/hypotheses", object{
		"title": "The page was made with the Lantern kit", "supporting_evidence": ids(kit, panel),
	})
	visit := object{"_path": "dns", "ts": s.exampleData.now.Unix(), "id.orig_h": "192.0.2.61", "query": rumouredDomain}
	s.post(ctx, s.analyst, "/logs", visit)
	s.patch(ctx, s.analyst, "/api/alerts/"+s.alertOf(ctx, rumouredDomain), object{
		"status": "closed", "resolution": "false_positive", "note": "The user was checking whether a partner's service is up.",
	})

	var made struct {
		ValuesLost int      `json:"values_lost"`
		Hypotheses []object `json:"hypotheses"`
	}
	s.call(ctx, s.senior, http.MethodPost, "/api/retractions", object{
		"ingest_id": receipt.text("ingest_id"), "reason": "The forum post was a hoax: the domain is a partner's status page.",
	}, &made)
	s.require(made.ValuesLost == 1 && len(made.Hypotheses) == 1,
		"the retraction lost %d values and names %d hypotheses, and should have one of each", made.ValuesLost, len(made.Hypotheses))
	s.tour.doubted = s.phishingCase
}
