package features

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cucumber/godog"

	"github.com/custody/custody/internal/testkit/harness"
)

// upgradeSteps do and record the work of a replay, with a release's binary.
type upgradeSteps struct {
	*replaySteps
	// today is the binary under test.
	today string
	// timeless are the answers of the routes that take no as_of.
	timeless []replayAnswer
	document value
	// kept has the backup, the pack, and what an auditor keeps.
	kept       auditSteps
	samplePath string
	sample     string
}

func (w *world) StepsUpgrade(sc scenarioContext) {
	s := &upgradeSteps{replaySteps: &replaySteps{world: w}, today: w.server.Binary, kept: auditSteps{world: w}}
	sc.Step(`^the (\S+) release has worked on every noun, with its answers recorded$`, s.workAsRelease)
	sc.Step(`^a server of the (\S+) release$`, func(name string) { w.serve(s.serverOf(name)) })
	sc.Step(`^it has answered every read but these:$`, func(table *godog.Table) {
		for _, answer := range s.timeless {
			s.presentOnly = slices.DeleteFunc(s.presentOnly, func(route string) bool { return route == answer.route })
		}
		s.leavesOut(table)
	})
	sc.Step(`^it has written a backup and an audit pack$`, func() {
		s.kept.key, s.kept.kept = s.kept.body(s.home(), auditKey), s.kept.body(s.home(), auditCheckpoint)
		s.kept.pack = w.replayExport(s.home())
		w.must(s.kept.backUp())
	})
	sc.Step(`^today's binary opens the release's data folder$`, func() {
		w.must(retire(w.server))
		w.server.Binary = s.today
		w.must(w.server.Start(w.ctx))
	})
	sc.Step(`^it has rebuilt the read models by itself, showing its progress, and does not at its next start$`, func() {
		const progress = "rebuilding the read models"
		shown := w.server.Log.Find("msg", progress)
		w.require(len(shown) > 0 && shown[0]["events_done"] != nil, "no progress is shown:\n%s", w.server.Log.Tail())
		w.must(w.server.Restart(w.ctx))
		w.require(len(w.server.Log.Find("msg", progress)) == len(shown), "it rebuilt again:\n%s", w.server.Log.Tail())
	})
	sc.Step(`^today's binary restores the release's backup$`, s.restore)
	sc.Step(`^every route, parameter and field of the release is still documented$`, func() {
		s.stillOffered(upgradeRoutes(s.document), upgradeRoutes(w.get(w.as("nobody"), "/api/openapi.json")))
		s.demandsNoMore(s.document, w.get(w.as("nobody"), "/api/openapi.json"))
	})
	sc.Step(`^the release's answers are still given, of the present and of the past$`, func() {
		for _, worker := range s.workers {
			s.stillGiven(upgradeUnlessHistory(s.last().answers[worker]), worker.by, "")
		}
		s.pastStillGiven(s.points)
	})
	sc.Step(`^the release's answers are still given of the past$`, func() { s.pastStillGiven(s.points[len(s.points)-1:]) })
	sc.Step(`^the release's history is the start of today's$`, s.historyGoesOn)
	sc.Step(`^the release's logins, passwords, tokens and keys still work$`, s.credentialsWork)
	sc.Step(`^the release's sample can still be downloaded$`, func() {
		today := s.download()
		w.require(today == s.sample, "the sample was %s, and is %s", s.sample, today)
	})
	sc.Step(`^new work can be done on what the release stored$`, s.workOn)
	sc.Step(`^today's binary verifies the release's pack, and replays it with the release's answers$`, s.replayPack)
	sc.Step(`^today's help has every command, argument, flag and variable of each release$`, func() {
		today := s.commandLine(s.today)
		for _, release := range harness.Releases() {
			s.stillOffered(s.commandLine(s.binaryOf(release.Name)), today)
		}
	})
}

func (s *upgradeSteps) home() *caller { return s.workers[0].by }

func (s *upgradeSteps) binaryOf(name string) string {
	releases := harness.Releases()
	at := slices.IndexFunc(releases, func(release harness.Release) bool { return release.Name == name })
	s.require(at >= 0, "there is no release %q", name)
	binary, err := harness.BuildRelease(s.ctx, releases[at].Commit)
	s.must(err)
	return binary
}

func (s *upgradeSteps) serverOf(name string) *harness.Server {
	return &harness.Server{Binary: s.binaryOf(name), Data: filepath.Join(s.tempDir(), "data")}
}

