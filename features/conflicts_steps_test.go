package features

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
)

// sharedThing is something that two people can have open.
type sharedThing struct {
	// path reads it, and has its tag in tagField. An edit goes to editPath.
	path, tagField       string
	editMethod, editPath string
	// edit gives another change for each number.
	edit func(n int) object
}

type conflictSteps struct {
	*world
	thing  sharedThing
	reader *caller
	// tag is that of the open page, and theirs the thing after the other person's change.
	tag    string
	theirs value
}

func (w *world) StepsConflicts(sc scenarioContext) {
	s := &conflictSteps{world: w}
	const things = `(a draft report|an active rule|a user|a scenario|an object's tags|an entry of the allowlist|a source)`
	sc.Step(`^`+quoted+` has `+things+` open$`, func(by, kind string) {
		s.reader, s.thing = w.as(by), s.make(w.as(by), kind)
		s.tag = s.read().text(s.thing.tagField)
	})
	sc.Step(`^`+quoted+` reloads that page$`, func(by string) { s.tag = w.get(w.as(by), s.thing.path).text(s.thing.tagField) })
	sc.Step(`^`+quoted+` changes it meanwhile$`, func(by string) {
		w.call(w.as(by), s.thing.editMethod, s.thing.editPath, s.thing.edit(0), http.StatusOK)
		s.theirs = s.read()
	})
	sc.Step(`^`+quoted+` goes on to (.+) it (from that page|with no tag|with the tag of something else)$`, func(by, act, how string) {
		tag := map[string]string{"from that page": s.tag, "with the tag of something else": `"other"`}[how]
		s.write(w.as(by).with("If-Match", tag), act)
	})
	sc.Step(`^it stands as the other left it$`, func() {
		w.require(s.read().String() == s.theirs.String(), "it was %s, and is %s", s.theirs, s.read())
	})
	sc.Step(`^that write is taken, and its tag is the one that a read now gives$`, func() {
		if w.last.Status == http.StatusNoContent {
			w.call(s.reader, http.MethodGet, s.thing.path, nil, http.StatusNotFound)
			return
		}
		w.must(w.last.Decode(http.StatusOK, nil))
		tag := w.last.Header.Get("ETag")
		w.require(tag != s.tag, "the tag is still %s", tag)
		w.expect(s.read(), s.thing.tagField, tag)
	})
	sc.Step(`^of (\d+) different edits by `+quoted+` from that page at once, one is taken and the rest are stale$`, s.race)
}

func (s *conflictSteps) read() value { return s.get(s.reader, s.thing.path) }

func (s *conflictSteps) make(by *caller, kind string) sharedThing {
	create := func(path string, body object) value {
		return s.call(by, http.MethodPost, path, body, http.StatusCreated)
	}
	patched := func(path, field string) sharedThing {
		edit := func(n int) object { return object{field: fmt.Sprint("Edit ", n)} }
		return sharedThing{path: path, tagField: "etag", editMethod: http.MethodPatch, editPath: path, edit: edit}
	}
	switch kind {
	case "a draft report":
		const investigations = "/api/analysis/investigations"
		path := investigations + "/" + create(investigations, object{"title": "Shared"}).text("id")
		job := "/api/jobs/" + s.call(by, http.MethodPost, path+"/report-draft", nil, http.StatusAccepted).text("job_id")
		s.eventually("the draft", func() bool { return s.get(by, job).text("status") == "success" })
		return patched("/api/analysis/reports/"+s.get(by, job).text("result.report_id"), "judgements")
	case "an active rule":
		path := rulePath(create(rulesPath, ruleOfBeacons()))
		s.call(by, http.MethodPost, path+"/promote", nil, http.StatusOK)
		return patched(path, "description")
	case "a user":
		made := create(users, object{"username": unique("shared"), "password": unique("password"), "role": "admin"})
		user := patched(users+"/"+made.text("user_id"), "")
		user.edit = func(n int) object { return object{"role": []string{"viewer", "analyst"}[n]} }
		return user
	case "a scenario":
		made := create(redTeamAPI+"/scenarios", object{"name": "Shared", "technique_ids": []string{"T1082"}})
		return patched(redTeamAPI+"/scenarios/"+made.text("scenario_id"), "description")
	case "a source":
		return patched(sourcesPath+"/"+create(sourcesPath, object{"name": "Shared", "kind": "push"}).text("id"), "name")
	case "an entry of the allowlist":
		made := create("/api/allowlist", object{"values": []string{"own.example"}, "reason": "Ours"})
		return sharedThing{path: "/api/allowlist/" + made.text("id"), tagField: "etag"}
	}
	path := objectPath(create("/api/objects", object{"type": "threat-actor", "name": "Heron"}).text("object.id"))
	edit := func(n int) object { return object{"tags": []string{fmt.Sprint("edit ", n)}} }
	return sharedThing{path: path, tagField: "tags_etag", editMethod: http.MethodPut, editPath: path + "/tags", edit: edit}
}

func (s *conflictSteps) write(by *caller, act string) {
	switch act {
	case "edit":
		s.act(by, s.thing.editMethod, s.thing.editPath, s.thing.edit(1))
	case "reset the password of":
		s.act(by, http.MethodPatch, s.thing.path, object{"password": unique("password")})
	case "delete":
		s.act(by, http.MethodDelete, s.thing.path, nil)
	default:
		s.act(by, http.MethodPost, s.thing.path+"/"+act, nil)
	}
}

func (s *conflictSteps) race(count int, name string) {
	by, statuses := s.as(name).with("If-Match", s.tag), make([]int, count)
	var writers sync.WaitGroup
	for n := range count {
		writers.Go(func() {
			answer, _ := by.Do(s.ctx, s.thing.editMethod, s.thing.editPath, s.thing.edit(n)) // a failure leaves the status 0
			statuses[n] = answer.Status
		})
	}
	writers.Wait()
	slices.Sort(statuses)
	want := append([]int{http.StatusOK}, slices.Repeat([]int{http.StatusPreconditionFailed}, count-1)...)
	s.require(slices.Equal(statuses, want), "the answers are %v", statuses)
}
