package features

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/cucumber/godog"
)

const (
	overviewPath = "/api/overview"
	namesPath    = "/api/names"
)

type overviewSteps struct {
	*world
	morning string
	// named are the id and the name of one thing of each kind.
	named map[string][2]string
}

func (w *world) StepsOverview(sc scenarioContext) {
	s := &overviewSteps{world: w}
	sc.Step(`^`+quoted+` has these cases, each with a task of its name:$`, s.hasCases)
	sc.Step(`^the overview of `+quoted+` assigns `+quoted+`, with the tasks `+quoted+`$`, func(by, cases, tasks string) {
		overview := w.get(w.as(by), overviewPath)
		w.expectList("assigned", column(overview.at("assigned").list(), "title"), split(cases))
		w.expectList("tasks", column(overview.at("tasks").list(), "investigation_title"), split(tasks))
	})
	sc.Step(`^the overview of `+quoted+` shows work on `+quoted+`$`, func(by, titles string) {
		w.expectList("updated", column(w.get(w.as(by), overviewPath).at("changes.investigations").list(), "title"), split(titles))
	})
	sc.Step(`^`+quoted+` brings in (\d+) objects twice, and one that a rule hits$`, s.bringsIn)
	sc.Step(`^`+quoted+` hands in the text `+quoted+` twice$`, func(by, name string) {
		for range 2 {
			s.worker(by).upload(name, []byte("a harmless text called "+name))
		}
	})
	sc.Step(`^it is now a new morning$`, func() { s.morning = time.Now().UTC().Format(time.RFC3339Nano) })
	const overviewOf = `^the overview of ` + quoted + `(?: (since|as of) that morning)?`
	sc.Step(overviewOf+` counts (\d+) objects and (\d+) hits?$`, func(by, how string, objects, hits int) {
		s.counts(by, how, "changes.objects", "objects", objects)
		s.counts(by, how, "changes.rule_hits", "rule_hits", hits)
	})
	sc.Step(overviewOf+` has the samples `+quoted+`$`, func(by, how, names string) {
		overview := s.counts(by, how, "samples.submitted", "samples", len(split(names)))
		w.expectList("samples", column(overview.at("samples.recent").list(), "name"), split(names))
	})

	sc.Step(`^`+quoted+` makes one of each thing that has a name$`, s.makesNamed)
	sc.Step(`^`+quoted+` is given the names of `+quoted+`$`, s.isGivenNames)
	sc.Step(`^asking for (\d+) names is refused with the limit$`, func(count int) {
		refusal := w.call(w.reader(), http.MethodPost, namesPath, object{"ids": make([]string, count)}, http.StatusUnprocessableEntity)
		w.require(strings.Contains(refusal.String(), "at most 1000"), "the refusal is %s", refusal)
	})

	sc.Step(`^`+quoted+` has the malware `+quoted+`, then (\d+) objects called `+quoted+`, then (\d+) called `+quoted+`$`, s.hasMany)
	sc.Step(`^a search by `+quoted+` for `+quoted+` gives (\d+) objects?, led by `+quoted+`$`, func(by, words string, count int, first string) {
		found := w.get(w.as(by), "/api/search?q="+url.QueryEscape(words))
		titles := column(where(found.at("items").list(), "kind", "object"), "title")
		w.require(len(titles) == count && titles[0] == first, "it gives %q", titles)
		for _, title := range titles {
			w.require(strings.Contains(strings.ToLower(title), words), "it gives %q", title)
		}
	})
}

func (s *overviewSteps) worker(name string) *replayWorker {
	_, dice := s.seededDice()
	return &replayWorker{world: s.world, by: s.as(name), feed: s.as(name), dice: dice, made: map[string][]string{}, strict: true}
}

