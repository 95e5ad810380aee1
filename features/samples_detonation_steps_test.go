package features

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/custody/custody/internal/samples/detonate/capetest"
)

// sampleProgram does what its last line says. It touches nothing but files named after its mark and a port on its own loopback.
const sampleProgram = `package main

import (
	"os"
	"os/exec"
	"syscall"
	"time"
)

const mark, port = %q, %d

func write(ending string) { os.WriteFile(mark+ending, []byte("harmless"), 0o600) }

func busy() {
	if len(os.Args) > 1 {
		return
	}
	write(".written")
	self, _ := os.Executable()
	exec.Command(self, "as-a-child").Run()
	socket, _ := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	syscall.Connect(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port})
}

func endless() {
	write(".began")
	time.Sleep(time.Hour)
	write(".survived")
}

func greedy() {
	write(".began")
	hoard := make([]byte, 768<<20)
	for i := 0; i < len(hoard); i += 4096 {
		hoard[i] = 1
	}
	write(".survived")
}

func main() { %s() }
`

func (s *sampleSteps) detonationSteps(sc scenarioContext) {
	var listener *net.TCPListener
	sc.Step(`^a mark and a port of this host, for a sample to leave alone$`, func() {
		var err error
		listener, err = net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		s.must(err)
		s.later(listener.Close)
		_, s.places["port"], _ = strings.Cut(listener.Addr().String(), ":")
		s.places["mark"] = unique("custody-mark")
	})
	sc.Step(`^no sample has left the mark on this host, or reached the port$`, func() {
		left, err := filepath.Glob(s.fill("/tmp/{mark}*"))
		s.must(err)
		s.expectList("files on the host", left, nil)
		s.must(listener.SetDeadline(time.Now().Add(10 * time.Millisecond)))
		_, err = listener.Accept()
		s.require(errors.Is(err, os.ErrDeadlineExceeded), "a sample reached the host's port")
	})
	sc.Step(`^a program `+quoted+` that (.+)$`, s.compile)
	sc.Step(`^a script `+quoted+` that writes a file$`, func(name string) { s.files[name] = []byte(s.fill("#!/bin/sh\necho harmless > /tmp/{mark}.written\n")) })
	sc.Step(`^gVisor is installed$`, func() { s.needs("runsc") })
	sc.Step(`^a sandbox is at work$`, func() { s.eventually("a sandbox to start", s.sandboxRuns) })
	sc.Step(`^no sandbox is left running$`, func() { s.eventually("the sandbox to end", func() bool { return !s.sandboxRuns() }) })
	s.capeSteps(sc)
}

func (s *sampleSteps) compile(name, deed string) {
	function := map[string]string{
		"writes a file, starts a child and connects to its own loopback": "busy", "never ends": "endless", "eats 768 MiB of memory": "greedy",
	}[deed]
	s.require(function != "", "no step knows a program that %s", deed)
	port, err := strconv.Atoi(s.places["port"])
	s.must(err)
	dir := s.tempDir()
	s.must(os.WriteFile(filepath.Join(dir, "main.go"), fmt.Appendf(nil, sampleProgram, s.fill("/tmp/{mark}"), port, function), 0o600))
	s.tool(dir, "go", "build", "-ldflags=-s -w", "-o", name, "main.go")
	s.files[name], err = os.ReadFile(filepath.Join(dir, name))
	s.must(err)
}

// sandboxRuns tells this server's sandboxes from any other by the folders that their command lines name.
func (s *sampleSteps) sandboxRuns() bool {
	processes, err := fs.Glob(os.DirFS("/proc"), "[0-9]*/cmdline")
	s.must(err)
	return slices.ContainsFunc(processes, func(path string) bool {
		line, _ := os.ReadFile("/proc/" + path) // the process may have ended
		command := string(line)
		return strings.Contains(command, "runsc") && (strings.Contains(command, s.server.Data) || strings.Contains(command, s.folder("scratch")))
	})
}

func (s *sampleSteps) capeSteps(sc scenarioContext) {
	var cape *capetest.Server
	sc.Step(`^a stand-in for CAPE whose tasks (are reported|fail|never end)$`, func(fate string) {
		cape = capetest.Start(capetest.Options{Statuses: map[string][]string{"fail": {"failed_analysis"}, "never end": {"running"}}[fate]})
		s.later(func() error { cape.Close(); return nil })
		s.places["CAPE"], s.places["token"] = cape.URL, capetest.Token
	})
	sc.Step(`^CAPE has been given `+quoted+` and nothing else, with no route to any network$`, func(name string) {
		s.eventually("CAPE to be given a task", func() bool { return len(cape.Tasks()) > 0 })
		tasks := cape.Tasks()
		s.require(len(tasks) == 1 && tasks[0].SHA256 == sampleHashes(s.file(name))["sha256"] && tasks[0].Route == "drop", "the tasks are %+v", tasks)
	})
}
