package features

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/cucumber/godog"
)

type rightsSteps struct{ *world }

func (w *world) StepsRights(sc scenarioContext) {
	s := rightsSteps{w}
	sc.Step(`^each role is answered so(?:, about an investigation (.+))?:$`, s.answered)
}

// answered reports every cell that is wrong, not only the first.
func (s rightsSteps) answered(whose string, table *godog.Table) {
	s.addUser("analyst", "colleague", map[string]string{"of another tenant": "globex"}[whose])
	var wrong []string
	for _, heading := range table.Rows[0].Cells[1:] {
		role := heading.Value
		ids := s.prepare(role, whose)
		for _, row := range rows(table) {
			method, path, _ := strings.Cut(row["request"], " ")
			answer, err := s.as("user").Do(s.ctx, method, ids.Replace(path), s.validBody(s.as("user"), row["request"]))
			s.must(err)
			if strconv.Itoa(answer.Status) != row[role] {
				wrong = append(wrong, fmt.Sprintf("%s as %s: want %s, but %.300s", row["request"], role, row[role], answer))
			}
		}
	}
	s.require(wrong == nil, "%s", strings.Join(wrong, "\n"))
}

// prepare gives the role to a new "user", with an investigation for that user alone to try.
func (s rightsSteps) prepare(role, whose string) *strings.Replacer {
	colleague := s.as("colleague")
	if whose == "that they opened as an analyst" {
		s.addUser("analyst", "user", "")
		ids := s.furnish(s.as("user"))
		s.call(s.as("admin"), http.MethodPatch, users+"/"+s.as("user").id, object{"role": role}, http.StatusOK)
		return ids
	}
	s.addUser(role, "user", "")
	if whose == "" {
		return strings.NewReplacer("{user}", colleague.id)
	}
	ids := s.furnish(colleague)
	if whose == "that they are a member of" {
		s.call(colleague, http.MethodPatch, s.investigation.path(), object{"members": []string{s.as("user").id}}, http.StatusOK)
	}
	return ids
}

// furnish opens an investigation with one of everything that a path can name.
func (s rightsSteps) furnish(owner *caller) *strings.Replacer {
	s.openInvestigation(owner, "Nightjar")
	s.parcel = bundleOf(indicator())
	s.send(owner, s.investigation.id)
	hypothesis := s.call(owner, http.MethodPost, s.investigation.path()+"/hypotheses", object{"title": "It is a beacon"}, http.StatusCreated)
	drafted := s.draftedReport(owner, nil)
	return strings.NewReplacer("{id}", s.investigation.id, "{node}", s.parcel.id(), "{hypothesis}", hypothesis.text("id"),
		"{report}", drafted.text("result.report_id"), "{job}", s.job, "{user}", owner.id)
}

func (s rightsSteps) validBody(by *caller, request string) any {
	switch request {
	case "POST /api/auth/login":
		return object{"username": by.username, "password": by.secret}
	case "POST /api/admin/users":
		return object{"username": unique("recruit"), "password": unique("password"), "role": "viewer"}
	case "PATCH /api/admin/users/{user}":
		return object{"is_active": true}
	case "POST /api/investigations/build":
		return object{"seeds": []object{{"type": "domain", "value": "beacon.example"}}}
	case "PUT /api/prefs/layout":
		return object{"value": object{"columns": 2}}
	case "POST /api/analysis/investigations/{id}/notes":
		return object{"content": "Seen again."}
	case "POST /api/analysis/investigations", "POST /api/analysis/investigations/{id}/hypotheses":
		return object{"title": "Heron", "description": ""}
	}
	if strings.HasPrefix(request, http.MethodPatch) {
		return object{"title": "Renamed"}
	}
	return nil
}
