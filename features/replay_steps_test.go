package features

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/cucumber/godog"

	"github.com/custody/custody/internal/testkit/harness"
)

const (
	replayRounds = 3
	// replayDeeds is the work of one round.
	replayDeeds = 12
)

// replayOwn are the reads that show the caller's own things, of which a replay's login has none.
var replayOwn = []string{"/api/auth/tokens", "/api/jobs", "/api/overview", "/api/prefs/{key}"}

type replaySteps struct {
	*world
	seed uint64
	dice *rand.Rand
	// firstRelease is set while the work is done by a binary that has only the first nouns.
	firstRelease bool
	// workers are those of the default tenant and of the other.
	workers             []*replayWorker
	routes, presentOnly []string
	log                 []value
	points              []replayPoint
}

func (w *world) StepsReplay(sc scenarioContext) {
	s := &replaySteps{world: w}
	sc.Step(`^rounds of random work in two tenants, with every read recorded after each$`, func() {
		s.work(s.newServer(), s.setting("CUSTODY_TEST_ROUNDS", replayRounds))
	})
	sc.Step(`^the recorded reads leave out only these routes:$`, s.leavesOut)
	sc.Step(`^the recorded answers come back as of each sequence, in any order$`, func() {
		for _, i := range s.dice.Perm(len(s.points)) {
			s.revisit(s.points[i], strconv.Itoa(s.points[i].sequence))
		}
	})
	sc.Step(`^the recorded answers come back as of a time$`, s.byTime)
	sc.Step(`^at (\d+) other moments, every read is byte for byte what a replay of the log gives$`, s.matchesReplay)
	sc.Step(`^the recorded answers come back after a rebuild$`, s.afterRebuild)
	sc.Step(`^the recorded answers come back from a restored backup$`, s.fromBackup)
	sc.Step(`^the recorded answers come back from a replay$`, func() {
		replay := w.replayOf(w.replayExport(s.workers[0].by)).start()
		s.compare(s.last(), s.workers[0], replay.auditor, "", append(replayOwn, history)...)
		point := s.earlier()
		s.compare(point, s.workers[0], replay.auditor, strconv.Itoa(point.sequence), replayOwn...)
		w.must(replay.Stop())
	})
	sc.Step(`^the other tenant's recorded answers come back from a replay that stops early$`, func() {
		point, other := s.earlier(), s.workers[1]
		replay := w.replayOf(w.replayExport(s.workers[0].by), "--tenant", other.by.tenant, "--as-of", strconv.Itoa(point.sequence)).start()
		s.compare(point, other, replay.auditor, "", replayOwn...)
	})
}

func (w *world) setting(name string, otherwise uint64) uint64 {
	if os.Getenv(name) == "" {
		return otherwise
	}
	number, err := strconv.ParseUint(os.Getenv(name), 10, 64)
	w.require(err == nil, "%s: %v", name, err)
	return number
}

// seededDice throws the same again under CUSTODY_TEST_SEED.
func (w *world) seededDice() (uint64, *rand.Rand) {
	seed := w.setting("CUSTODY_TEST_SEED", uint64(rand.Uint32()))
	w.t.Logf("CUSTODY_TEST_SEED=%d", seed)
	return seed, rand.New(rand.NewPCG(seed, 0))
}

// worker acts by a personal token, which a restored backup honours too.
func (s *replaySteps) worker(name string) *replayWorker {
	token := s.call(s.as(name), http.MethodPost, tokens, object{"name": "replay", "expires_in_days": 1}, http.StatusCreated)
	by := &caller{Client: s.server.Client().WithToken(token.text("token")), tenant: s.as(name).tenant}
	key := s.call(by, http.MethodPost, keys, object{"name": "feed", "scopes": []string{"ingest"}}, http.StatusCreated)
	feed := &caller{Client: s.server.Client().WithKey(key.text("key"))}
	return &replayWorker{world: s.world, by: by, feed: feed, dice: s.dice, made: map[string][]string{}, strict: true}
}

// work opens with every deed once, which must succeed, so that no seed leaves a kind of event out.
func (s *replaySteps) work(server *harness.Server, rounds uint64) {
	s.seed, s.dice = s.seededDice()
	// A pull of intelligence by the clock would change the answers after they were recorded.
	s.serve(configure(server, "--intel-interval 0 "+engagementFlag+" "+engagementUnlock))
	s.addUser("admin", "neighbour", "other")
	s.workers = []*replayWorker{s.worker("admin"), s.worker("neighbour")}
	s.findRoutes()

	home, other := s.workers[0], s.workers[1]
	doings := slices.Concat(home.doings(), other.doings(), []func(){home.emulate, home.probe})
	undoings := slices.Concat(home.undoings(), other.undoings(), home.controls())
	if !s.firstRelease {
		doings = slices.Concat(doings, home.valueDoings(), other.valueDoings())
		doings = append(doings, home.manageCase, other.manageCase)
		doings = slices.Concat(doings, home.sourceDoings(), other.sourceDoings())
		doings = append(doings, home.sendLogs, other.sendLogs, home.triage, other.triage)
		doings = append(doings, home.tellWebhook, other.tellWebhook, home.importRules)
		undoings = append(undoings, home.deleteSource, other.deleteSource, home.deleteWebhook)
		doings, undoings = append(doings, home.addSIEM, other.addSIEM), append(undoings, home.removeSIEM)
		undoings = append(undoings, home.disallow, other.disallow, home.retireRule)
		doings, undoings = append(doings, home.retract, other.retract), append(undoings, home.undoRetraction)
		for _, worker := range s.workers {
			worker.variants = worker.caseVariants()
			maps.Copy(worker.variants, replayValueVariants)
		}
	}
	for _, deeds := range [][]func(){doings, undoings} {
		for _, deed := range deeds {
			deed()
		}
		s.record()
	}
	home.strict, other.strict = false, false
	deeds := slices.Concat(doings, doings, undoings, []func(){home.emulate})
	for range rounds {
		for range replayDeeds {
			replayPick(s.dice, deeds...)()
		}
		s.record()
	}
	s.t.Logf("%d events, and %d points, the last of %d answers", len(s.log), len(s.points), len(s.last().answers[home])+len(s.last().answers[other]))
}

