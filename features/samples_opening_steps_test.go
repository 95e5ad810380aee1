package features

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/custody/custody/internal/samples/document"
)

func (s *sampleSteps) openingSteps(sc scenarioContext) {
	sc.Step(`^a sample `+quoted+` that unpacks to (\d+) MiB$`, func(name string, size int) {
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		_, err := writer.Write(make([]byte, size<<20))
		s.must(err)
		s.must(writer.Close())
		s.files[name] = packed.Bytes()
	})
	sc.Step(`^`+quoted+` was not opened, because of `+quoted+`$`, func(name, cause string) {
		verdict := s.awaitOpened(name)
		s.expect(verdict, "level", "incomplete")
		messages := column(where(verdict.at("reasons").list(), "code", "not_opened"), "message")
		s.require(slices.ContainsFunc(messages, func(m string) bool { return strings.Contains(m, cause) }), "the verdict is %s", verdict)
	})
	sc.Step(`^`+quoted+` was opened whole$`, func(name string) { s.expect(s.awaitOpened(name), "level", "nothing_found") })
	sc.Step(`^`+quoted+` asks for `+quoted+` to be analysed again`+sampleWith+`$`, func(by, name, fields string) {
		earlier := s.analysis(name)
		answer := s.act(s.as(by), http.MethodPost, earlier.path()+"/reanalyse", s.fields(fields))
		s.must(s.last.Decode(http.StatusAccepted, nil))
		s.require(answer.text("analysis_id") != earlier.id, "no new analysis was started: %s", answer)
		s.analyses[name] = sampleAnalysis{answer.text("analysis_id"), s.as(by)}
	})
	sc.Step(`^the tag for `+quoted+` reaches `+quoted+`$`, func(title, name string) {
		id := s.titled(title).id
		s.eventually("the tag to reach "+name, func() bool {
			return slices.Contains(column(s.record(name).at("investigations").list(), "investigation_id"), id)
		})
	})
	sc.Step(`^the process that reads `+quoted+`'s upload of `+quoted+` dies$`, s.killReader)
}

// awaitOpened returns the verdict, which comes once every child has ended.
func (s *sampleSteps) awaitOpened(name string) (verdict value) {
	s.eventually("a verdict on "+name, func() bool {
		verdict = s.record(name).at("verdict")
		return verdict.raw != nil
	})
	return verdict
}

// killReader stops the server's idle readers, and kills the one that is then sent the file.
func (s *sampleSteps) killReader(by, name string) {
	readers := s.readerProcesses()
	if len(readers) == 0 {
		s.t.Skipf("skipped: finding the server's children needs Linux")
	}
	for _, pid := range readers {
		s.must(syscall.Kill(pid, syscall.SIGSTOP))
	}
	s.upload(by, name, s.form(name, name, "force=1", ""))
	s.eventually("a reader to be sent the file", func() bool { return slices.ContainsFunc(readers, hasFileWaiting) })
	for _, pid := range readers {
		signal := syscall.SIGCONT
		if hasFileWaiting(pid) {
			signal = syscall.SIGKILL
		}
		s.must(syscall.Kill(pid, signal))
	}
}

func (s *sampleSteps) readerProcesses() (pids []int) {
	for _, child := range strings.Fields(readProc(fmt.Sprint(s.server.PID(), "/task/*/children"))) {
		if strings.HasSuffix(readProc(child+"/cmdline"), "\x00"+document.Task+"\x00") {
			pid, err := strconv.Atoi(child)
			s.must(err)
			pids = append(pids, pid)
		}
	}
	return pids
}

// hasFileWaiting reports whether a descriptor has been sent to a process that has yet to take it.
func hasFileWaiting(pid int) bool {
	return strings.Contains(readProc(fmt.Sprint(pid, "/fdinfo/*")), "scm_fds: 1")
}

// readProc joins the files under /proc that match. What has just ended has none.
func readProc(pattern string) string {
	var all []byte
	paths, _ := filepath.Glob("/proc/" + pattern)
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		all = append(all, content...)
	}
	return string(all)
}
