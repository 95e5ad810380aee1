package stix_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/custody/custody/internal/intel/stix"
)

func TestLevelsReadBack(t *testing.T) {
	for level := stix.Clear; level <= stix.Red; level++ {
		if got, err := stix.ParseTLP("tlp", " TLP:"+level.String()); got != level || err != nil {
			t.Errorf("%v: got %v, %v", level, got, err)
		}
		got, unresolved := object(t, "t", fmt.Sprintf(`"object_marking_refs":[%q]`, level.MarkingID())).Marking()
		if got != level || unresolved != nil {
			t.Errorf("%v: got %v, %v", level, got, unresolved)
		}
	}
	if got, _ := stix.ParseTLP("tlp", "White"); got != stix.Clear {
		t.Errorf("white: got %v", got)
	}
	if _, err := stix.ParseTLP("tlp", ""); err == nil {
		t.Error("nothing passed for a level")
	}
}

func TestMarking(t *testing.T) {
	const redV2 = "marking-definition--e828b379-4e03-4974-9ac4-e53a884c97c1"
	for _, c := range []struct {
		properties string
		level      stix.TLP
		unresolved []string
	}{
		{`"labels":["red","TLP:Green"]`, stix.Green, nil},
		{`"labels":["tlp:green"],"granular_markings":[{"lang":"de"},{"marking_ref":"` + redV2 + `"}]`, stix.Red, nil},
		{`"object_marking_refs":"` + redV2 + `"`, stix.Red, nil},
		{`"object_marking_refs":["m",""],"granular_markings":[{"marking_ref":"m"}]`, stix.NoTLP, []string{"m"}},
	} {
		if level, unresolved := object(t, "t", c.properties).Marking(); level != c.level || !slices.Equal(unresolved, c.unresolved) {
			t.Errorf("%s: got %v, %v", c.properties, level, unresolved)
		}
	}
}

func TestDefines(t *testing.T) {
	for properties, want := range map[string]stix.TLP{
		`"definition_type":"tlp","definition":{"tlp":"white"}`:                stix.Clear,
		`"extensions":{"extension-definition--1":{"tlp_2_0":"amber+strict"}}`: stix.AmberStrict,
		`"definition_type":"statement","x_opencti_definition":"TLP:AMBER"`:    stix.Amber,
		`"definition_type":"TLP","definition":"TLP:GREEN"`:                    stix.Green,
		`"name":"TLP:RED"`:                 stix.Red,
		`"x_opencti_definition":"PAP:RED"`: stix.NoTLP,
		`"definition_type":"statement","definition":{"statement":"TLP:RED"}`: stix.NoTLP,
	} {
		if got := object(t, "marking-definition", properties).Defines(); got != want {
			t.Errorf("%s: got %v, want %v", properties, got, want)
		}
	}
	forged := parse(t, `{"type":"marking-definition","id":"`+stix.Red.MarkingID()+`","definition":{"tlp":"white"}}`)
	if got := forged.Defines(); got != stix.Red {
		t.Errorf("a well-known id was redefined as %v", got)
	}
}
