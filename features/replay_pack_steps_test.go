package features

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	"github.com/custody/custody/internal/testkit/harness"
)

// replayServer is one `custody audit replay`, with a temporary folder of its own.
type replayServer struct {
	*harness.Server
	w               *world
	pack, temporary string
	auditor         *caller
}

func (w *world) replayExport(by *caller) string {
	answer, err := by.Do(w.ctx, http.MethodGet, "/api/audit/export?samples=true", nil)
	w.must(err)
	w.must(answer.Decode(http.StatusOK, nil))
	pack := filepath.Join(w.tempDir(), "pack.zip")
	w.must(os.WriteFile(pack, answer.Body, 0o600))
	return pack
}

func (w *world) replayOf(pack string, flags ...string) *replayServer {
	r := &replayServer{w: w, pack: pack, temporary: w.tempDir()}
	w.must(os.Chmod(r.temporary, 0o711)) // under root, Postgres runs as another user
	r.Server = &harness.Server{Binary: w.server.Binary, Args: flags, Env: []string{"TMPDIR=" + r.temporary}}
	w.later(r.Stop)
	return r
}

func (r *replayServer) start() *replayServer {
	username, password, err := r.Replay(r.w.ctx, r.pack)
	r.w.must(err)
	r.auditor = &caller{Client: r.Client().WithToken(password), username: username, secret: password}
	return r
}

func (r *replayServer) leftBehind() []os.DirEntry {
	entries, err := os.ReadDir(r.temporary)
	r.w.must(err)
	return entries
}

type replayPackSteps struct {
	*world
	replay *replayServer
	// run and analysis are the paths of what waits, and token is a personal token of the original.
	run, analysis, token string
}

func (w *world) StepsReplayPack(sc scenarioContext) {
	s := &replayPackSteps{world: w}
	var replayRan func() bool
	sc.Step(`^the audit pack of a server where an emulation and a sample still wait$`, s.prepare)
	sc.Step(`^that pack is replayed$`, func() {
		replayRan = s.watch(s.replay.Server)
		w.require(len(s.replay.start().leftBehind()) > 0, "the replay keeps its store outside the temporary folder")
	})
	sc.Step(`^the replay's own login opens it, and says that it is read-only$`, func() {
		client, err := s.replay.Client().Login(w.ctx, s.replay.auditor.username, s.replay.auditor.secret)
		w.must(err)
		w.expect(w.get(&caller{Client: client}, me), "read_only", true, "tenant_id", "default")
	})
	sc.Step(`^no credential of the original opens the replay$`, s.originalsOpenNothing)
	sc.Step(`^the replay refuses every write$`, s.refusesWrites)
	sc.Step(`^the replay leaves waiting what the original goes on to run$`, func() {
		s.originalGoesOn()
		w.require(!replayRan(), "the replay ran a technique")
		w.expect(w.get(s.replay.auditor, s.run), "status", "queued")
		w.expect(w.get(s.replay.auditor, s.analysis), "status", "queued")
	})
	sc.Step(`^the replay is told to end$`, func() { w.must(s.replay.Stop()) })
	sc.Step(`^the replay has left nothing in the temporary folder$`, func() {
		w.require(len(s.replay.leftBehind()) == 0, "it has left %s", s.replay.leftBehind())
	})
	sc.Step(`^one word of that pack's history is altered$`, s.alter)
	sc.Step(`^the replay of that pack ends without serving$`, func() {
		_, _, err := s.replay.Replay(w.ctx, s.replay.pack)
		w.require(err != nil && strings.Contains(err.Error(), "exit status 1") && strings.Contains(err.Error(), "does not verify"), "it gave %v", err)
		w.require(s.replay.Stdout.String() == "", "it printed %s", &s.replay.Stdout)
	})
}

func (s *replayPackSteps) prepare() {
	s.serve(configure(s.newServer(), "--workers 0"))
	admin := &replayWorker{world: s.world, by: s.as("admin"), made: map[string][]string{}, strict: true}
	s.token = admin.post(tokens, object{"name": "original", "expires_in_days": 1}).text("token")
	s.run = redTeamAPI + "/runs/" + admin.post(redTeamAPI+"/intel/probe-request", object{"technique_id": "T1082"}).text("task_id")
	s.analysis = "/analyses/" + admin.upload("nightjar.txt", []byte("a harmless line of text\n")).text("analysis_id")
	s.replay = s.replayOf(s.replayExport(admin.by))
}

