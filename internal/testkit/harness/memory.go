package harness

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// RSS returns the process's resident memory in bytes. Without Linux it is [errors.ErrUnsupported].
func (s *Server) RSS() (int64, error) { return s.memory("VmRSS:") }

// PeakRSS is the highest that RSS has been in this run, which no sampling could promise to see.
func (s *Server) PeakRSS() (int64, error) { return s.memory("VmHWM:") }

func (s *Server) memory(field string) (int64, error) {
	if runtime.GOOS != "linux" {
		return 0, fmt.Errorf("reading a process's memory needs Linux: %w", errors.ErrUnsupported)
	}
	if !s.Running() {
		return 0, errors.New("the server is not running")
	}
	return kibField(fmt.Sprintf("/proc/%d/status", s.serverRun.process.Pid), field)
}

// FamilyPSS is the memory of the process and all its descendants, with each shared page counted once.
func (s *Server) FamilyPSS() (total int64, err error) {
	if _, err := s.RSS(); err != nil {
		return 0, err
	}
	for family := []string{fmt.Sprint(s.serverRun.process.Pid)}; len(family) > 0; family = family[1:] {
		own, _ := kibField("/proc/"+family[0]+"/smaps_rollup", "\nPss:") // one that has just ended holds nothing
		total += own
		threads, _ := filepath.Glob("/proc/" + family[0] + "/task/*/children")
		for _, thread := range threads {
			children, _ := os.ReadFile(thread)
			family = append(family, strings.Fields(string(children))...)
		}
	}
	return total, nil
}

func kibField(path, field string) (int64, error) {
	status, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), field)
	var kib int64
	if _, err := fmt.Sscan(rest, &kib); err != nil {
		return 0, fmt.Errorf("read %s from the process's status: %w", field, err)
	}
	return kib << 10, nil
}
