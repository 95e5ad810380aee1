package features

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/custody/custody/internal/cli/client"
	"github.com/custody/custody/internal/testkit/harness"
)

type demoSteps struct {
	*world
	// temporary is the demo's TMPDIR.
	temporary string
	tour, log harness.Output
	interrupt func() error
	// exit may be read once ended is closed.
	ended chan struct{}
	exit  error
	users map[string]client.Client
}

func (w *world) StepsDemo(sc scenarioContext) {
	s := &demoSteps{world: w, users: map[string]client.Client{}}
	sc.Step(`^the demo is ready$`, s.startAndAwait)
	sc.Step(`^the demo is started on a host without the programs that it uses as samples$`, func() { s.start("PATH=" + s.onlyPostgres()) })
	sc.Step(`^each printed login works$`, s.logIn)
	sc.Step(`^the demo's graph has evidence from `+quoted+`, and links left to review$`, func(origins string) {
		nodes := s.read("analyst", "/api/investigations/"+s.linked("investigations")+"/graph").at("nodes").list()
		w.expectSet("the origins", slices.Compact(slices.Sorted(slices.Values(column(nodes, "data.platform")))), split(origins))
		w.require(len(where(nodes, "data.link_type", "suggested")) > 0, "no link is suggested")
	})
	sc.Step(`^the demo has a draft report, and a published one that withholds something$`, func() {
		w.expectSet("the reports", column(s.read("analyst", "/api/analysis/reports").at("items").list(), "status"), []string{"draft", "published"})
		w.expect(s.read("analyst", "/api/analysis/reports/"+s.linked("reports")), "status", "published", "sections.evidence.withheld", 1)
	})
	sc.Step(`^the demo's senior has (\d+) rated cases that are due, and open tasks in each$`, func(count int) {
		assigned := s.read("senior", investigations+"?assignee_id=me").at("items").list()
		w.require(len(assigned) == count, "the senior has %s", assigned)
		for _, one := range assigned {
			w.require(one.at("severity").raw != nil && one.at("due_at").raw != nil && len(one.at("tags").list()) > 0, "the case is %s", one)
			tasks := s.read("senior", investigations+"/"+one.text("id")+"/tasks").at("items").list()
			w.require(len(where(where(tasks, "assignee_id", one.text("assignee_id")), "done", "false")) > 0, "the tasks are %s", tasks)
		}
	})
	sc.Step(`^the demo's sample has a near twin$`, func() {
		similar := s.read("analyst", "/analyses/"+s.linked("samples")+"/similar")
		w.require(strings.Contains(similar.String(), "near_duplicate"), "the similar samples are %s", similar)
	})
	sc.Step(`^the demo's reported mail is malicious, for a link in its attachment$`, func() {
		mail := s.read("analyst", "/analyses/"+s.printed(`A reported mail.*\s+\S+/samples/(\S+)`))
		w.expect(mail, "verdict.level", "malicious", "verdict.reasons.0.value", "https://code-review.example/login")
	})
	sc.Step(`^the demo's senior starts on (\d+) investigations and (\d+) tasks$`, func(assigned, tasks int) {
		overview := s.read("senior", "/api/overview")
		w.require(len(overview.at("assigned").list()) == assigned && len(overview.at("tasks").list()) == tasks, "the overview is %s", overview)
	})
	sc.Step(`^the demo's rule has a hit$`, func() {
		w.require(s.read("analyst", "/api/rules/"+s.linked("rules")+"/hits").number("total") > 0, "the rule has no hit")
	})
	sc.Step(`^the demo's run has gaps and detections, and needed no gate$`, func() {
		results := s.read("senior", "/api/v1/runs/"+s.linked("runs")+"/results").list()
		w.expectSet("the results", column(results, "status"), []string{"detected", "detected", "success", "success", "success"})
	})
	sc.Step(`^of the (\d+) values that the demo offers to look up, only the first is live$`, func(count int) {
		offered, err := url.QueryUnescape(s.printed(`/lookup\?value=(\S+)`))
		w.must(err)
		values := strings.Fields(offered)
		w.require(len(values) == count, "the tour offers %q", values)
		for i, value := range values {
			item := s.read("analyst", "/api/lookup?value="+url.QueryEscape(value)).at("items.0")
			w.expect(item, "live", i == 0, "indicators.0.live", i == 0)
		}
	})
	sc.Step(`^the demo has an allowlist entry, tagged objects, and a group whose techniques have rules$`, func() {
		w.expect(s.read("analyst", "/api/allowlist"), "total", 1)
		w.expect(s.read("analyst", "/api/objects?tag=supply-chain"), "total", 3)
		coverage := s.read("analyst", "/api/objects/"+s.printed(`(intrusion-set--[0-9a-f-]{36})`)+"/coverage")
		w.require(strings.Contains(coverage.String(), s.linked("rules")), "the coverage is %s", coverage)
	})
	sc.Step(`^the demo has a retraction, and a hypothesis that is flagged for it$`, func() {
		w.expect(s.read("analyst", retractionsPath), "total", 1, "items.0.status", "applied")
		hypotheses := s.read("analyst", investigations+"/"+s.printed(`whole again\s+\S+/investigations/(\S+)`)).at("hypotheses").list()
		w.expectList("the flags", column(hypotheses, "retracted_evidence"), []string{"false", "true"})
	})
	sc.Step(`^the demo has a source whose second edition withdrew a value$`, func() {
		w.expect(s.read("analyst", sourcesPath+"/"+s.linked("sources")+"/ingests"), "total", 2, "items.0.added", 1, "items.0.withdrawn", 1)
	})
	sc.Step(`^the demo has alerts of indicators and of a rule in every status, and one that looked back$`, func() {
		alerts := s.read("analyst", "/api/alerts").at("items").list()
		distinct := func(field string) []string {
			return slices.Compact(slices.Sorted(slices.Values(column(alerts, field))))
		}
		w.expectSet("the kinds", distinct("kind"), []string{"indicator", "rule", "sample"})
		w.expectSet("the statuses", distinct("status"), []string{"new", "acknowledged", "closed"})
		w.expect(s.read("analyst", "/api/alerts/"+s.linked("alerts")), "retroactive", true, "value", "payroll-update.example")
	})
	sc.Step(`^the demo's auditor finds (\d+) investigations, and (\d+) at the printed moment$`, func(now, then int) {
		w.expect(s.read("auditor", "/api/analysis/investigations"), "total", now)
		w.expect(s.read("auditor", "/api/analysis/investigations?as_of="+s.printed(`as_of=(\d+)`)), "total", then)
	})
	sc.Step(`^the demo has an erased sample$`, func() {
		w.expect(s.read("analyst", "/analyses/"+s.printed(`has erased.*\s+\S+/samples/(\S+)`)), "erased", true)
	})
	sc.Step(`^the demo's extract tells, in order, `+quoted+`$`, func(parts string) { w.expectPrinted(s.verifyExtract(), split(parts)) })
	sc.Step(`^the demo is interrupted$`, func() { w.must(s.interrupt()) })
	sc.Step(`^it has ended cleanly, and its folder is gone$`, func() { w.must(s.awaitEnd()) })
	sc.Step(`^it fails, saying `+quoted+`, and its folder is gone$`, func(cause string) {
		w.require(s.awaitEnd() != nil && strings.Contains(s.log.String(), cause), "it ended with %v:\n%s", s.exit, s.log.Tail())
		w.require(!strings.Contains(s.tour.String(), "is ready"), "it printed a tour")
	})
}

