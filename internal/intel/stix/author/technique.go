package author

import (
	"cmp"
	"strings"
	"time"

	"github.com/custody/custody/internal/intel/attack"
)

// Technique writes the attack pattern of a technique id, under ATT&CK's own STIX id where ATT&CK has one.
//
// It is dated before ATT&CK's first release, so that ATT&CK's own object is always the current version.
func Technique(id string) Object {
	t, known := attack.Find(id)
	reference := Object{"source_name": "mitre-attack", "external_id": id}
	if known {
		reference["url"] = "https://attack.mitre.org/techniques/" + strings.ReplaceAll(id, ".", "/")
	}
	var phases []Object
	for _, tactic := range t.Tactics {
		phases = append(phases, Object{"kill_chain_name": "mitre-attack", "phase_name": tactic})
	}
	return New(cmp.Or(t.STIXID, ID("attack-pattern", id)), time.Date(2013, 1, 1, 0, 0, 0, 0, time.UTC)).
		With("name", cmp.Or(t.Name, id)).With("external_references", []Object{reference}).With("kill_chain_phases", phases)
}
