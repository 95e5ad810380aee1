// Package attack knows ATT&CK's techniques by id, so that what Custody writes names
// one by ATT&CK's own STIX id, whatever the workspace holds.
package attack

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"
)

// Technique is one of ATT&CK Enterprise.
type Technique struct {
	// ID is in the form T1059.004.
	ID, STIXID, Name string
	// Tactics are short names, in the order of the matrix.
	Tactics []string
}

//go:embed attack.tsv
var table string

var known = sync.OnceValue(func() map[string]Technique {
	all := map[string]Technique{}
	for line := range strings.Lines(table) {
		if f := strings.Split(strings.TrimSpace(line), "\t"); len(f) == 4 {
			all[f[0]] = Technique{ID: f[0], STIXID: "attack-pattern--" + f[1], Tactics: strings.Fields(f[2]), Name: f[3]}
		}
	}
	return all
})

// Find returns the technique with an id that [ParseID] gave.
func Find(id string) (Technique, bool) {
	t, ok := known()[id]
	return t, ok
}

var bySTIXID = sync.OnceValue(func() map[string]string {
	ids := map[string]string{}
	for id, t := range known() {
		ids[t.STIXID] = id
	}
	return ids
})

// OfSTIXID returns the id of the technique that has a STIX id in ATT&CK, or "".
func OfSTIXID(stixID string) string { return bySTIXID()[stixID] }

var idForm = regexp.MustCompile(`^T\d{4}(\.\d{3})?$`)

// ParseID reads a technique id in any letter case. It need not be one that ATT&CK has.
func ParseID(text string) (id string, ok bool) {
	id = strings.ToUpper(strings.TrimSpace(text))
	return id, idForm.MatchString(id)
}

// Covers reports whether id is the other, or its parent.
func Covers(id, other string) bool { return id == other || strings.HasPrefix(other, id+".") }

// Tactics lists the short name of every tactic, in the order of the matrix.
func Tactics() []string {
	return []string{
		"reconnaissance", "resource-development", "initial-access", "execution", "persistence", "privilege-escalation", "defense-evasion",
		"credential-access", "discovery", "lateral-movement", "collection", "command-and-control", "exfiltration", "impact",
	}
}
