package features

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

type disclosureSteps struct {
	*world
	seed    uint64
	planted []*plantedValue
}

// outputs are texts that leave, by what they are.
type outputs map[string]string

func (w *world) StepsDisclosure(sc scenarioContext) {
	s := &disclosureSteps{world: w}
	sc.Step(`^nothing that leaves at `+quoted+` shows `+quoted+`$`, func(level, texts string) {
		s.hide(s.reportAt(level, "tactical"), split(texts)...)
		s.hide(s.objectsAt(level), split(texts)...)
	})
	sc.Step(`^a report at `+quoted+` shows `+quoted+`$`, func(level, texts string) {
		s.show(s.reportAt(level, "tactical"), split(texts)...)
	})
	sc.Step(`^the export and TAXII show at `+quoted+` `+quoted+`$`, func(level, text string) { s.show(s.objectsAt(level), text) })
	sc.Step(`^no form of the report( but its JSON)? shows `+quoted+`$`, func(butJSON, texts string) {
		forms := w.newestReport().forms()
		if butJSON != "" {
			delete(forms, "json")
		}
		s.hide(forms, split(texts)...)
	})
	sc.Step(`^the export withholds something$`, func() {
		count, _ := strconv.Atoi(w.last.Header.Get("X-Withheld-Count"))
		w.require(count > 0, "it withholds %d: %s", count, w.last)
	})
	sc.Step(`^TAXII withholds (\d+) objects? from a key up to `+quoted+`$`, func(count, level string) {
		w.act(s.keyAt(level), http.MethodGet, taxiiWorkspace+"objects/", nil)
		w.expectList("X-Withheld-Count", w.last.Header.Values("X-Withheld-Count"), []string{count})
	})
	sc.Step(`^the export includes (\d+) unmarked objects$`, func(count string) {
		w.expectList("X-Unmarked-Count", w.last.Header.Values("X-Unmarked-Count"), []string{count})
	})
	sc.Step(`^the evidence shows the levels `+quoted+`$`, func(levels string) {
		w.expectSet("levels", column(w.all(w.investigation.owner, w.investigation.path()+"/evidence"), "tlp"), split(levels))
	})
	sc.Step(`^the report warns of `+quoted+`$`, func(text string) {
		s.show(outputs{"warning": w.newestReport().read().text("disclosure_warnings")}, text)
	})
	sc.Step(`^`+quoted+` plants (\d+) values of random levels, in random spellings, places and orders of arrival$`, s.plant)
	sc.Step(`^at each ceiling, what leaves shows no planted value above it, and keeps the others$`, s.checkPlanted)
}

func (w *world) newestReport() *reportSteps {
	id := w.get(w.investigation.owner, reportsPath).text("items.0.id")
	return &reportSteps{world: w, drafted: value{object{"result": object{"report_id": id}}}}
}

// reportAt drafts a report. Its job's result leaves too.
func (s *disclosureSteps) reportAt(level, kind string) outputs {
	report := reportSteps{world: s.world, drafted: s.draftedReport(s.investigation.owner, object{"report_type": kind, "tlp": level})}
	forms := report.forms()
	forms["job"] = report.drafted.text("result")
	return forms
}

func (s *disclosureSteps) keyAt(level string) *caller {
	name := "key up to " + level
	if s.callers[name] == nil {
		s.addKey(name, "", object{"scopes": []string{"taxii"}, "max_tlp": level})
	}
	return s.as(name)
}

// objectsAt are the export, and all that TAXII gives to a key: each collection, with every version, in small pages.
func (s *disclosureSteps) objectsAt(level string) outputs {
	key := s.keyAt(level)
	collections := s.get(key, taxiiRoot+"collections/")
	pages := []string{collections.String()}
	for _, id := range column(collections.at("collections").list(), "id") {
		for next, more := "", true; more; {
			page := s.get(key, taxiiRoot+"collections/"+id+"/objects/?match[version]=all&limit=20"+next)
			pages = append(pages, page.String())
			next, more = "&next="+url.QueryEscape(page.text("next")), page.text("more") == "true"
		}
	}
	export := s.get(s.investigation.owner, s.investigation.path()+"/bundle?tlp="+url.QueryEscape(level))
	return outputs{"export": export.String(), "TAXII": strings.Join(pages, "\n")}
}

// disguises are the ways in which a scenario or a format writes a value otherwise.
var disguises = strings.NewReplacer("[.]", ".", "(.)", ".", "[dot]", ".", "[@]", "@", "[at]", "@", "[:]", ":", "hxxp", "http")

func undisguised(text string) string {
	return disguises.Replace(strings.ToLower(strings.ReplaceAll(text, `\`, "")))
}

func (s *disclosureSteps) hide(all outputs, secrets ...string) {
	s.require(all.leaks(secrets...) == nil, "%s", strings.Join(all.leaks(secrets...), "\n"))
}

func (s *disclosureSteps) show(all outputs, texts ...string) {
	for name, output := range all {
		for _, text := range texts {
			s.require(strings.Contains(undisguised(output), undisguised(withHashes(text))), "the %s lacks %q: %.3000s", name, text, output)
		}
	}
}

func (all outputs) leaks(secrets ...string) (leaks []string) {
	for name, output := range all {
		output = undisguised(output)
		for _, secret := range secrets {
			if at := strings.Index(output, undisguised(withHashes(secret))); at >= 0 {
				leaks = append(leaks, fmt.Sprintf("the %s shows %q: …%.300s", name, secret, output[max(0, at-150):]))
			}
		}
	}
	return leaks
}
