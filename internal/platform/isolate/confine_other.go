//go:build !linux

package isolate

import (
	"os"
	"syscall"
)

// Unconfined names what this system cannot keep a child from. Time and output are bounded everywhere.
func Unconfined() []string {
	return []string{"memory", "files", "network", "other processes"}
}

func ownBinary() (string, error) { return os.Executable() }

// childAttributes keeps the terminal's interrupt from the child, where it would look like a crash.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func confine(t childConfig) error { return limitProcess(t.CPU) }

func confineProgram(t childConfig) error { return limitProcess(t.CPU) }

func limitProgramMemory(int, int64) error { return nil }