func (s *demoSteps) start(variables ...string) {
	s.temporary, s.ended = s.tempDir(), make(chan struct{})
	ctx, cancel := context.WithCancel(s.ctx)
	cmd := exec.CommandContext(ctx, s.server.Binary, "demo", "--listen", "127.0.0.1:0")
	cmd.Env = slices.Concat(os.Environ(), []string{"TMPDIR=" + s.temporary}, variables)
	s.interrupt = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.Stdout, cmd.Stderr, cmd.Cancel, cmd.WaitDelay = &s.tour, &s.log, s.interrupt, 30*time.Second
	s.later(func() error { cancel(); return nil })
	s.must(cmd.Start())
	go func() {
		defer close(s.ended)
		s.exit = cmd.Wait()
	}()
	s.later(func() error { cancel(); <-s.ended; return nil })
}

func (s *demoSteps) startAndAwait() {
	s.start()
	s.eventually("the tour", func() bool {
		s.require(!s.hasEnded(), "the demo ended:\n%s", s.log.Tail())
		return strings.Contains(s.tour.String(), "Ctrl-C")
	})
}

// onlyPostgres is a PATH that hides every other program, for a Postgres that is found in no other way.
func (s *demoSteps) onlyPostgres() string {
	dir := s.tempDir()
	s.must(os.Chmod(dir, 0o755))
	for _, program := range []string{"postgres", "initdb", "pg_config"} {
		if path, err := exec.LookPath(program); err == nil {
			s.must(os.Symlink(path, filepath.Join(dir, program)))
		}
	}
	return dir
}

func (s *demoSteps) hasEnded() bool {
	select {
	case <-s.ended:
		return true
	default:
		return false
	}
}

// awaitEnd returns how the demo ended, which must have left nothing.
func (s *demoSteps) awaitEnd() error {
	s.eventually("the demo to end", s.hasEnded)
	left, err := os.ReadDir(s.temporary)
	s.must(err)
	s.require(len(left) == 0, "the demo left %v", left)
	return s.exit
}

func (s *demoSteps) printed(pattern string) string {
	found := regexp.MustCompile(pattern).FindStringSubmatch(s.tour.String())
	s.require(found != nil, "nothing matches %s in the tour:\n%s", pattern, &s.tour)
	return found[1]
}

// linked is the id in the tour's link to a page.
func (s *demoSteps) linked(page string) string { return s.printed(`/` + page + `/([0-9a-f-]{36})`) }

func (s *demoSteps) logIn() {
	server := client.Client{URL: s.printed(`ready at (\S+)/ui`)}
	for _, user := range split(s.printed(`Users: +(.+)`)) {
		name, _, _ := strings.Cut(user, " ")
		var err error
		s.users[name], err = server.Login(s.ctx, name, s.printed(`Password: (\S+)`))
		s.must(err)
	}
}

// verifyExtract takes the extract that the tour offers, and gives its story.
func (s *demoSteps) verifyExtract() string {
	answer, err := s.users["auditor"].Open(s.ctx, http.MethodGet, "/api/audit/export?"+s.printed(`/values\?(value=\S+)`), nil)
	s.must(err)
	defer answer.Body.Close()
	extract, err := io.ReadAll(answer.Body)
	s.must(err)
	path := filepath.Join(s.tempDir(), "extract.zip")
	s.must(os.WriteFile(path, extract, 0o600))
	story, err := exec.CommandContext(s.ctx, s.server.Binary, "audit", "verify", path).CombinedOutput()
	s.require(err == nil, "%v\n%s", err, story)
	return string(story)
}

func (s *demoSteps) read(user, path string) (v value) {
	s.must(s.users[user].Call(s.ctx, http.MethodGet, path, nil, &v.raw))
	return v
}
