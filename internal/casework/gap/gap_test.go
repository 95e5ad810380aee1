package gap

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/internal/casework/dossier"
	"github.com/custody/custody/internal/intel/stix"
)

var now = time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)

func item(id, kind, properties string) dossier.Item {
	return dossier.Item{
		ID: id, Type: kind, Label: "the " + id, Origin: stix.Sensor, LinkType: stix.Confirmed,
		Body: fmt.Appendf(nil, `{"type":%q,"id":%q%s}`, kind, id, properties),
	}
}

func indicator(pattern string) dossier.Item {
	return item("i", "indicator", fmt.Sprintf(`,"pattern":%q`, pattern))
}

func holding(items ...dossier.Item) dossier.Dossier { return dossier.Dossier{Items: items} }

func believing(h dossier.Hypothesis, items ...dossier.Item) dossier.Dossier {
	h.ID = "h"
	return dossier.Dossier{Hypotheses: []dossier.Hypothesis{h}, Items: items}
}

func claiming(title string, items ...dossier.Item) dossier.Dossier {
	return believing(dossier.Hypothesis{Title: title}, items...)
}

func missing(filed, undetected string) dossier.Dossier {
	return dossier.Dossier{
		Items: []dossier.Item{item("t", "attack-pattern", fmt.Sprintf(`,"x_mitre_id":%q`, filed))}, Undetected: []string{undetected},
	}
}

func firing(id string, d dossier.Dossier) []Gap {
	return slices.DeleteFunc(Find(d, now), func(g Gap) bool { return g.RuleID != id })
}

