package harness

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Listeners counts the TCP sockets on which the process listens. Without Linux it is [errors.ErrUnsupported].
func (s *Server) Listeners() (count int, err error) {
	if runtime.GOOS != "linux" {
		return 0, fmt.Errorf("reading a process's sockets needs Linux: %w", errors.ErrUnsupported)
	}
	if !s.Running() {
		return 0, errors.New("the server is not running")
	}
	proc := fmt.Sprint("/proc/", s.serverRun.process.Pid)
	descriptors, err := filepath.Glob(proc + "/fd/*")
	if err != nil {
		return 0, err
	}
	open := map[string]bool{}
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor) // it fails only if the descriptor has just been closed
		open[target] = true
	}
	const state, inode, listening = 3, 9, "0A"
	for _, family := range []string{"tcp", "tcp6"} {
		table, err := os.ReadFile(proc + "/net/" + family)
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return 0, err
		}
		for line := range strings.Lines(string(table)) {
			if row := strings.Fields(line); len(row) > inode && row[state] == listening && open["socket:["+row[inode]+"]"] {
				count++
			}
		}
	}
	return count, nil
}

// Alive reports whether a process exists and has not ended. It needs Linux.
// An orphan that has ended may stay a zombie for good, where the first process reaps none.
func Alive(pid int) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return err == nil && !strings.Contains(string(status), "State:\tZ")
}
