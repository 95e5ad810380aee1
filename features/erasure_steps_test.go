package features

import (
	"context"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
)

const erasuresPath = "/api/admin/erasures"

// erasureSteps know a log by the one word that it holds.
type erasureSteps struct {
	*world
	batches map[string]string
}

func (w *world) StepsErasure(sc scenarioContext) {
	s := &erasureSteps{world: w, batches: map[string]string{}}
	request := func(word string) object { return object{"batch_id": s.batches[word], "reason": "Sent by mistake"} }
	sc.Step(`^`+quoted+` has sent the log `+quoted+`$`, func(by, word string) {
		s.batches[word] = s.call(s.as(by), http.MethodPost, "/logs", object{"erasable": word}, http.StatusOK).text("batch_id")
	})
	sc.Step(`^`+quoted+` erases the log `+quoted+`$`, func(by, word string) { s.act(s.as(by), http.MethodPost, erasuresPath, request(word)) })
	sc.Step(`^`+quoted+` erases the log `+quoted+`, and the server is killed before it answers$`, func(by, word string) {
		waiting, giveUp := context.WithCancel(s.ctx)
		defer giveUp()
		admin, body := s.as(by), request(word)
		go func() { _, _ = admin.Do(waiting, http.MethodPost, erasuresPath, body) }()
		s.eventually("the erasure", func() bool { return len(s.events(admin, "type", "erasure.made.v1")) == 1 })
		s.require(s.stored()[word] != "", "the log is gone before its job has run")
		s.server.Kill()
	})
	sc.Step(`^`+quoted+` reads that the log `+quoted+` is erased$`, func(by, word string) {
		s.expect(s.get(s.as(by), "/logs/"+s.batches[word]), "erased", true, "records", 1)
	})
	sc.Step(`^the store (soon )?holds the log `+quoted+`, and not `+quoted+`$`, func(soon, kept, gone string) {
		if soon != "" {
			s.eventually("the log to go", func() bool { return s.stored()[gone] == "" })
		}
		stored := s.stored()
		s.require(stored[kept] != "" && stored[gone] == "", "the store holds %v", stored)
	})
	sc.Step(`^a sweep by `+quoted+` does not claim to be complete$`, func(by string) {
		asked := s.call(s.as(by), http.MethodPost, "/api/sweeps", object{"values": []string{"unseen.example"}}, http.StatusAccepted)
		var job value
		s.eventually("the sweep", func() bool {
			job = s.get(s.as(by), "/api/jobs/"+asked.text("job_id"))
			return job.text("status") == "success"
		})
		s.expect(job, "result.complete", false)
	})
	sc.Step(`^the store soon holds no log$`, func() {
		s.eventually("the logs to go", func() bool { return len(s.blobFiles()) == len(s.secretFiles()) })
	})
	sc.Step(`^the log `+quoted+` is deleted from the store by hand$`, func(word string) { s.must(os.Remove(s.stored()[word])) })
}

func (s *erasureSteps) blobFiles() (paths []string) {
	s.must(filepath.WalkDir(filepath.Join(s.server.Data, "blobs"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// secretFiles are the hashes of passwords.
func (s *erasureSteps) secretFiles() []string {
	return slices.DeleteFunc(s.blobFiles(), func(path string) bool { return !strings.Contains(readBlobFile(path), "$argon2") })
}

// stored returns the file that holds each log's word.
func (s *erasureSteps) stored() map[string]string {
	files := map[string]string{}
	for _, path := range s.blobFiles() {
		for word := range s.batches {
			if strings.Contains(readBlobFile(path), `"erasable":"`+word+`"`) {
				files[word] = path
			}
		}
	}
	return files
}

// readBlobFile gives nothing for a file that has just been deleted.
func readBlobFile(path string) string {
	content, _ := os.ReadFile(path)
	if strings.HasSuffix(path, ".zst") {
		content, _ = zstd.DecodeTo(nil, content)
	}
	return string(content)
}