// watch wraps the program that the waiting technique calls, and tells whether the server has called it.
func (s *replayPackSteps) watch(server *harness.Server) (ran func() bool) {
	original, err := exec.LookPath("uname")
	s.must(err)
	dir := s.tempDir()
	mark := filepath.Join(dir, "ran")
	s.must(os.WriteFile(filepath.Join(dir, "uname"), fmt.Appendf(nil, "#!/bin/sh\n: >'%s'\nexec '%s' \"$@\"\n", mark, original), 0o700))
	server.Env = append(server.Env, "PATH="+dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	return func() bool {
		_, err := os.Stat(mark)
		return err == nil
	}
}

// originalGoesOn shows that the work could be done, and would be seen, in the time that the replay has had.
func (s *replayPackSteps) originalGoesOn() {
	s.server.Args = nil
	ran := s.watch(s.server)
	s.must(s.server.Restart(s.ctx))
	s.eventually("the original to do the work", func() bool {
		return s.get(s.as("admin"), s.run).text("status") == "completed" && s.get(s.as("admin"), s.analysis).text("status") == "completed"
	})
	s.require(ran(), "the technique does not call the program that is watched")
}

func (s *replayPackSteps) originalsOpenNothing() {
	key := func(name string) harness.Client {
		secret, err := s.server.Secret(name)
		s.must(err)
		return s.server.Client().WithKey(secret)
	}
	for _, try := range []struct {
		client  harness.Client
		path    string
		refusal int
	}{
		{s.as("admin").Client, investigations, http.StatusUnauthorized},
		{s.server.Client().WithToken(s.token), investigations, http.StatusUnauthorized},
		{key(harness.IntakeKey), s.analysis, http.StatusUnauthorized},
		{key(harness.RedTeamKey), s.run, http.StatusForbidden},
	} {
		s.get(&caller{Client: try.client}, try.path)
		s.call(&caller{Client: try.client.At(s.replay.Server)}, http.MethodGet, try.path, nil, try.refusal)
	}
	s.call(&caller{Client: s.replay.Client()}, http.MethodPost, "/api/auth/login",
		object{"username": "admin", "password": s.as("admin").secret}, http.StatusUnauthorized)
}

func (s *replayPackSteps) refusesWrites() {
	auditor := s.replay.auditor
	before := len(s.events(auditor))
	var others []string
	for path, operations := range s.get(auditor, "/api/openapi.json").at("paths").fields() {
		for method := range (value{operations}).fields() {
			if method = strings.ToUpper(method); method == http.MethodGet {
				continue
			}
			answer, err := auditor.Do(s.ctx, method, replayParameter.ReplaceAllString(path, uuid.NewString()), object{})
			s.must(err)
			if answer.Status != http.StatusForbidden || !bytes.Contains(answer.Body, []byte("read-only")) {
				others = append(others, method+" "+path)
			}
		}
	}
	s.expectSet("writes that are not refused as read-only", others, []string{
		"POST /api/auth/login", "POST /api/auth/logout", "POST " + lookupPath, "POST /api/names", "POST /api/rules/check",
	})
	s.require(len(s.events(auditor)) == before, "the replay's history has grown")
}

func (s *replayPackSteps) alter() {
	original, err := zip.OpenReader(s.replay.pack)
	s.must(err)
	defer original.Close()
	var altered bytes.Buffer
	archive := zip.NewWriter(&altered)
	for _, file := range original.File {
		content, err := fs.ReadFile(original, file.Name)
		s.must(err)
		if file.Name == "events.jsonl" {
			content = bytes.Replace(content, []byte("nightjar"), []byte("nuthatch"), 1)
		}
		entry, err := archive.Create(file.Name)
		s.must(err)
		_, err = entry.Write(content)
		s.must(err)
	}
	s.must(archive.Close())
	s.replay.pack += ".altered"
	s.must(os.WriteFile(s.replay.pack, altered.Bytes(), 0o600))
}
