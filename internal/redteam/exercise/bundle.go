package exercise

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
)

// Bundle returns the run's one grouping, and then all that it groups: the summary, the sightings,
// the gap note, the attack patterns and each step's evidence.
func (x Export) Bundle(r Run) []author.Object {
	all := append([]author.Object{x.CourseOfAction(r)}, x.Sightings(r)...)
	if note, ok := x.GapNote(r); ok {
		all = append(all, note)
	} else if len(r.where(Result.detectedOnlyByAlert)) > 0 {
		// Whoever took an earlier bundle holds a note that lists gaps, and only a newer version corrects it.
		all = append(all, r.note("No gap remains: alerts were reported for the steps that no rule matched."))
	}
	for _, result := range r.Results {
		all = append(append(all, r.addContext(author.Technique(result.TechniqueID))), r.observation(result)...)
	}

	var objects []author.Object
	var refs []string
	for _, object := range all {
		if !slices.Contains(refs, object.ID()) {
			objects, refs = append(objects, object), append(refs, object.ID())
		}
	}
	id := author.ID("grouping", r.ID)
	grouping := author.Grouping(id, r.QueuedAt, "Custody red team exercise - "+r.ScenarioName, stix.RedTeam, refs).
		With("labels", []string{exerciseLabel})
	maps.Copy(grouping, r.newObject(id, r.QueuedAt))
	return append([]author.Object{grouping}, objects...)
}

// detectedOnlyByAlert reports whether only an alert keeps the result from being a gap.
func (r Result) detectedOnlyByAlert() bool {
	return r.alerted() && len(detectors(r.DetectedBy, ByRule)) == 0
}

// observation returns a step's evidence, and the observed-data that holds it.
//
// That names the sighting, and not the reverse, so that a sighting is the same object with or without its evidence.
func (r Run) observation(result Result) (objects []author.Object) {
	var refs []string
	for _, text := range result.Evidence {
		var observable author.Object
		if err := json.Unmarshal(text, &observable); err == nil && observable.ID() != "" &&
			!slices.Contains(refs, observable.ID()) {
			objects, refs = append(objects, r.addContext(observable)), append(refs, observable.ID())
		}
	}
	if len(refs) == 0 {
		return nil
	}
	seen := author.Timestamp(result.ExecutedAt)
	return append(objects, r.newObject(author.ID("observed-data", result.ID), result.ExecutedAt).
		With("labels", []string{exerciseLabel}).
		With("first_observed", seen).With("last_observed", seen).With("number_observed", 1).
		With("object_refs", refs).With("x_redteam_sighting_ref", result.sightingID()))
}
