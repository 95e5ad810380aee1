package isolate

import (
	"fmt"
	"os"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	landlocksys "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// Unconfined names what this kernel cannot keep a child from. Time, memory and output are always bounded.
func Unconfined() []string {
	var gaps []string
	if !hasLandlock() {
		gaps = append(gaps, "files")
	}
	if !hasSeccomp() {
		gaps = append(gaps, "network", "other processes")
	}
	return gaps
}

func hasLandlock() bool {
	_, err := landlocksys.LandlockGetABIVersion()
	return err == nil
}

// ownBinary names the running program even after an upgrade has replaced its file.
func ownBinary() (string, error) { return "/proc/self/exe", nil }

// childAttributes also keeps the terminal's interrupt from the child, where it would look like a crash.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// confine takes each step before the one that would forbid it.
func confine(t childConfig) error {
	if err := limitProcess(t.CPU); err != nil {
		return err
	}
	if err := limitMemory(t.Memory); err != nil {
		return err
	}
	if err := limitFiles(t.Readable); err != nil {
		return fmt.Errorf("applying Landlock: %w", err)
	}
	if err := limitSyscalls(t); err != nil {
		return fmt.Errorf("applying seccomp: %w", err)
	}
	return nil
}

// limitMemory bounds the address space, since RLIMIT_DATA does not hold the Go runtime. That reserves over a
// gigabyte before it does anything, so the allowance is added to the present size.
func limitMemory(allowance int64) error {
	size, err := addressSpaceSize("self")
	if err != nil {
		return err
	}
	return lowerLimit(unix.RLIMIT_AS, size+uint64(allowance))
}

func addressSpaceSize(process string) (uint64, error) {
	statm, err := os.ReadFile("/proc/" + process + "/statm")
	if err != nil {
		return 0, err
	}
	var pages uint64
	if _, err := fmt.Sscan(string(statm), &pages); err != nil {
		return 0, fmt.Errorf("reading the process's size: %w", err)
	}
	return pages * uint64(os.Getpagesize()), nil
}

func limitFiles(readable []string) error {
	var rules []landlock.Rule
	for _, path := range readable {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return err
		case info.IsDir():
			rules = append(rules, landlock.RODirs(path))
		default:
			rules = append(rules, landlock.ROFiles(path))
		}
	}
	return landlock.V5.BestEffort().RestrictPaths(rules...)
}
