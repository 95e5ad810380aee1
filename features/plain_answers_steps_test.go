package features

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/cucumber/godog"
)

func (w *world) StepsPlainAnswers(sc scenarioContext) {
	const investigations = "/api/analysis/investigations"
	username := unique("changed")
	sc.Step(`^`+quoted+` finds her own login in the history and in the activity of its day, and not of the day before$`, func(name string) {
		by := w.as(name)
		at, err := time.Parse(time.RFC3339, w.get(by, "/api/admin/audit?action=auth.login").text("items.0.timestamp"))
		w.must(err)
		for day, want := range map[time.Time]int{at: 1, at.AddDate(0, 0, -1): 0} {
			for _, list := range []string{
				"/api/audit/events?type=auth.login&since=%[1]s&until=%[1]s", "/api/admin/audit?action=auth.login&after=%[1]s&before=%[1]s",
			} {
				path := fmt.Sprintf(list, day.Format(time.DateOnly))
				found := w.get(by, path).at("items").list()
				w.require(len(found) == want, "%s gives %s", path, found)
			}
		}
	})
	sc.Step(`^`+quoted+` exports the (\d+) events as one table, each once, oldest or newest first$`, func(name string, least int) {
		exported := func(query string) (sequences []string) {
			w.act(w.as(name), http.MethodGet, "/api/audit/events?format=csv&all=true&type=ingest.decided"+query, nil)
			table, err := csv.NewReader(bytes.NewReader(w.last.Body)).ReadAll()
			w.must(err)
			for _, row := range table[1:] {
				sequences = append(sequences, row[0])
			}
			return sequences
		}
		want := column(w.events(w.as(name), "type", "ingest.decided"), "sequence")
		w.require(len(want) >= least, "the history has only %d such events", len(want))
		w.expectList("oldest first", exported(""), want)
		slices.Reverse(want)
		w.expectList("newest first", exported("&before=1000000000"), want)
	})
	sc.Step(`^`+quoted+` makes, demotes, deactivates and resets a user, and makes, closes and deletes the investigation `+quoted+`$`,
		func(name, title string) {
			by := w.as(name)
			user := w.call(by, http.MethodPost, users, object{"username": username, "password": unique("password"), "role": "admin"}, http.StatusCreated)
			for _, change := range []object{{"role": "viewer"}, {"is_active": false}, {"password": unique("password")}} {
				w.call(by, http.MethodPatch, users+"/"+user.text("user_id"), change, http.StatusOK)
			}
			path := investigations + "/" + w.call(by, http.MethodPost, investigations, object{"title": title}, http.StatusCreated).text("id")
			w.call(by, http.MethodPatch, path, object{"status": "closed"}, http.StatusOK)
			w.call(by, http.MethodDelete, path, nil, http.StatusNoContent)
		})
	sc.Step(`^the activity that `+quoted+` reads begins:$`, func(name string, table *godog.Table) {
		activity := w.get(w.as(name), "/api/admin/audit").at("items").list()
		tenant := where(w.all(w.as("admin"), "/api/admin/tenants"), "tenant_id", w.as(name).tenant)[0].text("name")
		for i, row := range rows(table) {
			target := strings.Replace(row["target_name"], "the user", username, 1)
			w.expect(activity[i], "action", row["action"], "target_name", target, "detail", row["detail"], "tenant_name", tenant)
		}
	})
	sc.Step(`^`+quoted+` asks for a user called `+quoted+`$`, func(by, name string) {
		w.act(w.as(by), http.MethodPost, users, object{"username": name, "password": unique("password"), "role": "viewer"})
	})
	sc.Step(`^`+quoted+` writes down a threat actor, and finds it among objects and evidence by the type `+quoted+`$`, func(name, kind string) {
		by := w.as(name)
		id := w.call(by, http.MethodPost, investigations, object{"title": "Heron"}, http.StatusCreated).text("id")
		actor := w.call(by, http.MethodPost, "/api/objects?investigation_id="+id, object{"type": "threat-actor", "name": "Heron"}, http.StatusCreated)
		for _, list := range []string{"/api/objects", investigations + "/" + id + "/evidence"} {
			w.expect(w.get(by, list+"?type="+url.QueryEscape(kind)), "total", 1, "items.0.object.id", actor.text("object.id"))
		}
	})
	sc.Step(`^`+quoted+` finds the run of `+quoted+` listed as complete$`, func(by, name string) {
		scenario := where(w.get(w.as(by), redTeamAPI+"/scenarios").list(), "name", name)[0].text("scenario_id")
		w.expect(w.get(w.as(by), redTeamAPI+"/runs?scenario_id="+scenario), "0.complete", true)
	})
}
