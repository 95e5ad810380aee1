package report

import (
	"time"

	"github.com/custody/custody/internal/casework/dossier"
	"github.com/custody/custody/internal/casework/gap"
)

// Draft writes the sections of a report on a dossier that is already within the report's TLP.
// The gaps are those of that dossier, most severe first. Indicators expire as of now.
func Draft(d dossier.Dossier, gaps []gap.Gap, t Type, now time.Time) Sections {
	w := writer{parsedDossier: parseDossier(d, now), detailLimits: detailLimitsOf(t), kind: t, gaps: gaps}
	w.criteria, w.tactics = w.readCriteria(), w.readTactics()
	w.advice = w.advise()
	items := make([]Item, len(w.entries))
	for i, e := range w.entries {
		items[i] = e.item()
	}
	return Sections{
		ExecutiveSummary: w.summary(),
		KeyFindings:      w.findings(),
		Evidence:         Evidence{Items: items, Withheld: d.Withheld, Unmarked: new(d.Unmarked())},
		GapsAndCaveats:   w.caveats(),
		Judgements:       w.judgements(),
		Recommendations:  w.recommendations(),
	}
}

// writer holds what the sections are written from. Its methods return Markdown, or "" if they have nothing to say.
type writer struct {
	*parsedDossier
	detailLimits detailLimits
	kind         Type
	gaps         []gap.Gap
	criteria     []criterion
	tactics      []tactic
	advice       []advice
}

// detailLimits is how much is said before "and N more".
type detailLimits struct {
	// names is for one sentence, profiles for one heading, rows for one table and points for one list.
	names, profiles, rows, points int
}

func detailLimitsOf(t Type) detailLimits {
	switch t {
	case Strategic:
		return detailLimits{names: 3, profiles: 3, points: 4}
	case Operational:
		return detailLimits{names: 8, profiles: 10, rows: 10, points: 10}
	default:
		return detailLimits{names: 8, profiles: 6, rows: 40, points: 10}
	}
}

func (w writer) findings() string {
	actors := w.profiles("Actors and campaigns", "intrusion-set", "threat-actor", "campaign")
	software := paragraphs(w.briefProfiles("Malware and tools", "malware", "tool"), w.briefProfiles("Samples", "sample"))
	infrastructure, weaknesses := w.briefProfiles("Infrastructure", "infrastructure"), w.briefProfiles("Vulnerabilities", "vulnerability")
	var parts []string
	switch w.kind {
	case Strategic:
		parts = []string{actors, software, weaknesses, w.techniques(), w.indicators()}
	case Operational:
		parts = []string{actors, w.techniques(), software, infrastructure, weaknesses, w.indicators(), w.observed(), w.reporting()}
	default:
		parts = []string{w.indicators(), w.observed(), weaknesses, infrastructure, software, w.techniques(), actors, w.reporting()}
	}
	if text := paragraphs(parts...); text != "" {
		return text
	}
	return "The evidence in this report names no actor, malware, technique or indicator."
}
