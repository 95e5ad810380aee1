package postgres

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// stopWithParent has the kernel request a fast shutdown when we die, however we die.
func stopWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGINT }

// inheritedHome names, for a child, the first of its extra files.
func inheritedHome(home) string { return "/proc/self/fd/3" }

// isStalePID reports whether pid is taken, but not by a running Postgres: by a
// zombie that nobody reaps, or by another program after a reboot.
func isStalePID(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return false
	}
	for _, name := range []string{"(postgres) ", "(postmaster) "} {
		if _, state, ok := strings.Cut(string(stat), name); ok {
			return strings.HasPrefix(state, "Z")
		}
	}
	return true
}
