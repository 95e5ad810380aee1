package features

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/cucumber/godog"
)

const changesPath = "/api/changes/stream"

var changeRoles = []string{"admin", "senior_analyst", "auditor", "analyst", "viewer"}

// changedPaths are where a kind is read. The others have only lists, or no id.
var changedPaths = map[string]string{
	"investigation": investigations, "object": "/api/objects", "report": reportsPath, "rule": rulesPath, "analysis": "/analyses",
	"run": redTeamAPI + "/runs", "scenario": redTeamAPI + "/scenarios", "allowlist": allowlistPath, "job": "/api/jobs", "user": users,
	"source": sourcesPath, "retraction": retractionsPath, "alert": alertsPath, "log_batch": "/logs", "webhook": webhooksPath, "siem": siemsPath,
}

type changeFollower struct {
	*stream
	lastID string
	told   []value
}

type changeSteps struct {
	*world
	followers map[string]*changeFollower
	// markers are the investigations that show how far a stream has got, and heralds their makers, by tenant.
	markers map[string]bool
	heralds map[string]*caller
}

func (w *world) StepsChanges(sc scenarioContext) {
	s := &changeSteps{world: w, followers: map[string]*changeFollower{}, markers: map[string]bool{}, heralds: map[string]*caller{}}
	sc.Step(`^`+quoted+` follows the changes$`, func(name string) { s.open(name, "") })
	sc.Step(`^`+quoted+` resumes the changes$`, func(name string) {
		w.must(s.followers[name].close())
		s.open(name, s.followers[name].lastID)
	})
	sc.Step(`^`+quoted+` is told of (?:nothing|`+quoted+`)$`, func(name, want string) { s.isTold(name, want) })
	sc.Step(`^`+quoted+` is told of `+quoted+`, in at most (\d+) messages$`, func(name, want string, most int) {
		n := s.isTold(name, want)
		w.require(n <= most, "there were %d messages", n)
	})
	sc.Step(`^the change stream of `+quoted+` ends with nothing more$`, func(name string) {
		rest := s.followers[name].rest()
		w.require(len(rest) == 0, "it went on with %v", rest)
	})
	edit := func(by string, fields object) {
		w.call(w.as(by), http.MethodPatch, w.investigation.path(), fields, http.StatusOK)
	}
	sc.Step(`^`+quoted+` hands the case to `+quoted+`$`, func(by, to string) { edit(by, object{"assignee_id": w.as(to).id}) })
	sc.Step(`^`+quoted+` shows the case to `+quoted+`$`, func(by, to string) { edit(by, object{"visibility": to}) })
	sc.Step(`^(\d+) objects are filed in that case$`, func(count int) {
		w.call(w.investigation.owner, http.MethodPost, "/ingest?investigation_id="+w.investigation.id, bundleOf(indicators(count)...).body, http.StatusOK)
	})

	sc.Step(`^a user of each role in two tenants follows the changes$`, func() {
		w.serve(configure(w.newServer(), "--login-rate 100 "+engagementFlag+" "+engagementUnlock))
		for _, tenant := range []string{"default", "other"} {
			for _, role := range changeRoles {
				w.addUser(role, tenant+"."+role, tenant)
			}
		}
		for _, tenant := range []string{"default", "other"} {
			for _, role := range changeRoles {
				s.open(tenant+"."+role, "")
			}
		}
	})
	sc.Step(`^each tenant's administrator does every kind of work$`, s.everyKindOfWork)
	sc.Step(`^each of those users can read all that was named to them$`, func() {
		for name, follower := range s.followers {
			follower.told = s.catchUp(name)
			s.canRead(w.as(name), follower.told)
		}
	})
	sc.Step(`^the kinds that they were told of are:$`, func(table *godog.Table) {
		for _, row := range rows(table) {
			name := row["tenant"] + "." + row["role"]
			kinds := slices.Sorted(slices.Values(column(s.followers[name].told, "kind")))
			w.expectList("the kinds told to "+name, slices.Compact(kinds), split(row["kinds"]))
		}
	})
}

func (s *changeSteps) open(name, after string) {
	if tenant := s.as(name).tenant; s.heralds[tenant] == nil {
		s.tenants[tenant] = tenant
		s.addUser("analyst", "herald", tenant)
		s.heralds[tenant] = s.as("herald")
	}
	s.followers[name] = &changeFollower{stream: s.follow(s.as(name), changesPath, after)}
}

// catchUp makes a change that the whole tenant may read, and returns all that the follower was told before it.
func (s *changeSteps) catchUp(name string) (told []value) {
	request := object{"title": "Marker", "visibility": "team"}
	marker := s.call(s.heralds[s.as(name).tenant], http.MethodPost, investigations, request, http.StatusCreated).text("id")
	s.markers[marker] = true
	follower := s.followers[name]
	last := follower.until(func(change value) bool {
		if !s.markers[change.text("id")] {
			told = append(told, change)
		}
		return change.text("id") == marker
	})
	s.expect(last.data, "sequence", last.id)
	follower.lastID = last.id
	return told
}

// isTold calls a change without an id "some" of its kind. It returns the number of messages.
func (s *changeSteps) isTold(name, want string) int {
	told, words := s.catchUp(name), map[string]bool{}
	for _, change := range told {
		switch kind, id := change.text("kind"), change.text("id"); {
		case id == "":
			words["some "+kind] = true
		case id == s.investigation.id:
			words["the "+kind] = true
		case strings.ContainsAny(kind[:1], "aeio"):
			words["an "+kind] = true
		default:
			words["a "+kind] = true
		}
	}
	s.expectSet("what "+name+" was told of", slices.Collect(maps.Keys(words)), split(want))
	return len(told)
}

func (s *changeSteps) everyKindOfWork() {
	r := &replaySteps{world: s.world}
	r.seed, r.dice = s.seededDice()
	home, other := r.worker("default.admin"), r.worker("other.admin")
	later := []func(){home.allow, other.allow, home.addPushSource, other.addPushSource, home.triage, other.triage, home.emulate}
	for _, deed := range slices.Concat(home.doings(), other.doings(), later, home.controls()) {
		deed()
	}
}

func (s *changeSteps) canRead(by *caller, told []value) {
	read := map[string]bool{}
	for _, change := range told {
		kind, id := change.text("kind"), change.text("id")
		if id == "" || read[id] {
			continue
		}
		read[id] = true
		if path, found := changedPaths[kind]; found {
			s.get(by, path+"/"+id)
			continue
		}
		listed := column(s.all(by, fmt.Sprintf("/api/admin/%ss", kind)), kind+"_id")
		s.require(slices.Contains(listed, id), "%s was told of %s, and lists only %v", by.username, change, listed)
	}
}
