package dossier_test

import (
	"testing"

	"github.com/custody/custody/internal/casework/dossier"
	"github.com/custody/custody/internal/intel/stix"
)

func TestWritingLosesTheNamesAndValuesThatOnlyWithheldObjectsHold(t *testing.T) {
	d := dossier.Dossier{
		Title: "Secret[.]example and shared.example", Hypotheses: []dossier.Hypothesis{{Title: "NightJar is at work"}},
		Items: []dossier.Item{
			item("<indicator>", stix.Amber, `,"pattern":"[domain-name:value IN ('secret.example', 'shared.example')]"`),
			item("<malware>", stix.Amber, `,"name":"Nightjar","aliases":["at"]`),
			item("<domain-name>", stix.NoTLP, `,"value":"shared.example"`),
		},
	}
	green := d.Within(stix.Green)
	equal(t, "title", green.Title, "[withheld] and shared.example")
	equal(t, "hypothesis", green.Hypotheses[0].Title, "[withheld] is at work")
	equal(t, "title at amber", d.Within(stix.Amber).Title, d.Title)
}