func (s *upgradeSteps) workAsRelease(name string) {
	s.firstRelease = name == "first"
	s.work(s.serverOf(name), 0)
	home := s.workers[0]
	s.samplePath = "/analyses/" + home.upload("kept.txt", []byte(unique("harmless"))).text("analysis_id")
	s.eventually("the analysis", func() bool { return s.get(home.by, s.samplePath).text("status") == "completed" })
	s.samplePath += "/sample"
	s.sample = s.download()
	s.record()

	s.document = s.get(home.by, "/api/openapi.json")
	fill := strings.NewReplacer("status/{id}", "status/"+home.made["ingest"][0], "{collection}", "workspace", "{id}", home.made["loose"][0])
	paths := map[string]string{
		me: me, auditKey: auditKey, auditProof: fmt.Sprint(auditProof, "?sequence=2&size=", s.last().sequence),
		upgradeCatalogue: upgradeCatalogue, upgradeSchema: upgradeSchema,
	}
	for _, route := range s.presentOnly {
		if strings.HasPrefix(route, "/taxii2/") {
			paths[route] = fill.Replace(route)
		}
	}
	for route, path := range paths {
		answer := s.read(home.by, path)
		s.must(answer.Decode(http.StatusOK, nil))
		s.timeless = append(s.timeless, replayAnswer{route: route, path: path, Response: answer})
	}
}

// download describes the sample by its entry in the zip, whose bytes are encrypted afresh each time.
func (s *upgradeSteps) download() string {
	body := s.kept.body(s.home(), s.samplePath)
	archive, err := zip.NewReader(bytes.NewReader(body), int64(len(body)))
	s.must(err)
	s.require(len(archive.File) == 1, "the download holds %d files", len(archive.File))
	file := archive.File[0]
	return fmt.Sprintf("%s, of %d bytes with the CRC %08x", file.Name, file.UncompressedSize64, file.CRC32)
}

// upgradeUnlessHistory leaves out the lists that grow with any start. They are compared as of their recorded size.
func upgradeUnlessHistory(answers []replayAnswer) []replayAnswer {
	return slices.DeleteFunc(slices.Clone(answers), func(a replayAnswer) bool { return strings.Contains(a.route, "/audit") })
}

func (s *upgradeSteps) pastStillGiven(points []replayPoint) {
	s.stillGiven(s.timeless, s.home(), "")
	for _, point := range points {
		for _, worker := range s.workers {
			s.stillGiven(point.answers[worker], worker.by, strconv.Itoa(point.sequence))
		}
	}
}

func (s *upgradeSteps) historyGoesOn() {
	today := s.events(s.home())
	s.require(len(today) >= len(s.log), "%d of %d events are there", len(today), len(s.log))
	for i, event := range s.log {
		lost := upgradeLosses(history, "items.*", event, today[i])
		s.require(lost == nil, "the event %d has changed: %s", i+1, lost)
	}
}

func (s *upgradeSteps) credentialsWork() {
	for _, name := range []string{"admin", "neighbour"} {
		user := s.as(name)
		s.expect(s.get(user, me), "username", user.username)
		s.login(user)
	}
	for _, worker := range s.workers {
		s.get(worker.by, me)
		s.call(worker.feed, http.MethodPost, "/ingest", indicator(), http.StatusOK)
	}
	for name, path := range map[string]string{harness.IntakeKey: "/analyses", harness.RedTeamKey: redTeamAPI + "/runs"} {
		key, err := s.server.Secret(name)
		s.must(err)
		s.get(&caller{Client: s.server.Client().WithKey(key)}, path)
	}
}

// workOn allows no refusal. It adds to an investigation of the release, and then begins anew.
func (s *upgradeSteps) workOn() {
	home := s.workers[0]
	old := s.get(home.by, investigations).text("items.0.id")
	home.strict, home.made = true, map[string][]string{"investigation": {old}}
	for _, deed := range append([]func(){
		home.administer, home.writeRule, home.ingest, home.annotate, home.file, home.report, home.tryRule, home.emulate,
		home.open, home.submit, home.correlate,
	}, home.valueDoings()...) {
		deed()
	}
}

// restore moves the scenario's server to the restored stores, so that its callers follow it there.
func (s *upgradeSteps) restore() {
	s.must(retire(s.server))
	s.server.Data, s.server.PostgresURL = s.tempDir(), s.database()
	_, err := s.server.Run(s.ctx, "restore", s.kept.backup)
	s.must(err)
	s.later(func() error { return retire(s.server) })
	s.must(s.server.Start(s.ctx))
}

func (s *upgradeSteps) replayPack() {
	s.must(retire(s.server))
	for _, file := range []string{s.kept.pack, s.kept.backup} {
		_, err := s.kept.verify(file, s.kept.key, s.kept.kept)
		s.must(err)
	}
	replay := s.replayOf(s.kept.pack).start()
	s.shutGates()
	answers := slices.DeleteFunc(s.last().answers[s.workers[0]], func(a replayAnswer) bool { return slices.Contains(replayOwn, a.route) })
	s.stillGiven(upgradeUnlessHistory(answers), replay.auditor, "")
	s.stillGiven(answers, replay.auditor, strconv.Itoa(s.last().sequence))
}

// shutGates amends the record for a replay, whose own gates are shut: the first release recorded none.
func (s *upgradeSteps) shutGates() {
	shut := strings.NewReplacer(
		`"phase2_config_enabled":true`, `"phase2_config_enabled":false`,
		`"phase2_unlock_env_set":true`, `"phase2_unlock_env_set":false`)
	answers := s.last().answers[s.workers[0]]
	for i, answer := range answers {
		if answer.route == engagementStatus {
			answers[i].Body = []byte(shut.Replace(string(answer.Body)))
		}
	}
}
