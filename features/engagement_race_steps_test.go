package features

import (
	"math/rand/v2"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
)

// engagementRace throws the kill switch at runs that are being queued, claimed and stepped.
type engagementRace struct {
	*engagementSteps
	processes []*caller
	path      string
	// rounds says of each run how many kills came before it was queued.
	rounds map[string]int
	// stopped and purged are the sums of what the kills answered.
	stopped, purged int
}

// play lengthens the wait before a kill while no run gets started, and otherwise shortens it.
// So the kills fall around the start of a run, however fast the machine is.
func (r *engagementRace) play(rounds int) {
	began, wait := time.Now(), 20*time.Millisecond
	for round := range rounds {
		earlier := len(r.rounds)
		kill := r.round(round, rand.N(2*wait))
		r.stopped += int(kill.number("runs_stopped"))
		r.purged += int(kill.number("tasks_purged"))
		if int(kill.number("tasks_purged")) == len(r.rounds)-earlier {
			wait = min(wait*6/5, 250*time.Millisecond)
		} else {
			wait = max(wait*9/10, time.Millisecond)
		}
	}
	r.t.Logf("%d kills in %s stopped %d and purged %d of %d runs", rounds, time.Since(began).Round(time.Second), r.stopped, r.purged, len(r.rounds))
}

// round asks each process for a run at once, and for another just as the kill is sent.
func (r *engagementRace) round(round int, wait time.Duration) (kill value) {
	here, there := r.processes[round%2], r.processes[1-round%2]
	r.call(here, http.MethodPost, engagementAuthorize, object{"operator": "night shift", "duration_minutes": 30}, http.StatusCreated)
	var starters errgroup.Group
	started := make([]struct {
		ID string `json:"run_id"`
	}, 2*len(r.processes))
	for i := range started {
		starters.Go(func() error {
			time.Sleep(wait * time.Duration(i/2))
			answer, err := r.processes[i%2].Do(r.ctx, http.MethodPost, r.path, nil)
			if err != nil || answer.Status == http.StatusConflict {
				return err
			}
			return answer.Decode(http.StatusOK, &started[i])
		})
	}
	time.Sleep(wait)
	kill = r.call(there, http.MethodPost, engagementKill, nil, http.StatusOK)
	r.must(starters.Wait())
	for _, run := range started {
		if run.ID != "" {
			r.rounds[run.ID] = round
		}
	}
	r.call(here, http.MethodDelete, engagementKill, nil, http.StatusNoContent)
	return kill
}

func (r *engagementRace) metBoth() {
	const enough = 10
	r.require(r.stopped >= enough && r.purged >= enough, "the kills stopped %d runs and purged %d", r.stopped, r.purged)
	runs := r.get(r.team, "/api/v1/runs").list()
	killed, completed := where(runs, "status", "killed"), where(runs, "status", "completed")
	r.require(len(runs) == len(r.rounds) && len(killed)+len(completed) == len(runs),
		"%d runs were accepted, and of the %d listed %d are killed and %d completed", len(r.rounds), len(runs), len(killed), len(completed))
	unstarted := len(where(killed, "started_at", "null"))
	r.require(unstarted == r.purged && len(killed)-unstarted == r.stopped,
		"the kills stopped %d and purged %d, but of %d killed runs %d never started", r.stopped, r.purged, len(killed), unstarted)
}

func (r *engagementRace) nothingAuthorised() {
	token, kills, steps := "", 0, 0
	for _, entry := range r.get(r.team, engagementHistory).list() {
		switch entry.text("action") {
		case "authorized":
			token = entry.text("token_id")
		case "killed":
			token, kills = "", kills+1
		case "step_authorized":
			steps++
			r.require(token != "" && entry.text("token_id") == token, "a step was authorised without the token of its time: %s", entry)
			round, known := r.rounds[entry.text("run_id")]
			r.require(known && round == kills, "a run from before kill %d was authorised after kill %d: %s", round+1, kills, entry)
		}
	}
	r.t.Logf("%d steps were authorised", steps)
	r.require(steps > 0, "no gated step was ever reached")
}

func (r *engagementRace) nothingStarted() {
	killed, seen := false, map[string]int{}
	for _, event := range r.events(r.as("admin")) {
		seen[event.text("type")]++
		switch event.text("type") {
		case "engagement.killed.v1":
			killed = true
		case "engagement.lifted.v1":
			killed = false
		case "run.started.v1", "run.step_started.v1":
			r.require(!killed, "work started under the kill switch: %s", event)
			round, known := r.rounds[event.text("data.run_id")]
			r.require(known && round == seen["engagement.killed.v1"], "a run from before a kill went on after it: %s", event)
		}
	}
	r.require(seen["engagement.killed.v1"] > 0 && seen["run.started.v1"] > 0 && seen["run.step_started.v1"] > 0, "the history has only %v", seen)
}
