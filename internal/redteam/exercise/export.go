package exercise

import (
	"fmt"
	"strings"
	"time"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
)

// The labels that keep an exercise from being taken for an intrusion.
const (
	exerciseLabel = "exercise"
	// untestedLabel marks the sighting of a step that did not run, or ended in an error.
	untestedLabel = "not-executed"
)

// Export writes runs as STIX. The same run gives the same objects.
type Export struct {
	// Strict names a technique by ATT&CK's own STIX id, as the standard requires, and not as attack-pattern--T1082.
	Strict bool
}

// CourseOfAction sums a run up.
func (Export) CourseOfAction(r Run) author.Object {
	counts := r.Counts()
	var breakdown []string
	for _, status := range statuses() {
		breakdown = append(breakdown, fmt.Sprintf("%s: %d", status, counts[status]))
	}
	return r.newObject(r.summaryID(), r.QueuedAt).With("name", "CART Run: "+r.ScenarioName).
		With("labels", []string{exerciseLabel}).
		With("description", fmt.Sprintf("An emulation of %s, %s. Results: %s.", pluralise(r.stepCount(), "technique"),
			r.Status, strings.Join(breakdown, ", "))).
		With("x_redteam_metadata", author.Object{
			"run_id": r.ID, "scenario_id": r.ScenarioID, "status": r.Status, "triggered_by": r.TriggeredBy,
			"technique_results": counts, "complete": r.Complete(),
		})
}

// Sightings returns one sighting for each result. It does not read their evidence.
//
// Where a step did not run nothing was seen, and its sighting says so in ways that any STIX reader
// shows: a label, a confidence of 0, the description, and no time of seeing.
func (x Export) Sightings(r Run) []author.Object {
	sightings := make([]author.Object, len(r.Results))
	for i, result := range r.Results {
		sighting := r.newObject(result.sightingID(), result.ExecutedAt).
			With("sighting_of_ref", x.patternID(result.TechniqueID)).With("count", max(len(result.Findings), 1)).
			With("description", "An exercise step for "+title(result.TechniqueID)+". "+
				describeStatus(result.Status, result.DetectedBy)).
			With("x_redteam_detected_by", result.DetectedBy).
			With("x_redteam_metadata", author.Object{
				"run_id": r.ID, "technique_id": result.TechniqueID, "status": result.Status, "findings": result.Findings,
			})
		if result.ran() {
			seen := author.Timestamp(result.ExecutedAt)
			sighting.With("labels", []string{exerciseLabel}).With("first_seen", seen).With("last_seen", seen)
		} else {
			sighting.With("labels", []string{exerciseLabel, untestedLabel}).With("confidence", 0)
		}
		sightings[i] = sighting
	}
	return sightings
}

// GapNote lists a run's undetected techniques, if it has any.
func (Export) GapNote(r Run) (author.Object, bool) {
	if len(r.withStatus(Success)) == 0 {
		return nil, false
	}
	return r.note("These techniques ran, and no rule matched and no alert was reported:"), true
}

// note writes the heading, and under it a line for each gap.
func (r Run) note(heading string) author.Object {
	gaps, lines, refs := r.Gaps(), []string{"Scenario: " + r.ScenarioName, heading}, []string{r.summaryID()}
	for _, result := range r.withStatus(Success) {
		lines, refs = append(lines, "- "+title(result.TechniqueID)), append(refs, result.sightingID())
	}
	return r.newObject(r.noteID(), r.QueuedAt).With("abstract", pluralise(gaps.GapCount, "undetected technique")).
		With("content", strings.Join(lines, "\n")).With("object_refs", refs).
		With("authors", []string{"redteam-cart"}).With("labels", []string{"redteam-gap", "intelligence-requirement"}).
		With("x_redteam_gap", author.Object{
			"run_id": r.ID, "scenario_id": r.ScenarioID, "gap_id": gaps.GapID,
			"undetected_technique_ids": gaps.UndetectedTechniqueIDs, "is_critical": gaps.IsCritical,
		})
}

func (x Export) patternID(techniqueID string) string {
	if x.Strict {
		return author.Technique(techniqueID).ID()
	}
	return "attack-pattern--" + techniqueID
}

func (r Run) summaryID() string { return author.ID("course-of-action", r.ID) }

func (r Result) sightingID() string { return author.ID("sighting", r.ID) }

// newObject begins an object of which each change to the run makes a new version.
func (r Run) newObject(id string, created time.Time) author.Object {
	object := r.addContext(author.New(id, created))
	if r.ChangedAt.After(created) {
		object.With("modified", author.Timestamp(r.ChangedAt))
	}
	return object
}

// addContext adds the context properties.
func (r Run) addContext(object author.Object) author.Object {
	if r.InvestigationID != "" {
		object.With(stix.InvestigationProperty, r.InvestigationID).With(stix.LinkTypeProperty, stix.Confirmed)
	}
	return object.With(stix.OriginProperty, stix.RedTeam)
}
