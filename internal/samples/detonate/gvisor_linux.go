package detonate

import (
	"bytes"
	"cmp"
	"context"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/custody/custody/internal/platform/input"
)

const (
	defaultMemory = 512 * input.MiB
	leastMemory   = 64 * input.MiB // gVisor's own kernel counts towards the limit
)

// gvisor runs each sample in a runsc sandbox of its own.
type gvisor struct {
	runsc  string
	memory input.Size
	hidden []string
}

// NewGVisor returns a sandbox for Linux programs and scripts. It runs an empty script, so that a machine on which
// runsc cannot work is found at start-up, and removes the folders that a killed server left.
func NewGVisor(ctx context.Context, o GVisorOptions) (Sandbox, error) {
	runsc, err := exec.LookPath("runsc")
	if err != nil {
		return nil, errors.New("the gvisor detonator needs the runsc program, which is not on the PATH: install the runsc package")
	}
	g := &gvisor{runsc: runsc, memory: cmp.Or(input.Size(o.Memory), defaultMemory), hidden: slices.Clone(o.Hidden)}
	if g.memory < leastMemory {
		return nil, fmt.Errorf("the detonation memory limit must be at least %s", leastMemory)
	}
	sweepBundles()
	result, err := g.detonate(ctx, Sample{}, strings.NewReader("#!/bin/sh\n"))
	if err == nil && !result.trace.started {
		err = errors.New(cmp.Or(strings.TrimSpace(result.stderr), result.stopped, "it traced nothing"))
	}
	if err != nil {
		return nil, fmt.Errorf("runsc cannot run a sandbox here (without root it needs user namespaces): %w", err)
	}
	return g, nil
}

func (*gvisor) Name() string { return "gvisor" }

// Accepts goes by the file's first bytes, as a MIME type tells neither the architecture nor a program from a library.
func (*gvisor) Accepts(s Sample) bool {
	file, err := os.Open(s.Path)
	if err != nil {
		return false
	}
	defer file.Close()
	var head [20]byte
	n, _ := io.ReadFull(file, head[:])
	if bytes.HasPrefix(head[:n], []byte("#!")) {
		return true
	}
	native := map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}[runtime.GOARCH]
	kind, machine := elf.Type(binary.LittleEndian.Uint16(head[16:])), elf.Machine(binary.LittleEndian.Uint16(head[18:]))
	return bytes.HasPrefix(head[:n], []byte(elf.ELFMAG)) && elf.Class(head[elf.EI_CLASS]) == elf.ELFCLASS64 &&
		machine == native && (kind == elf.ET_EXEC || kind == elf.ET_DYN)
}

func (g *gvisor) Run(ctx context.Context, s Sample) (Behaviour, error) {
	content, err := os.Open(s.Path)
	if err != nil {
		return Behaviour{}, errUnreadable
	}
	defer content.Close()
	result, err := g.detonate(ctx, s, content)
	if err != nil {
		return Behaviour{}, err
	}
	return result.behaviour()
}

func (g *gvisor) detonate(ctx context.Context, s Sample, content io.Reader) (runResult, error) {
	b, err := g.newBundle(s.fileName(), content)
	if err != nil {
		return runResult{}, setupError(err)
	}
	defer b.remove()
	return g.supervise(ctx, b, s.timeout())
}

// setupError gives the cause of a failure on the host without the host's paths, as analysts read it.
func setupError(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = errno
	}
	return fmt.Errorf("the sandbox could not be prepared: %w", err)
}

// runResult is how a run ended.
type runResult struct {
	trace   *trace
	stopped string // by which of our limits
	status  int    // the sample's, as a shell gives it
	stderr  string // its start; the sample can write here, so it is never evidence
}

// runscFailed is the exit status of runsc's own failures.
const runscFailed = 128

// loaderVersionError is what the dynamic loader says, with status 1, of a library that is too old.
var loaderVersionError = regexp.MustCompile(`version \S+ not found \(required by`)

// behaviour tells a run from a failure to start. A program that did nothing and then ended as a loader or a damaged
// program does is the latter.
func (e runResult) behaviour() (Behaviour, error) {
	switch errno := syscall.Errno(e.trace.startErrno); {
	case errno == syscall.ENOENT:
		return Behaviour{}, errors.New("the sample could not start: its loader or interpreter is not in the sandbox")
	case errno != 0:
		return Behaviour{}, fmt.Errorf("the sample could not start: %w", errno)
	case !e.trace.started && e.stopped != "":
		return Behaviour{}, errors.New("the sample could not start: " + e.stopped)
	case !e.trace.started:
		return Behaviour{}, errors.New("the sandbox could not start")
	}
	found := e.trace.finish()
	found.Stopped = e.stopped
	crashes := []syscall.Signal{syscall.SIGSEGV, syscall.SIGILL, syscall.SIGBUS}
	signal, idle := syscall.Signal(e.status-128), found.nothingDone() && !found.EvasionObserved
	switch {
	case e.stopped != "" || e.status == 0:
	case idle && (e.status == 126 || e.status == 127 || loaderVersionError.MatchString(e.stderr)):
		return Behaviour{}, errors.New("the sample could not start: a library or program that it needs is not in the sandbox")
	case idle && slices.Contains(crashes, signal):
		return Behaviour{}, fmt.Errorf("the sample crashed before it did anything: %s", signal)
	case idle && (e.status == runscFailed || e.status < 0):
		return Behaviour{}, errors.New("the sandbox failed before the sample did anything")
	default:
		found.warn("the sample ended with status %d", e.status)
	}
	return found.Behaviour, nil
}
