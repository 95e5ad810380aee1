package features

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"github.com/chromedp/chromedp"
	"github.com/cucumber/godog"

	"github.com/custody/custody/internal/intel/stix"
)

// valueSteps furnish the screens of values, and read what those save.
func (s *uiSteps) valueSteps(sc scenarioContext) {
	sc.Step(`^the workspace of `+quoted+` holds these indicators:$`, func(by string, table *godog.Table) {
		s.ingestIndicators(by, "/ingest", table)
	})
	sc.Step(`^the investigation `+quoted+` of `+quoted+` holds these indicators:$`, func(title, by string, table *godog.Table) {
		id := s.call(s.as(by), http.MethodPost, investigations, object{"title": title}, http.StatusCreated).text("id")
		s.ingestIndicators(by, "/ingest?investigation_id="+id, table)
	})
	sc.Step(`^`+quoted+` learns meanwhile that `+quoted+` is red$`, func(by, name string) {
		for _, o := range s.parcel.objects {
			if o["name"] == name {
				o["modified"], o["object_marking_refs"] = "2024-02-01T00:00:00.000Z", []string{stix.Red.MarkingID()}
				s.uiIngest(s.as(by), o)
			}
		}
	})
	sc.Step(`^a sample of `+quoted+` has been analysed$`, s.analyseNote)
	sc.Step(`^`+quoted+` knows that `+quoted+`, also called `+quoted+`, uses (\d+) techniques, and has the active rule `+quoted+` for one$`,
		s.knowActor)

	sc.Step(`^they hit Ctrl\+K$`, func() {
		s.browser.settle()
		s.browser.do(chromedp.KeyEvent("k", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	})
	sc.Step(`^they choose a warninglist of `+quoted+`$`, func(values string) {
		path := filepath.Join(s.tempDir(), "list.json")
		s.must(os.WriteFile(path, encode(object{"name": "A list", "type": "hostname", "list": split(values)}), 0o600))
		s.browser.settle()
		s.browser.do(chromedp.SetUploadFiles("dialog input[type=file]", []string{path}))
	})
	sc.Step(`^the row `+quoted+` offers no `+quoted+`$`, func(row, name string) {
		s.reads(row, "partText", row)
		s.require(s.browser.ask("controlBeside", name, row).raw == nil, "it offers %q", name)
	})

	sc.Step(`^nothing has been saved$`, func() {
		saved, err := os.ReadDir(s.browser.downloads)
		s.must(err)
		s.require(len(saved) == 0, "the browser saved %v", saved)
	})
	sc.Step(`^the downloaded layer has (\d+) techniques$`, func(want int) {
		techniques := s.downloadedJSON("layer-*.json").at("techniques").list()
		s.require(len(techniques) == want, "it has %d", len(techniques))
	})
	sc.Step(`^the only indicator in the downloaded bundle is `+quoted+`$`, func(name string) {
		objects := s.downloadedJSON("investigation-*.json").at("objects").list()
		s.expectList("indicators", column(where(objects, "type", "indicator"), "name"), []string{name})
	})
}

func (s *uiSteps) ingestIndicators(by, path string, table *godog.Table) {
	var objects []object
	for _, row := range rows(table) {
		o := indicator("name", row["name"], "pattern", row["pattern"], "revoked", row["state"] == "revoked")
		if row["tlp"] != "" {
			level, err := stix.ParseTLP("tlp", row["tlp"])
			s.must(err)
			o["object_marking_refs"] = []string{level.MarkingID()}
		}
		objects = append(objects, o)
	}
	s.parcel = bundleOf(objects...)
	s.call(s.as(by), http.MethodPost, path, s.parcel.body, http.StatusOK)
}

func (s *uiSteps) analyseNote(name string) {
	by, content := s.as(name), []byte("A harmless note")
	worker := &replayWorker{world: s.world, by: by, made: map[string][]string{}, strict: true}
	analysis := "/analyses/" + worker.upload("note.txt", content).text("analysis_id")
	s.eventually("the analysis to end", func() bool { return s.get(by, analysis).text("status") == "completed" })
	s.words["its SHA-256"] = sampleHashes(content)["sha256"]
}

func (s *uiSteps) knowActor(name, actorName, alias string, techniques int, ruleName string) {
	by, actor := s.as(name), dated("intrusion-set", "name", actorName, "aliases", []string{alias})
	objects := []object{actor}
	for i := 1; i <= techniques; i++ {
		reference := object{"source_name": "mitre-attack", "external_id": fmt.Sprintf("T%d", 1000+i)}
		technique := dated("attack-pattern", "name", fmt.Sprintf("Technique %d", i), "external_references", []object{reference})
		uses := dated("relationship", "relationship_type", "uses", "source_ref", idOf(actor), "target_ref", idOf(technique))
		objects = append(objects, technique, uses)
	}
	s.uiIngest(by, objects...)
	rule := object{"name": ruleName, "engine": "prolog", "body": "match(true) :- has_ttp('T1001').\n", "tags": []string{"T1001"}}
	id := s.call(by, http.MethodPost, "/api/rules", rule, http.StatusCreated).text("id")
	s.call(by, http.MethodPost, "/api/rules/"+id+"/promote", nil, http.StatusOK)
}

func (s *uiSteps) downloadedJSON(pattern string) value {
	content, err := os.ReadFile(s.downloaded(pattern))
	s.must(err)
	parsed, err := parse(content)
	s.must(err)
	return parsed
}
