package features

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/custody/custody/internal/testkit/harness"
)

// engagementWrapper stands in for a program. It notes its process id, waits while a file exists, and
// then becomes the real program. The end of the scenario removes that file, so it cannot linger.
const engagementWrapper = `#!/bin/sh
echo $$ >> '%[1]s.pids'
while [ -e '%[1]s.held' ]; do '%[2]s' 0.05; done
exec '%[3]s' "$@"
`

// engagementCutLimit tells a step that was cut short from one that met its own limit, of ten seconds.
const engagementCutLimit = 3 * time.Second

func (s *engagementSteps) hostSteps(sc scenarioContext) {
	sc.Step(`^an engagement's `+quoted+` hangs until it is let go$`, s.hold)
	sc.Step(`^the engagement is held up in `+quoted+`$`, func(program string) { s.heldIn(program, 1) })
	sc.Step(`^the engagement's `+quoted+` is let go$`, func(program string) { s.must(os.Remove(filepath.Join(s.programs, program+".held"))) })
	sc.Step(`^the engagement's `+quoted+` is cut short$`, func(program string) {
		took := s.untilGone(s.pids(program)[0])
		s.t.Logf("%s ended after %s", program, took)
		s.require(took < engagementCutLimit, "%s went on for %s", program, took)
	})
	sc.Step(`^the engagement's `+quoted+` was started (once|by no run)$`, func(program, times string) {
		s.require(len(s.pids(program)) == map[string]int{"once": 1}[times], "%s ran as the processes %v", program, s.pids(program))
	})
	sc.Step(`^the engagement token has (\d+) seconds left$`, func(seconds int) {
		time.Sleep(time.Until(s.instant(s.token(), "expires_at")) - time.Duration(seconds)*time.Second)
	})
	sc.Step(`^the engagement has files in the scratch folder$`, func() { s.require(len(s.scratch()) > 0, "the scratch folder is empty") })
	sc.Step(`^the engagement has left no file, no listener and no `+quoted+` behind$`, s.leftNothing)
}

func (s *engagementSteps) configured(server *harness.Server, settings string) *harness.Server {
	server.Args, server.Env = nil, nil
	configure(server, settings)
	server.Env = append(server.Env, "PATH="+s.programs+string(os.PathListSeparator)+os.Getenv("PATH"))
	return server
}

func (s *engagementSteps) hold(program string) {
	if runtime.GOOS != "linux" {
		s.t.Skip("watching a run's processes needs Linux")
	}
	sleep, err := exec.LookPath("sleep")
	s.must(err)
	original, err := exec.LookPath(program)
	s.must(err)
	wrapper := filepath.Join(s.programs, program)
	s.must(os.WriteFile(wrapper+".held", nil, 0o600))
	s.must(os.WriteFile(wrapper+".pids", nil, 0o600))
	s.must(os.WriteFile(wrapper, fmt.Appendf(nil, engagementWrapper, wrapper, sleep, original), 0o700))
	s.listeners, err = s.server.Listeners()
	s.must(err)
	s.require(s.listeners > 0, "the server's own listener was not found")
}

// pids are the processes that a held program has been, oldest first.
func (s *engagementSteps) pids(program string) (pids []int) {
	noted, err := os.ReadFile(filepath.Join(s.programs, program+".pids"))
	s.must(err)
	for word := range strings.FieldsSeq(string(noted)) {
		pid, err := strconv.Atoi(word)
		s.must(err)
		pids = append(pids, pid)
	}
	return pids
}

// heldIn waits for the nth start of a held program, and returns that process.
func (s *engagementSteps) heldIn(program string, nth int) int {
	s.eventually(program+" to start", func() bool { return len(s.pids(program)) >= nth })
	pid := s.pids(program)[nth-1]
	s.require(harness.Alive(pid), "%s has already ended", program)
	return pid
}

func (s *engagementSteps) untilGone(pid int) time.Duration {
	began := time.Now()
	s.eventually("the step's process to end", func() bool { return !harness.Alive(pid) })
	return time.Since(began)
}

func (s *engagementSteps) scratch() []fs.DirEntry {
	entries, err := os.ReadDir(filepath.Join(s.server.Data, "scratch"))
	if !errors.Is(err, fs.ErrNotExist) {
		s.must(err)
	}
	return entries
}

// leftNothing waits, since a run that is stopped from outside has ended before its worker has tidied up.
func (s *engagementSteps) leftNothing(program string) {
	s.untilGone(s.pids(program)[0])
	s.eventually("the scratch folder to be empty", func() bool { return len(s.scratch()) == 0 })
	s.eventually("the run's listener to close", func() bool {
		listeners, err := s.server.Listeners()
		s.must(err)
		return listeners == s.listeners
	})
}
