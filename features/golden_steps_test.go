package features

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

type goldenSteps struct {
	*world
	backup string
	// recorded holds the backup's credentials, and what the installation answered when it was made.
	recorded value
}

func (w *world) StepsGolden(sc scenarioContext) {
	s := &goldenSteps{world: w}
	sc.Step(`^the golden backup `+quoted+`, whose SHA-256 is (\w+)$`, s.open)
	sc.Step(`^the golden backup verifies$`, func() { s.verify(s.backup) })
	sc.Step(`^a server is restored from the golden backup$`, func() {
		server := w.newServer()
		_, err := server.Run(w.ctx, "restore", s.backup)
		w.must(err)
		w.serve(server)
	})
	sc.Step(`^no event of it is parked$`, func() { w.expect(w.get(w.as("nobody"), "/readyz"), "status", "ready", "parked", nil) })
	sc.Step(`^its passwords, its token and its key let their holders in$`, s.logIn)
	sc.Step(`^every recorded read gives its recorded answer$`, s.compareReads)
	sc.Step(`^its object that is too long for an event reads back whole$`, func() {
		long := w.get(w.as("neighbour"), objectPath(s.recorded.text("long_object")))
		w.expect(long, "object.description", strings.Repeat("Long. ", 12_000))
	})
	sc.Step(`^a pack with its samples verifies$`, s.export)
	sc.Step(`^a new backup holds every blob of the golden one$`, s.backUpAgain)
}

func (s *goldenSteps) open(name, hash string) {
	s.backup = filepath.Join("testdata", name+".zip")
	content, err := os.ReadFile(s.backup)
	s.must(err)
	got := fmt.Sprintf("%x", sha256.Sum256(content))
	s.require(got == hash, "%s must never change, but its SHA-256 is %s", s.backup, got)

	answers, err := os.ReadFile(filepath.Join("testdata", name+".json"))
	s.must(err)
	s.recorded, err = parse(answers)
	s.must(err)
}

func (s *goldenSteps) verify(pack string) {
	said, err := exec.CommandContext(s.ctx, s.server.Binary, "audit", "verify", pack).CombinedOutput()
	s.require(err == nil, "%v: %s", err, said)
}

func (s *goldenSteps) logIn() {
	for _, name := range []string{"admin", "analyst", "neighbour"} {
		s.callers[name] = &caller{username: name, secret: s.recorded.text("password")}
		s.login(s.callers[name])
	}
	s.callers["token"] = &caller{Client: s.server.Client().WithToken(s.recorded.text("token"))}
	s.expect(s.get(s.as("token"), me), "username", "analyst")
	s.callers["key"] = &caller{Client: s.server.Client().WithKey(s.recorded.text("key"))}
	s.get(s.as("key"), "/analyses")
}

func (s *goldenSteps) compareReads() {
	reads := s.recorded.at("reads").list()
	s.require(len(reads) > 0, "no read is recorded")
	for _, read := range reads {
		path := read.text("path")
		answer := s.act(s.as(read.text("as")), http.MethodGet, path, nil)
		s.succeeds()
		if read.has("text") {
			s.expectRecorded(path, read.at("text"), value{string(s.last.Body)})
		} else {
			s.expectRecorded(path, read.at("answer"), answer)
		}
	}
}

// expectRecorded lets an answer have more fields than were recorded, at any depth, and allows no other difference.
func (s *goldenSteps) expectRecorded(at string, recorded, answered value) {
	switch {
	case recorded.fields() != nil && answered.fields() != nil:
		for name, field := range recorded.fields() {
			s.require(answered.has(name), "%s has lost %s", at, name)
			s.expectRecorded(at+" "+name, value{field}, value{answered.fields()[name]})
		}
	case len(recorded.list()) > 0 && len(recorded.list()) == len(answered.list()):
		for i, item := range recorded.list() {
			s.expectRecorded(fmt.Sprint(at, " ", i), item, answered.list()[i])
		}
	default:
		was, is := string(encode(recorded.raw)), string(encode(answered.raw))
		s.require(was == is, "%s was %.900s, and is %.900s", at, was, is)
	}
}

func (s *goldenSteps) export() {
	s.act(s.as("admin"), http.MethodGet, "/api/audit/export?samples=true", nil)
	s.succeeds()
	pack := filepath.Join(s.tempDir(), "pack.zip")
	s.must(os.WriteFile(pack, s.last.Body, 0o600))
	s.verify(pack)
}

// backUpAgain opens the credentials' blobs too, which no pack holds. A backup fails at a blob that is missing or has changed.
func (s *goldenSteps) backUpAgain() {
	backup := filepath.Join(s.tempDir(), "backup.zip")
	_, err := s.server.Run(s.ctx, "backup", backup)
	s.must(err)
	s.expectSet("blobs", s.blobsOf(backup), s.blobsOf(s.backup))
}

func (s *goldenSteps) blobsOf(path string) []string {
	archive, err := zip.OpenReader(path)
	s.must(err)
	defer archive.Close()
	blobs, err := fs.Glob(archive, "blobs/*")
	s.require(err == nil && len(blobs) > 0, "%s has no blobs: %v", path, err)
	return blobs
}
