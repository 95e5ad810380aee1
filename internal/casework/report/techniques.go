package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/custody/custody/internal/intel/attack"
)

// tactic is a phase of an attack, with the techniques that serve it.
type tactic = group[*entry]

// readTactics returns the tactics in the order of the matrix, then the phases of other kill chains, then "" for none.
func (r *parsedDossier) readTactics() []tactic {
	var uses []relation
	for _, e := range r.readable["attack-pattern"] {
		if e.lapsed != "" {
			continue
		}
		for _, phase := range phasesOf(e) {
			uses = append(uses, relation{phase, e})
		}
	}
	var tactics []tactic
	for _, g := range groupBy(uses, func(t relation) string { return t.verb }) {
		tactics = append(tactics, tactic{g.key, relatedBy(g.members, g.key)})
	}
	// Mandiant's attack lifecycle is the one other chain that feeds commonly use.
	matrix := append(attack.Tactics(),
		"initial-compromise", "establish-foothold", "escalate-privileges", "internal-recon", "move-laterally",
		"maintain-presence", "complete-mission")
	place := func(t tactic) int {
		if i := slices.Index(matrix, t.key); i >= 0 {
			return i
		}
		return len(matrix)
	}
	slices.SortStableFunc(tactics, func(a, b tactic) int {
		return cmp.Or(trueFirst(a.key != "", b.key != ""), cmp.Compare(place(a), place(b)))
	})
	return tactics
}

func phasesOf(e *entry) (phases []string) {
	if known, ok := attack.Find(e.object.Technique()); ok {
		return known.Tactics
	}
	for phase := range e.object.Get("kill_chain_phases").Items() {
		name, _ := phase.Get("phase_name").Text()
		phases = append(phases, name)
	}
	if len(phases) == 0 {
		return []string{""}
	}
	return distinct(phases)
}

// busiestTactics returns the three tactics with the most techniques, if any has more than one.
func (w writer) busiestTactics() []tactic {
	tactics := filter(w.tactics, func(t tactic) bool { return t.key != "" && len(t.members) > 1 })
	slices.SortStableFunc(tactics, func(a, b tactic) int { return cmp.Compare(len(b.members), len(a.members)) })
	return tactics[:min(3, len(tactics))]
}

func (w writer) techniques() string {
	all := w.inForce("attack-pattern")
	if len(all) == 0 {
		return ""
	}
	overview := "The evidence holds " + count(len(all), "technique")
	if named := len(filter(w.tactics, func(t tactic) bool { return t.key != "" })); named > 0 {
		overview += agree(named, " in ", " across ") + count(named, "tactic")
	}
	overview += prefixed(", with the most in ", listAtMost(w.busiestTactics(), 3, func(t tactic) string {
		return fmt.Sprintf("%s (%s)", plain(spaced(t.key)), number(len(t.members)))
	}))
	if w.detailLimits.rows == 0 {
		if len(all) <= w.detailLimits.names {
			overview += ": " + listAtMost(all, w.detailLimits.names, (*entry).cited)
		}
		return titled("Techniques", overview+".")
	}
	rows := []string{"| Tactic | Count | Techniques |", "|---|--:|---|"}
	shown, rest := cut(w.tactics, 30)
	for _, t := range shown {
		rows = append(rows, fmt.Sprintf("| %s | %s | %s |",
			plain(capital(cmp.Or(spaced(t.key), "not stated"))), number(len(t.members)),
			listAtMost(t.members, 2*w.detailLimits.names, (*entry).cited)))
	}
	if rest > 0 {
		rows = append(rows, "| And "+number(rest)+" more | | |")
	}
	return titled("Techniques", overview+".", strings.Join(rows, "\n"))
}