func TestEachRuleFiresAndSparesItsNearMisses(t *testing.T) {
	type (
		h  = dossier.Hypothesis
		ds = []dossier.Dossier
	)
	a, b := item("a", "tool", ""), item("b", "malware", "")
	sandboxed, suggested, inferred := b, a, a
	sandboxed.Origin, suggested.LinkType, inferred.LinkType = stix.Sandbox, stix.Suggested, stix.Inferred
	hash := indicator("[file:hashes.MD5 = '" + strings.Repeat("a", 32) + "']")
	domain, url := indicator("[domain-name:value = 'bad.example']"), indicator("[url:value = 'https://bad.example/a']")
	retracted, retractedDomain := a, domain
	retracted.Retracted, retractedDomain.Retracted = true, true
	unrenewed := domain
	unrenewed.Expires = new(time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC))
	justA, both := []string{"a"}, []string{"a", "b"}

	cases := map[string]struct{ fires, spares ds }{
		"undetected-techniques": {
			ds{missing("T1082", "T1082"), missing("T1059", "T1059.004"), missing("T1059.004", "T1059")},
			ds{missing("T1082", "T1033"), missing("T1059.001", "T1059.004")},
		},
		"techniques-without-rule": {
			ds{{Items: []dossier.Item{item("t", "attack-pattern", `,"x_mitre_id":"T1059"`)}, Watched: []string{"T1059.004", "T1082"}}},
			ds{{Items: []dossier.Item{item("t", "attack-pattern", `,"x_mitre_id":"T1059.004"`)}, Watched: []string{"T1059"}}},
		},
		"unanalysed-hashes": {
			ds{{Items: []dossier.Item{hash}}},
			ds{{Items: []dossier.Item{hash}, Analysed: map[string]bool{strings.Repeat("a", 32): true}}, {Items: []dossier.Item{domain}}},
		},
		"no-evidence": {
			ds{claiming("Guess", a), believing(h{Supporting: []string{"unfiled"}})},
			ds{believing(h{Supporting: justA}, a), believing(h{Refuting: justA}, a)},
		},
		"refuting-evidence": {
			ds{believing(h{Status: supported, Refuting: justA}, a)},
			ds{believing(h{Status: "open", Refuting: justA}, a), believing(h{Status: supported, Supporting: justA}, a)},
		},
		"retracted-evidence": {ds{holding(retracted, b)}, ds{holding(a, b)}},
		"cites-retracted": {
			ds{believing(h{Supporting: both}, retracted, b), believing(h{Refuting: justA}, retracted)},
			ds{believing(h{Supporting: []string{"b"}}, retracted, b)},
		},
		"single-origin": {
			ds{believing(h{Status: supported, Supporting: both}, a, b)},
			ds{believing(h{Status: supported, Supporting: both}, a, sandboxed), believing(h{Status: "open", Supporting: both}, a, b)},
		},
		"c2-without-network": {
			ds{
				claiming("Uses C2.", hash), claiming("A C&C server"), believing(h{Tags: []string{"attack.command_and_control"}}),
				believing(h{Description: "Command & Control"}), claiming("C2", indicator("[file:name = 'url:x']")),
				claiming("C2", retractedDomain),
			},
			ds{
				claiming("C2", domain), claiming("C2", item("n", "network-traffic", "")), claiming("An EC2 key"),
				claiming("Who owns c2.example.org?"),
				claiming("C2", indicator("[network-traffic:dst_port = 443]")), believing(h{Title: "C2", Status: refuted}),
			},
		},
		"exfiltration-without-network": {ds{claiming("Data was exfiltrated", hash)}, ds{claiming("Exfil", url), claiming("An exfilter")}},
		"phishing-without-mail": {
			ds{claiming("Spear-phishing", domain), believing(h{Tags: []string{"T1566.001"}})},
			ds{claiming("Phishing", url), claiming("Phishing", item("m", "email-message", "")), claiming("It came from Quebec because")},
		},
		"ransomware-without-file": {
			ds{claiming("Ransomware", domain), claiming("Ransomware", item("x", "x509-certificate", `,"hashes":{"MD5":"ab"}`))},
			ds{
				claiming("Ransomware", hash),
				claiming("Ransomware", item("o", "observed-data", `,"objects":{"0":{"type":"file"}}`)), claiming("A transom"),
			},
		},
		"lateral-movement-without-host": {
			ds{claiming("They moved laterally", url)},
			ds{claiming("Lateral movement", item("ip", "ipv4-addr", `,"value":"192.0.2.1"`)), claiming("Collateral movement")},
		},
		"attribution-without-actor": {
			ds{claiming("This is APT29", b), claiming("Attributed to a crew")},
			ds{
				claiming("APT29", item("s", "intrusion-set", "")),
				claiming("Attribution", item("t", "attack-pattern", "")), claiming("A laptop's attributes"),
			},
		},
		"unreviewed-links": {ds{holding(suggested)}, ds{holding(inferred)}},
		"revoked-indicators": {
			ds{holding(item("i", "indicator", `,"revoked":true`))},
			ds{holding(item("i", "indicator", `,"revoked":false`)), holding(item("t", "tool", `,"revoked":true`))},
		},
		"expired-indicators": {
			ds{holding(item("i", "indicator", `,"valid_until":"2026-06-01T00:00:00Z"`)), holding(unrenewed)},
			ds{holding(item("i", "indicator", `,"valid_until":"2026-06-01T00:00:00.001Z"`)), holding(domain)},
		},
		"isolated-nodes": {
			ds{holding(a), {Seeds: []dossier.Seed{{ID: "s"}}}, holding(a, item("b", "malware", `,"created_by_ref":"a"`))},
			ds{
				holding(a, b, item("r", "relationship", `,"source_ref":"a","target_ref":"b"`)),
				holding(a, item("b", "note", `,"object_refs":["a"]`)),
				{Items: []dossier.Item{a}, Seeds: []dossier.Seed{{ID: "s"}}, Matches: []dossier.Match{{Source: "s", Target: "a"}}},
			},
		},
	}
	for _, rule := range rules() {
		t.Run(rule.id, func(t *testing.T) {
			c := cases[rule.id]
			if len(c.fires) == 0 || len(c.spares) == 0 {
				t.Fatal("a rule needs a case of each sort")
			}
			for i, d := range c.fires {
				gaps := firing(rule.id, d)
				if len(gaps) != 1 || gaps[0].SuggestedAction == "" || (gaps[0].HypothesisID == "h") != (len(d.Hypotheses) > 0) {
					t.Errorf("case %d gives %+v, want one gap", i, gaps)
				}
			}
			for i, d := range c.spares {
				if gaps := firing(rule.id, d); len(gaps) > 0 {
					t.Errorf("near miss %d gives %+v", i, gaps)
				}
			}
		})
	}
}

func TestManyNodesMakeOneGap(t *testing.T) {
	var d dossier.Dossier
	for i := range MaxAffected + 5 {
		d.Items = append(d.Items, item(fmt.Sprint(i), "tool", ""))
	}
	const want = "1005 nodes are connected to nothing else: “the 0”, “the 1”, “the 2” and 1002 more."
	if gaps := Find(d, now); len(gaps) != 1 || len(gaps[0].AffectedNodes) != MaxAffected || gaps[0].Description != want {
		t.Errorf("got %.300v", gaps)
	}
}

func TestTheMostSevereComeFirst(t *testing.T) {
	var got []string
	for _, g := range Find(claiming("Phishing, then C2", item("i", "indicator", `,"revoked":true`)), now) {
		got = append(got, g.RuleID)
	}
	if want := []string{
		"no-evidence", "c2-without-network", "revoked-indicators", "phishing-without-mail", "isolated-nodes",
	}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnItemWithoutABodyIsStillEvidence(t *testing.T) {
	d := believing(dossier.Hypothesis{Title: "Guess", Supporting: []string{"r"}}, dossier.Item{ID: "r", Type: "relationship"})
	if gaps := Find(d, now); len(gaps) > 0 {
		t.Errorf("got %+v", gaps)
	}
}
