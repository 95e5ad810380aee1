package redteam

import (
	"time"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/intel/stix/author"
	"github.com/custody/custody/internal/redteam/exercise"
)

func (x *RedTeam) mountExports(a *api.API) {
	whole := func(path, summary string) api.Route {
		r := readRoute(path, summary)
		r.Load = api.Export
		return r
	}
	api.Handle(a, whole("/stix/results",
		"Export each ended run as a course-of-action"), x.exportAll(func(e exercise.Export, r exercise.Run) []author.Object {
		return []author.Object{e.CourseOfAction(r)}
	}))
	api.Handle(a, readRoute("/stix/results/{id}", "Export one run as a course-of-action"), x.courseOfAction)
	api.Handle(a, whole("/stix/sightings", "Export each result of the ended runs as a sighting"), x.exportAll(exercise.Export.Sightings))
	api.Handle(a, whole("/stix/gaps",
		"Export a note for each ended run that has a gap"), x.exportAll(func(e exercise.Export, r exercise.Run) []author.Object {
		if note, ok := e.GapNote(r); ok {
			return []author.Object{note}
		}
		return nil
	}))
	api.Handle(a, readRoute("/runs/{id}/bundle", "Export one run as a standard bundle"), x.bundle)
	api.Handle(a, readRoute("/gaps", "List each technique's state over all runs"), x.gaps)
	api.Handle(a, readRoute("/navigator", "Export those states as an ATT&CK Navigator layer"), x.navigator)
}

type exportInput struct {
	Window
	Strict bool `query:"strict" doc:"Refer to attack patterns by their real STIX ids"`
}

func (x *RedTeam) exportAll(of func(exercise.Export, exercise.Run) []author.Object) func(*api.Call, exportInput) ([]author.Object, error) {
	return func(c *api.Call, in exportInput) (objects []author.Object, err error) {
		runs, err := x.Queries.EndedRuns(c)
		for _, run := range runs {
			objects = append(objects, of(exercise.Export{Strict: in.Strict}, run)...)
		}
		return applyWindow(in.Window, objects), err
	}
}

func (x *RedTeam) courseOfAction(c *api.Call, in struct {
	idPath
	Strict bool `query:"strict"`
},
) (author.Object, error) {
	run, err := x.Queries.Run(c, in.id())
	if err != nil {
		return nil, err
	}
	return exercise.Export{Strict: in.Strict}.CourseOfAction(run), nil
}

type runBundleJSON struct {
	Type    string          `json:"type"`
	ID      string          `json:"id"`
	Objects []author.Object `json:"objects"`
}

func (x *RedTeam) bundle(c *api.Call, in idPath) (runBundleJSON, error) {
	run, err := x.Queries.Run(c, in.id())
	if err != nil {
		return runBundleJSON{}, err
	}
	return runBundleJSON{Type: "bundle", ID: author.ID("bundle", run.ID), Objects: exercise.Export{Strict: true}.Bundle(run)}, nil
}

type standingJSON struct {
	TechniqueID string               `json:"technique_id"`
	Name        string               `json:"name"`
	Tactic      string               `json:"tactic"`
	State       string               `json:"state" enum:"open,closed,regressed"`
	RunID       string               `json:"run_id" doc:"The run that decided it"`
	ResultID    string               `json:"result_id"`
	Status      string               `json:"status" enum:"success,detected,blocked"`
	DetectedBy  []exercise.Detection `json:"detected_by"`
	DecidedAt   time.Time            `json:"decided_at"`
}

func (x *RedTeam) gaps(c *api.Call, in Window) ([]standingJSON, error) {
	standings, err := x.Queries.Standings(c)
	return api.Map(applyWindow(in, standings), func(s exercise.Standing) standingJSON {
		return standingJSON{
			s.TechniqueID, nameOf(s.TechniqueID), s.Tactic, s.State, s.RunID, s.ResultID, s.Status, s.DetectedBy, s.DecidedAt,
		}
	}), err
}

func (x *RedTeam) navigator(c *api.Call, _ api.None) (exercise.Layer, error) {
	standings, err := x.Queries.Standings(c)
	return exercise.Navigator(standings), err
}