func (s *overviewSteps) hasCases(by string, table *godog.Table) {
	r := s.worker(by)
	for _, row := range rows(table) {
		opening := object{"title": row["title"], "assignee_id": s.as(row["assignee"]).id}
		task := object{"title": row["title"], "assignee_id": s.as(row["task for"]).id}
		if row["due"] != "" {
			opening["due_at"], task["due_at"] = row["due"], row["due"]
		}
		path := investigations + "/" + r.post(investigations, opening).text("id")
		r.do(http.MethodPatch, path+"/tasks/"+r.post(path+"/tasks", task).text("id"), object{"done": row["done"] == "yes"})
		r.do(http.MethodPatch, path, object{"status": row["status"]})
	}
}

// bringsIn sends the objects in two bundles, so that the second is no repeat of an ingest.
func (s *overviewSteps) bringsIn(by string, count int) {
	r, objects, domain := s.worker(by), indicators(count), unique("hit")+".example"
	for range 2 {
		r.post("/ingest", bundleOf(objects...).body)
	}
	rule := rulePath(r.post(rulesPath, ruleRequest("yaml", "Sighting", ruleLookingFor("yaml", domain))))
	r.post(rule+"/promote", nil)
	r.post("/ingest", bundleOf(ruleSighting(domain)).body)
	s.eventually("the hit", func() bool { return len(s.get(r.by, rule+"/hits").at("items").list()) > 0 })
}

// counts checks a total, and unless since narrows it, that the days add up to it.
func (s *overviewSteps) counts(by, how, total, daily string, want int) value {
	path := overviewPath
	if how != "" {
		path += "?" + strings.ReplaceAll(how, " ", "_") + "=" + s.morning
	}
	overview := s.get(s.as(by), path)
	s.expect(overview, total, want)
	days := overview.at("changes.daily").list()
	s.require(len(days) == 14, "there are %d days", len(days))
	// The scenario may run through midnight.
	s.require(how == "since" || days[12].number(daily)+days[13].number(daily) == float64(want), "the days are %v", days)
	return overview
}

func (s *overviewSteps) makesNamed(by string) {
	r, malware := s.worker(by), dated("malware", "name", "Plover", "is_family", true)
	r.post("/ingest", bundleOf(malware).body)
	opened := r.post(investigations, object{"title": "Heron"}).text("id")
	report := r.finished(r.post(investigations+"/"+opened+"/report-draft", nil)).text("result.report_id")
	s.named = map[string][2]string{
		"object":        {idOf(malware), "Plover"},
		"user":          {r.by.id, r.by.username},
		"investigation": {opened, "Heron"},
		"report":        {report, s.get(r.by, reportsPath+"/"+report).text("title")},
		"rule":          {r.post(rulesPath, ruleRequest("yaml", "Wren", ruleLookingFor("yaml", "wren.example"))).text("id"), "Wren"},
		"analysis":      {r.upload("notes.txt", []byte("a harmless text")).text("analysis_id"), "notes.txt"},
	}
}

func (s *overviewSteps) isGivenNames(by, kinds string) {
	ids := []string{"", "no such id"}
	for thing := range maps.Values(s.named) {
		ids = append(ids, thing[0])
	}
	items := s.call(s.as(by), http.MethodPost, namesPath, object{"ids": slices.Repeat(ids, 2)}, http.StatusOK).at("items").list()
	s.expectSet("the kinds", column(items, "kind"), split(kinds))
	for _, item := range items {
		s.expect(item, "id", s.named[item.text("kind")][0], "name", s.named[item.text("kind")][1])
	}
}

func (s *overviewSteps) hasMany(by, malware string, older int, olderName string, newer int, newerName string) {
	objects := []object{dated("malware", "name", malware, "is_family", true)}
	for n := range older {
		objects = append(objects, dated("campaign", "name", fmt.Sprint(olderName, " ", n)))
	}
	for n := range newer {
		objects = append(objects, dated("campaign", "name", fmt.Sprint(newerName, " ", n)))
	}
	for part := range slices.Chunk(objects, 5000) {
		s.call(s.as(by), http.MethodPost, "/ingest", bundleOf(part...).body, http.StatusOK)
	}
}
