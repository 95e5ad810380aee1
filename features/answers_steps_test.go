package features

import (
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/cucumber/godog"
	"github.com/google/uuid"
)

func (w *world) StepsAnswers(sc scenarioContext) {
	sc.Step(`^`+quoted+` tries to (.+)$`, w.try)
	sc.Step(`^`+quoted+` can (.+)$`, func(name, deed string) { w.try(name, deed); w.succeeds() })
	sc.Step(`^`+quoted+` is refused with (\d+) on trying to (.+)$`, func(name string, status int, deed string) { w.try(name, deed); w.refused(status, "") })
	sc.Step(`^the answer is (\d+)$`, func(status int) { w.must(w.last.Decode(status, nil)) })
	sc.Step(`^it is refused with (\d+)(?:, naming `+quoted+`)?$`, w.refused)
	sc.Step(`^the answer is only "unauthorized"$`, func() {
		w.refused(http.StatusUnauthorized, "")
		w.require(w.answer().String() == `{"error":"unauthorized"}`, "%s", w.last)
	})
	sc.Step(`^the answer has (.+)$`, func(fields string) { w.expectFields(w.answer(), split(fields)...) })
	sc.Step(`^the answer's (\S+) is `+quoted+`$`, func(path, want string) { w.expect(w.answer(), path, want) })
	sc.Step(`^the answer does not mention `+quoted+`$`, func(text string) {
		w.require(!strings.Contains(string(w.last.Body), text), "%s", w.last)
	})
	sc.Step(`^the answer says when to try again$`, func() {
		wait, err := time.ParseDuration(w.last.Header.Get("Retry-After") + "s")
		w.require(err == nil && wait > 0, "Retry-After is %q", w.last.Header.Get("Retry-After"))
	})
	sc.Step(`^the list is empty, not null$`, func() { w.expect(w.answer(), "items", "[]", "total", 0, "page", 1, "page_size", 25) })
	sc.Step(`^without a credential, every documented route is refused but these:$`, w.walkRoutes)

	w.deed("use a workbench route that does not exist", http.MethodGet, "/api/nothing-here", nil)
	w.deed("use a service route that does not exist", http.MethodGet, "/nothing-here", nil)
	w.deed("use a workbench route with the wrong method", http.MethodPut, investigations, nil)
	w.deed("use a service route with the wrong method", http.MethodPut, "/ingest", nil)
	w.deed("list 201 investigations at once", http.MethodGet, investigations+"?page_size=201", nil)
	w.deed("list page 0 of the investigations", http.MethodGet, investigations+"?page=0", nil)
	w.deed("read an investigation that never was", http.MethodGet, investigations+"/"+uuid.NewString(), nil)
	w.deed("read a receipt that never was", http.MethodGet, "/ingest/"+uuid.NewString(), nil)
	w.deed("read a receipt by a malformed id", http.MethodGet, "/ingest/not-an-id", nil)
	w.deed("open an investigation without a title", http.MethodPost, investigations, object{"description": "no title"})
	w.deed("open an investigation whose title is a number", http.MethodPost, investigations, object{"title": 7})
	w.deed("open an investigation with broken JSON", http.MethodPost, investigations, []byte(`{"title": "swordfish`))
	w.deed("open an investigation with an unknown field", http.MethodPost, investigations, object{"title": "Nightjar", "description": "", "colour": "teal"})
}

// deed names a request that is always the same.
func (w *world) deed(name, method, path string, body any) {
	w.deeds[name] = func(by *caller) { w.act(by, method, path, body) }
}

func (w *world) try(name, deed string) {
	w.require(w.deeds[deed] != nil, "no area knows how to %q", deed)
	w.deeds[deed](w.as(name))
}

func (w *world) succeeds() { w.require(w.last.Status < http.StatusMultipleChoices, "%s", w.last) }

// refused also holds every refusal to its API's form of error.
func (w *world) refused(status int, naming string) {
	w.ignored = false
	w.must(w.last.Decode(status, nil))
	field := "error"
	if strings.Contains(w.last.Request, " /api/") {
		field = "detail"
	}
	sentence, _ := w.answer().at(field).raw.(string)
	w.require(sentence != "" && strings.HasPrefix(w.last.Header.Get("Content-Type"), "application/json"), "want JSON with a sentence in %q, but %s", field, w.last)
	w.require(strings.Contains(string(w.last.Body), naming), "want %q named, but %s", naming, w.last)
}

func (w *world) walkRoutes(table *godog.Table) {
	var open, wantOpen []string
	for _, row := range rows(table) {
		wantOpen = append(wantOpen, row["open route"])
	}
	parameter := regexp.MustCompile(`\{[^}]+\}`)
	for path, operations := range w.get(w.as("nobody"), "/api/openapi.json").at("paths").fields() {
		// The red team API's specification has it answer a stranger with 403.
		refusal := http.StatusUnauthorized
		if strings.HasPrefix(path, "/api/v1/") {
			refusal = http.StatusForbidden
		}
		for method := range (value{operations}).fields() {
			method = strings.ToUpper(method)
			answer, err := w.as("nobody").Do(w.ctx, method, parameter.ReplaceAllString(path, uuid.NewString()), nil)
			w.must(err)
			if answer.Status != refusal {
				open = append(open, method+" "+path)
			}
		}
	}
	w.expectSet("routes that answer a stranger", open, wantOpen)
}
