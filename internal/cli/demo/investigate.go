package demo

import (
	"context"
	"net/http"
)

const investigations = "/api/analysis/investigations"

// record is the route of the story's main investigation.
func (s *story) record() string { return investigations + "/" + s.tour.investigation }

func (s *story) receiveIntelligence(ctx context.Context) {
	s.ingest(ctx, s.feed, "", s.exampleData.intelligence.from("external"), 0)
}

func (s *story) buildInvestigation(ctx context.Context) {
	c := s.exampleData
	s.tour.investigation = s.job(ctx, s.analyst, "/api/investigations/build", object{
		"title": "Poisoned plug-in on build-02", "seeds": []object{{"type": "domain", "value": "Plugin-Mirror[.]example"}},
	}).text("investigation_id")
	for _, node := range ids(c.mirror, c.campaign, c.implant, c.relay) {
		s.job(ctx, s.analyst, "/api/investigations/"+s.tour.investigation+"/nodes/"+node+"/expand", nil)
	}
	s.patch(ctx, s.analyst, s.record(), object{
		"status": "in_progress", "campaign_ids": ids(c.campaign),
		"description": "A release build fetched a plug-in from a mirror that nobody had configured. Did anything reach the signing keys?",
	})
}

func (s *story) receiveSightings(ctx context.Context) {
	s.ingest(ctx, s.sensor, "", s.exampleData.sensed.stamped(s.tour.investigation, "sensor", "confirmed"), 0)
	s.ingest(ctx, s.enricher, "", s.exampleData.guessed.stamped(s.tour.investigation, "external", "suggested"), 1)
	s.await(ctx, "the rule's hit", func() bool {
		var hits struct {
			Total int `json:"total"`
		}
		s.call(ctx, s.analyst, http.MethodGet, "/api/rules/"+s.tour.rule+"/hits", nil, &hits)
		return hits.Total > 0
	})
}

// reviewLinks confirms the core of the case. The other suggestions are left for the visitor.
func (s *story) reviewLinks(ctx context.Context) {
	c := s.exampleData
	core := map[string]bool{}
	for _, id := range ids(c.mirrorIndicator, c.mirrorDomain, c.mirror, c.campaign, c.implant, c.relay, c.relayAddress) {
		core[id] = true
	}
	for _, o := range c.intelligence.objects {
		if core[o.id()] || (core[o.text("source_ref")] && core[o.text("target_ref")]) {
			s.post(ctx, s.analyst, s.record()+"/evidence", object{"object_id": o.id()})
		}
	}
}

func (s *story) weighHypotheses(ctx context.Context) {
	c := s.exampleData
	for _, hypothesis := range []object{{
		"title": "build-02 ran the poisoned plug-in", "status": "supported", "source_reliability": "A", "information_credibility": 1,
		"description":         "The install script listed the accounts, and the host then called the relay.",
		"supporting_evidence": ids(c.sighting, c.survey, c.beacon, c.mirrorIndicator), "tags": []string{"supply-chain"},
	}, {
		"title": "Tallow Moth is behind it", "source_reliability": "C", "information_credibility": 3,
		"description":         "One feed says so. The mirror's address is shared hosting, which anyone could rent.",
		"supporting_evidence": ids(c.campaign, c.group), "refuting_evidence": ids(c.parkedDomain), "tags": []string{"attribution"},
	}, {
		"title": "A developer only mistyped the mirror's name", "status": "refuted", "source_reliability": "B",
		"information_credibility": 5,
		"description":             "A slip would explain the download, but not the beacon.",
		"refuting_evidence":       ids(c.beacon, c.relay),
	}} {
		s.post(ctx, s.analyst, s.record()+"/hypotheses", hypothesis)
	}
	s.post(ctx, s.analyst, s.record()+"/notes", object{
		"content": "build-02 is off the network, and its disk is imaged. Three files from the plug-in's folder are in Samples.",
	})
	s.post(ctx, s.analyst, s.record()+
		"/notes", object{"content": "recipes.example shares the mirror's address and nothing else. It can probably be unfiled."})
	s.post(ctx, s.senior, s.record()+"/notes", object{
		"content": "Rotate the release key whatever we find. Keep the attribution out of the report until a second source agrees.",
	})
}

func (s *story) writeReports(ctx context.Context) {
	s.job(ctx, s.analyst, s.record()+"/gap-detection", nil)
	s.tour.report = s.job(ctx, s.analyst, s.record()+"/report-draft", object{"report_type": "tactical", "tlp": "amber"}).text("report_id")
	report := "/api/analysis/reports/" + s.tour.report
	s.patch(ctx, s.analyst, report, object{
		"recommendations": "1. Rotate the release signing key.\n2. Block the mirror and the relay.\n3. Let builds fetch plug-ins only from our own mirror.",
	})
	s.post(ctx, s.senior, report+"/publish", nil)
	s.job(ctx, s.analyst, s.record()+"/report-draft", object{"report_type": "strategic", "tlp": "green"})
}

// openOthers adds a small investigation, and one that can be seen only in the past.
func (s *story) openOthers(ctx context.Context) {
	phishing := s.post(ctx, s.analyst, investigations, object{
		"title": "Phishing mail to the release team", "description": "Two days before the plug-in. No link to it has been found yet.",
	}).id()
	s.phishingCase = phishing
	s.ingest(ctx, s.analyst, phishing, s.exampleData.phishing.objects, 0)
	s.post(ctx, s.analyst, investigations+"/"+phishing+"/hypotheses", object{"title": "The mail was a first try at the same keys"})

	mistake := s.post(ctx, s.analyst, investigations, object{
		"title": "Odd traffic from build-02", "description": "Opened twice by mistake.",
	}).id()
	s.post(ctx, s.analyst, investigations+"/"+mistake+"/evidence", object{"object_id": s.exampleData.beacon.id()})
	s.call(ctx, s.analyst, http.MethodDelete, investigations+"/"+mistake, nil, nil)

	var history struct {
		Items []struct {
			Sequence int64 `json:"sequence"`
		} `json:"items"`
	}
	s.call(ctx, s.admin, http.MethodGet, "/api/audit/events?type=investigation.deleted&subject="+mistake, nil, &history)
	s.require(len(history.Items) == 1, "the history has %d deletions, and should have one", len(history.Items))
	for _, deletion := range history.Items {
		s.tour.beforeDeletion = deletion.Sequence - 1
	}
}
