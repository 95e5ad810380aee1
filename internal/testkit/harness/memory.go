package harness

import (
	"errors"
	"fmt"
	"os"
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
func (s *Server) FamilyPSS() (int64, error) {
	if _, err := s.RSS(); err != nil {
		return 0, err
	}
	return Family(s.PID()).PSS(), nil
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
