package features

import (
	"archive/zip"
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cucumber/godog"
	"golang.org/x/mod/sumdb/note"

	"github.com/custody/custody/internal/testkit/harness"
)

// auditFiles are the contents of a pack or a backup, by name.
type auditFiles map[string][]byte

func (s *auditSteps) packSteps(sc scenarioContext) {
	sc.Step(`^the auditor downloads a pack( with the samples)?$`, func(samples string) {
		path := auditExport
		if samples != "" {
			path += "?samples=true"
		}
		s.pack = s.save(s.body(s.as("admin"), path))
	})
	sc.Step(`^the pack verifies against what the auditor kept, with no server and no other program$`, func() {
		// Packing it again shows that a case fails for its fault, and not for the way that it was made.
		for _, pack := range []string{s.pack, s.zipped(s.unzipped(s.pack))} {
			said, err := s.verify(pack, s.key, s.kept)
			s.must(err)
			s.require(strings.HasPrefix(said, "OK") && strings.Contains(said, fmt.Sprintf("the first %d events", s.signedTree(s.kept).N)), "it said:\n%s", said)
		}
	})
	sc.Step(`^verifying fails, and names the fault:$`, func(table *godog.Table) {
		for _, row := range rows(table) {
			s.stops(row["fault"], s.verifyWith(row["fault"]), row["naming"])
		}
	})
	sc.Step(`^the pack holds no secret of the installation or of `+quoted+`, nor the archive password `+quoted+`$`, s.holdsNoSecret)
	sc.Step(`^the pack (holds|lacks) the sample that says `+quoted+`$`, func(verb, text string) {
		content, held := s.unzipped(s.pack)["blobs/"+sampleHashes([]byte(text))["sha256"]]
		s.require(held == (verb == "holds") && (!held || string(content) == text), "held is %t, and its content %q", held, content)
	})
}

// verify runs with nothing on the PATH, so it could start no database.
func (s *auditSteps) verify(pack string, key, checkpoint []byte) (string, error) {
	cmd := exec.CommandContext(s.ctx, s.server.Binary, "audit", "verify", pack, "--key", s.save(key), "--checkpoint", s.save(checkpoint))
	cmd.Env = []string{"PATH="}
	said, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, said)
	}
	return string(said), err
}

func (s *auditSteps) verifyWith(fault string) error {
	pack, key, checkpoint := s.pack, s.key, s.kept
	switch fault {
	case "another kept key":
		key = s.otherKey()
	case "a later kept checkpoint":
		checkpoint = s.newer
	default:
		pack = s.spoilt(pack, fault)
	}
	_, err := s.verify(pack, key, checkpoint)
	return err
}

// stops holds a command to the exit status 1, and to what it says.
func (s *auditSteps) stops(what string, err error, naming string) {
	exit, exited := errors.AsType[*exec.ExitError](err)
	s.require(exited && exit.ExitCode() == 1 && strings.Contains(err.Error(), naming), "%s: want the status 1 and %q named, but got %v", what, naming, err)
}

// spoilt copies a pack or a backup with one fault. A fault in the events is in the opening of "Nightjar".
func (s *auditSteps) spoilt(path, fault string) string {
	files := s.unzipped(path)
	lines := slices.Collect(bytes.Lines(files["events.jsonl"]))
	at := slices.IndexFunc(lines, func(line []byte) bool { return bytes.Contains(line, []byte("Nightjar")) })
	s.require(at > 0, "no event mentions Nightjar")
	switch fault {
	case "a changed byte":
		lines[at] = bytes.Replace(lines[at], []byte("Nightjar"), []byte("Lightjar"), 1)
	case "a dropped event":
		lines = slices.Delete(lines, at, at+1)
	case "an added event":
		lines = slices.Insert(lines, at, lines[at])
	case "two swapped events":
		lines[at-1], lines[at] = lines[at], lines[at-1]
	case "a missing blob":
		delete(files, s.firstBlob(files))
	case "an altered blob":
		files[s.firstBlob(files)][0]++
	case "an added file":
		files["readme.txt"] = []byte("All is well.\n")
	case "an altered checkpoint":
		files["checkpoint.txt"] = bytes.Replace(files["checkpoint.txt"], []byte("\n"), []byte("\n1"), 1)
	case "another key in the pack":
		files["key.txt"] = s.otherKey()
	default:
		s.t.Fatalf("no step knows the fault %q", fault)
	}
	files["events.jsonl"] = bytes.Join(lines, nil)
	return s.zipped(files)
}

func (s *auditSteps) firstBlob(files auditFiles) string {
	names := slices.Sorted(maps.Keys(files))
	s.require(strings.HasPrefix(names[0], "blobs/"), "there is no blob among %s", names)
	return names[0]
}

// otherKey has the same name as the kept one.
func (s *auditSteps) otherKey() []byte {
	name, _, _ := strings.Cut(string(s.key), "+")
	_, key, err := note.GenerateKey(rand.Reader, name)
	s.must(err)
	return []byte(key)
}

func (s *auditSteps) holdsNoSecret(names, archivePassword string) {
	secrets := map[string]string{"a password's hash": "$argon2", "the archive password": archivePassword}
	for _, name := range split(names) {
		secrets["the secret of "+name] = s.as(name).secret
	}
	for _, name := range []string{harness.AdminPassword, harness.IntakeKey, harness.RedTeamKey, "log-signing-key"} {
		secret, err := s.server.Secret(name)
		s.must(err)
		secrets[name] = secret
	}
	for file, content := range s.unzipped(s.pack) {
		for name, secret := range secrets {
			s.require(!bytes.Contains(content, []byte(secret)), "%s holds %s", file, name)
		}
	}
}

func (s *auditSteps) unzipped(path string) auditFiles {
	archive, err := zip.OpenReader(path)
	s.must(err)
	defer archive.Close()
	files := auditFiles{}
	for _, file := range archive.File {
		files[file.Name], err = fs.ReadFile(archive, file.Name)
		s.must(err)
	}
	return files
}

func (s *auditSteps) zipped(files auditFiles) (path string) {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for name, data := range files {
		file, err := archive.Create(name)
		s.must(err)
		_, err = file.Write(data)
		s.must(err)
	}
	s.must(archive.Close())
	return s.save(content.Bytes())
}

func (s *auditSteps) save(content []byte) (path string) {
	path = filepath.Join(s.tempDir(), "kept")
	s.must(os.WriteFile(path, content, 0o600))
	return path
}
