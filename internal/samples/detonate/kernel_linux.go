package detonate

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/custody/custody/internal/platform/input"
)

// kernel is the host process that plays the sandbox's kernel.
type kernel struct {
	pidFile string
	process *os.Process // nil until found; a handle, so a reused PID is never signalled
	pages   *os.File

	stubs   input.Size // the page tables of the host processes that run the sample's code
	stubsAt time.Time  // when those were added up, which is too dear to do on every look
}

// find looks for the process. runsc names it once it has booted, just before the sample starts.
func (k *kernel) find() bool {
	text, _ := os.ReadFile(k.pidFile)
	if pid, err := strconv.Atoi(string(text)); err == nil && pid > 0 {
		k.process, _ = os.FindProcess(pid)
	}
	return k.process != nil
}

// memory is what the sandbox costs the host. An rlimit would not do: it counts each process apart, and neither files
// nor pipes. All of the sample's pages, mapped or not, are in one file of the kernel's, and the rest is the
// kernel's heap and the page tables.
func (k *kernel) memory() (input.Size, error) {
	pid := strconv.Itoa(k.process.Pid)
	if k.pages == nil {
		k.pages = openPages(pid)
	}
	used := privateMemory(pid)
	if used == 0 {
		return 0, nil // it has ended
	}
	var pages syscall.Stat_t
	if k.pages == nil || syscall.Fstat(int(k.pages.Fd()), &pages) != nil {
		return 0, errors.New("the sandbox's memory cannot be measured, so its limit cannot be kept")
	}
	if time.Since(k.stubsAt) > 10*watchEvery {
		k.stubs = 0
		for _, stub := range descendants(pid) {
			k.stubs += privateMemory(stub)
		}
		k.stubsAt = time.Now()
	}
	return used + k.stubs + input.Size(pages.Blocks*512), nil
}

func (k *kernel) release() {
	if k.pages != nil {
		k.pages.Close()
	}
	if k.process != nil {
		_ = k.process.Release()
	}
}

func openPages(pid string) *os.File {
	descriptors, _ := filepath.Glob("/proc/" + pid + "/fd/*")
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); strings.HasPrefix(target, "/memfd:runsc-memory") {
			pages, _ := os.Open(descriptor)
			return pages
		}
	}
	return nil
}

// privateMemory is what a process shares with no other. One that has ended has none.
func privateMemory(pid string) (total input.Size) {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	for line := range strings.Lines(string(status)) {
		if name, value, _ := strings.Cut(line, ":"); name == "RssAnon" || name == "VmSwap" || name == "VmPTE" {
			var kib input.Size
			if _, err := fmt.Sscan(value, &kib); err == nil {
				total += kib * input.KiB
			}
		}
	}
	return total
}

// descendants reads every process, as not all kernels list a process's children.
func descendants(pid string) []string {
	children := map[string][]string{}
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		stat, _ := os.ReadFile(folder + "/stat")
		// After the name, which may hold anything, come the state and the parent.
		if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > 1 {
			children[fields[1]] = append(children[fields[1]], filepath.Base(folder))
		}
	}
	family := []string{pid}
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i]]...)
		delete(children, family[i])
	}
	return family[1:]
}
