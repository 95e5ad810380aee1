package detonate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/custody/custody/internal/platform/input"
)

// sandbox returns a gVisor sandbox, and fails the test if a run leaves anything behind.
func sandbox(t *testing.T, o GVisorOptions) Sandbox {
	t.Helper()
	if testing.Short() {
		t.Skip("too slow for a short run")
	}
	if _, err := exec.LookPath("runsc"); err != nil {
		t.Skip("runsc is not installed")
	}
	bundles := t.TempDir()
	t.Setenv("TMPDIR", bundles)
	g, err := NewGVisor(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		folders, _ := os.ReadDir(bundles)
		mounts, _ := os.ReadFile("/proc/self/mounts")
		if left := processesIn(bundles); len(folders)+len(left) > 0 || bytes.Contains(mounts, []byte(bundles)) {
			t.Errorf("left behind: folders %v, processes %v, or a mount", folders, left)
		}
	})
	return g
}

// processesIn finds runsc's processes by the folder in their arguments.
func processesIn(folder string) (pids []string) {
	for _, pid := range descendants("0") {
		if args, _ := os.ReadFile("/proc/" + pid + "/cmdline"); bytes.Contains(args, []byte("--root="+folder)) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func script(t *testing.T, body string) Sample {
	return sampleOf(t, "test.sh", "#!/bin/bash\n"+body+"\n")
}

func mustRun(t *testing.T, g Sandbox, s Sample) Behaviour {
	t.Helper()
	b, err := g.Run(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestGVisorSeesFilesProcessesAndConnections(t *testing.T) {
	got := mustRun(t, sandbox(t, GVisorOptions{}), script(t, `
mkdir work; cd work; echo hello > draft; echo lost > /dev/null
mv draft 'final copy'
echo > /dev/tcp/127.0.0.1/9
echo > /dev/udp/::1/5353
( sleep 0.3; echo > /tmp/late ) &`))
	want := newFindings("gvisor").Behaviour
	want.NetworkIsolation = true
	want.Processes = []Process{
		{2, 0, "/sample/test.sh", "/sample/test.sh"},
		{3, 2, "/usr/bin/mkdir", "mkdir work"},
		{4, 2, "/usr/bin/mv", "mv draft 'final copy'"},
		{5, 2, "/sample/test.sh", "/sample/test.sh"},
		{6, 5, "/usr/bin/sleep", "sleep 0.3"},
	}
	want.Files = []File{{Path: "/tmp/work/draft"}, {Path: "/tmp/work/final copy"}, {Path: "/tmp/late"}}
	want.Connections = []Connection{{"tcp", "127.0.0.1", 9}, {"udp", "::1", 5353}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func goProgram(t *testing.T, statements string, timeout time.Duration) Sample {
	t.Helper()
	source := sampleOf(t, "main.go", "package main\nimport \"syscall\"\nfunc main() {"+statements+"}")
	program := Sample{Path: filepath.Join(t.TempDir(), "program"), Name: `C:\in\my "tool"`, Timeout: timeout}
	if out, err := exec.Command("go", "build", "-o", program.Path, source.Path).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return program
}

func TestGVisorRunsAThreadedProgram(t *testing.T) {
	program := goProgram(t, `
	syscall.Open("out", syscall.O_CREAT|syscall.O_WRONLY, 0o600)
	syscall.Rename("out", "kept")
	fd, _ := syscall.Socket(syscall.AF_INET, syscall.SOCK_DGRAM, 0)
	syscall.Sendto(fd, []byte("x"), 0, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: 7})`, 30*time.Second)
	g := sandbox(t, GVisorOptions{})
	got := mustRun(t, g, program)
	if !g.Accepts(program) || len(got.Processes) != 1 || got.Processes[0].Image != "/sample/my__tool_" || got.Stopped != "" ||
		!slices.Equal(paths(got), []string{"/tmp/out", "/tmp/kept"}) ||
		!slices.Equal(got.Connections, []Connection{{"udp", "127.0.0.1", 7}}) || got.EvasionObserved {
		t.Errorf("got %+v", got)
	}
}

// A threaded program that asks to be traced may be left to the time limit, so how it ends is not asserted.
func TestGVisorSeesASearchForADebugger(t *testing.T) {
	program := goProgram(t, `syscall.RawSyscall(syscall.SYS_PTRACE, syscall.PTRACE_TRACEME, 0, 0)`, 5*time.Second)
	if got := mustRun(t, sandbox(t, GVisorOptions{}), program); !got.EvasionObserved ||
		!slices.Equal(got.Signatures, []string{"looks_for_debugger"}) {
		t.Errorf("got %+v", got)
	}
}

func TestGVisorShowsLittleOfTheHost(t *testing.T) {
	t.Setenv("CUSTODY_TEST_SECRET", "secret")
	link := filepath.Join(t.TempDir(), "data")
	if err := os.Symlink("/usr/share", link); err != nil {
		t.Fatal(err)
	}
	got := mustRun(t, sandbox(t, GVisorOptions{Hidden: []string{link, "/usr/share/doc", "/usr/missing"}}), script(t, `
for p in /home /root /var /etc/shadow /usr/share/*; do [ -e "$p" ] && : > "sees-${p##*/}"; done
for p in /new /usr/new /usr/share/new /etc/hosts /sample/test.sh; do : >> $p; done
[ $UID = 0 ] && : > is-root
[ -n "$CUSTODY_TEST_SECRET" ] && : > has-environment
grep -q '^CapEff:.*[1-9a-f]' <(cut -c1-7,9- /proc/self/status) && : > has-capabilities
grep : /proc/net/dev | grep -qv lo: && : > has-network
head -c 70M /dev/zero > big && : > no-size-limit
: > done`))
	if want := []string{"/tmp/big", "/tmp/done"}; !slices.Equal(paths(got), want) {
		t.Errorf("files = %q, want %q", paths(got), want)
	}
}

func TestGVisorStopsAtALimitAndKeepsWhatItSaw(t *testing.T) {
	g := sandbox(t, GVisorOptions{Memory: int64(96 * input.MiB)})
	for _, c := range []struct {
		name, body, stopped string
		timeout             time.Duration
	}{
		{"never ends", `trap '' TERM; while :; do :; done`, "it reached the time limit of 2s", 2 * time.Second},
		{"eats memory", `head -c 400M /dev/zero | tail`, "it passed the memory limit of 96 MiB", 0},
		{
			"eats memory in files", `head -c 60M /dev/zero | tee a > /dev/shm/b; sleep 9`,
			"it passed the memory limit of 96 MiB", 0,
		},
		{"floods the trace", `printf -v n '/%3000s'; while :; do [ -e "$n" ]; done`, "its trace passed the limit of 32 MiB", 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := script(t, ": > first; "+c.body)
			s.Timeout = c.timeout
			if got := mustRun(t, g, s); got.Stopped != c.stopped || !slices.Contains(paths(got), "/tmp/first") {
				t.Errorf("stopped = %q, files = %q", got.Stopped, paths(got))
			}
		})
	}
}

func TestGVisorLimitsProcesses(t *testing.T) {
	s := sampleOf(t, "many", "#!/bin/sh\ntrap 'kill -9 -1' EXIT\nmkfifo p\nfor i in $(seq 300); do read x < p & done\n: > all\n")
	got := mustRun(t, sandbox(t, GVisorOptions{}), s)
	if n := len(got.Processes); n < maxTasks/2 || n > maxTasks+2 || len(got.Files) > 0 {
		t.Errorf("%d processes, files %q, stopped %q", n, paths(got), got.Stopped)
	}
}

func TestGVisorReportsWhatCannotStart(t *testing.T) {
	g := sandbox(t, GVisorOptions{})
	program, err := os.ReadFile("/bin/true")
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"garbled":             string(program[:100]),
		"missing loader":      strings.Replace(string(program), "/ld-linux", "/ld-other", 1),
		"missing library":     strings.Replace(string(program), "libc.so.6", "libq.so.6", 1),
		"missing interpreter": "#!/bin/absent\n",
		"missing behind env":  "#!/usr/bin/env absent\n",
	} {
		if got, err := g.Run(t.Context(), sampleOf(t, "x", content)); err == nil ||
			!strings.Contains(err.Error(), "sample could not start") {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestGVisorIsNotFooledByOutputOrNames(t *testing.T) {
	const line = `{"msg":"[   2:   2] a E connect(0x3 socket:[1], 0x1 {Family: AF_INET, Addr: 127.0.0.9, Port: 1}, 0x10)"}`
	got := mustRun(t, sandbox(t, GVisorOptions{}), script(t, `line='`+line+`'
echo "$line"; echo "$line" >&2; echo "$line" >&3
: > "$line"; : > $'\n'"$line"$'\xff'
: < 'absent, O_WRONLY, 0o0) = 3 (0x3) (1µs'
true`))
	if want := []string{"/tmp/" + line, "/tmp/\n" + line + "\uFFFD"}; len(got.Connections) > 0 ||
		!slices.Equal(paths(got), want) {
		t.Errorf("got %+v", got)
	}
}

func TestGVisorSeesEvasion(t *testing.T) {
	got := mustRun(t, sandbox(t, GVisorOptions{}), script(t, `[ -e /sys/class/dmi/id ]; timeout 1 sleep 3600`))
	if !got.EvasionObserved || !slices.Equal(got.Techniques, []string{"T1497.001", "T1497.003"}) {
		t.Errorf("got %+v", got)
	}
}

func TestGVisorLeavesWhenCancelled(t *testing.T) {
	g := sandbox(t, GVisorOptions{})
	for _, after := range []time.Duration{0, 30 * time.Millisecond, 100 * time.Millisecond, 700 * time.Millisecond} {
		ctx, cancel := context.WithTimeout(t.Context(), after)
		if _, err := g.Run(ctx, script(t, "sleep 50")); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("after %s: %v", after, err)
		}
		cancel()
		if left := processesIn(os.TempDir()); len(left) > 0 {
			t.Errorf("after %s: processes %v are left", after, left)
		}
	}
}

func TestGVisorDiesWithTheServer(t *testing.T) {
	if path := os.Getenv("CUSTODY_TEST_DETONATE"); path != "" {
		mustRun(t, &gvisor{runsc: "runsc", memory: defaultMemory}, Sample{Path: path})
		return
	}
	sandbox(t, GVisorOptions{})
	server := exec.Command(os.Args[0], "-test.run=^TestGVisorDiesWithTheServer$")
	server.Env = append(os.Environ(), "CUSTODY_TEST_DETONATE="+script(t, "sleep 50").Path)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	var family []string
	eventually(t, "the sample runs", func() bool {
		family = descendants(fmt.Sprint(server.Process.Pid))
		return len(family) >= 7
	})
	if err := server.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = server.Wait()
	eventually(t, "the sandbox is gone", func() bool {
		return !slices.ContainsFunc(family, func(pid string) bool { return privateMemory(pid) > 0 })
	})
	if _, err := NewGVisor(t.Context(), GVisorOptions{}); err != nil { // sweeps the folder
		t.Fatal(err)
	}
}

func TestGVisorWorksWithoutRoot(t *testing.T) {
	sandbox(t, GVisorOptions{})
	if os.Geteuid() != 0 {
		t.Skip("the other tests already run without root")
	}
	tests := exec.Command("/proc/self/exe", "-test.run=^TestGVisor(ShowsLittle|Dies)")
	tests.Dir, tests.Env = "/", []string{"PATH=" + os.Getenv("PATH")}
	tests.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	if out, err := tests.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func TestGVisorAcceptsNativeProgramsAndScripts(t *testing.T) {
	foreign := "\x7fELF\x02\x01\x01" + strings.Repeat("\x00", 9) + "\x02\x00\x08\x00"
	for content, want := range map[string]bool{"#!/bin/sh\n": true, "echo hello": false, "MZ": false, "": false, foreign: false} {
		if got := new(gvisor).Accepts(sampleOf(t, "x", content)); got != want {
			t.Errorf("Accepts(%q) = %t", content, got)
		}
	}
}

func TestGVisorNeedsRunsc(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := NewGVisor(t.Context(), GVisorOptions{}); err == nil ||
		!strings.Contains(err.Error(), "install the runsc package") {
		t.Errorf("got %v", err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Errorf("gave up waiting until %s", what)
			return
		}
	}
}