// leavesOut counts a route as left out unless it has answered with 200, since equal refusals prove little.
func (s *replaySteps) leavesOut(table *godog.Table) {
	left := slices.Concat(s.presentOnly, s.routes)
	for _, point := range s.points {
		for _, answer := range point.answers[s.workers[0]] {
			left = slices.DeleteFunc(left, func(route string) bool { return route == answer.route && answer.Status == http.StatusOK })
		}
	}
	var want []string
	for _, row := range rows(table) {
		want = append(want, row["route"])
	}
	s.expectSet("reads that are left out", left, want)
}

func (s *replaySteps) last() replayPoint { return s.points[len(s.points)-1] }

func (s *replaySteps) earlier() replayPoint { return replayPick(s.dice, s.points[:len(s.points)-1]...) }

func (s *replaySteps) revisit(point replayPoint, asOf string, except ...string) {
	for _, worker := range s.workers {
		s.compare(point, worker, worker.by, asOf, except...)
	}
}

func (s *replaySteps) byTime() {
	point := s.earlier()
	var reached time.Time
	for _, event := range s.log[:point.sequence] {
		at, err := time.Parse(time.RFC3339, event.text("time"))
		s.must(err)
		if at.After(reached) {
			reached = at
		}
	}
	s.revisit(point, reached.UTC().Format(time.RFC3339Nano))
}

// matchesReplay asks a second process, which replays the log and reads none of the past that the tables keep.
// Any sequence may be chosen, also one in the middle of an append or of a job.
func (s *replaySteps) matchesReplay(moments int) {
	if os.Getenv("CUSTODY_SOAK") == "1" {
		moments *= 20
	}
	oracle := &harness.Server{Binary: s.server.Binary, Data: s.server.Data, PostgresURL: s.server.PostgresURL}
	s.must(configure(oracle, "--replay-past --workers 0 "+engagementFlag+" "+engagementUnlock).Start(s.ctx))
	s.later(oracle.Stop)
	for _, before := range slices.Sorted(slices.Values(s.dice.Perm(len(s.log))[:moments])) {
		asOf := strconv.Itoa(before + 1)
		for _, worker := range s.workers {
			replayed := replayPoint{answers: map[*replayWorker][]replayAnswer{}}
			for _, route := range s.routes {
				if paths := worker.paths(route); paths != nil {
					path := worker.oneOf(paths...)
					answer := s.read(&caller{Client: worker.by.At(oracle)}, replayAsOf(path, asOf))
					replayed.answers[worker] = append(replayed.answers[worker], replayAnswer{route, path, answer})
					replayed.sequence, _ = strconv.Atoi(cmp.Or(answer.Header.Get("X-As-Of-Sequence"), strconv.Itoa(replayed.sequence)))
				}
			}
			s.compare(replayed, worker, worker.by, asOf)
		}
	}
	s.must(retire(oracle))
}

func (s *replaySteps) afterRebuild() {
	if s.catchUp(); len(where(s.log[s.last().sequence:], "type", "log.sealed.v1")) < len(s.log)-s.last().sequence {
		s.record() // a slow job has ended since
	}
	_, err := s.server.Run(s.ctx, "rebuild")
	s.must(err)
	s.revisit(s.last(), "", history)
	point := s.earlier()
	s.revisit(point, strconv.Itoa(point.sequence))
}

// fromBackup asks as of the last point, since a restore ends with a kill.
func (s *replaySteps) fromBackup() {
	file, restored := filepath.Join(s.tempDir(), "backup.zip"), s.newServer()
	_, err := s.server.Run(s.ctx, "backup", file)
	s.must(err)
	_, err = restored.Run(s.ctx, "restore", file)
	s.must(err)
	restored.Args, restored.Env = s.server.Args, s.server.Env
	s.must(restored.Start(s.ctx))
	s.later(func() error { return retire(restored) })
	for _, worker := range s.workers {
		s.compare(s.last(), worker, &caller{Client: worker.by.At(restored)}, strconv.Itoa(s.last().sequence))
	}
	s.must(retire(restored))
}
