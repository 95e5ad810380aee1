package detonate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

const (
	firstExec = `[   2:   2] sh X execve(0x10 /sample/x, 0x20 ["/sample/x"], 0x30 ["A=b"]) = 0 (0x0) (1ms)`
	bySample  = "[   2:   2] x "
	fine      = " = 3 (0x3) (1µs)"
)

// logOf is runsc's log of a sample that starts and then makes these calls.
func logOf(calls ...string) string {
	var log strings.Builder
	for _, message := range append([]string{firstExec}, calls...) {
		text, _ := json.Marshal(message)
		fmt.Fprintf(&log, `{"msg":%s,"level":"info"}`+"\n", text)
	}
	return log.String()
}

func traceOf(log string) (b Behaviour, stop string) {
	t := newTrace()
	stop = t.read(strings.NewReader(log))
	return t.finish().Behaviour, stop
}

// summary is what a trace showed beyond the sample's start, one item a string.
func summary(b Behaviour) []string {
	items := append(paths(b), b.Signatures...)
	for _, p := range b.Processes[1:] {
		items = append(items, fmt.Sprint(p))
	}
	for _, c := range b.Connections {
		items = append(items, fmt.Sprint(c))
	}
	return items
}

var traceCases = []struct {
	name        string
	calls, want []string
}{
	{"a failed or read-only open writes nothing", []string{
		bySample + "X openat(AT_FDCWD /tmp, 0x1 /etc/x, O_WRONLY|O_CREAT, 0o666) = 0 (0x0) errno=30 (read-only file system) (1µs)",
		bySample + "X openat(AT_FDCWD /tmp, 0x1 a, O_WRONLY, 0o0, O_RDONLY, 0o0)" + fine,
	}, nil},
	{"older calls follow the working directory", []string{
		bySample + "X chdir(0x1 d)" + fine,
		bySample + "X creat(0x1 a, 0o644)" + fine,
		bySample + "X rename(0x1 a, 0x2 ../b)" + fine,
		bySample + "X open(0x1 c, O_RDWR, 0o0)" + fine,
	}, []string{"/tmp/d/a", "/tmp/b", "/tmp/d/c"}},
	{"a folder's name cannot pass for another path", []string{
		bySample + "X openat(AT_FDCWD /tmp/a, 0x1 /etc/b, 0x2 ../passwd, O_WRONLY, 0o0)" + fine,
	}, []string{"/tmp/a//etc/b, 0x2 ../passwd"}},
	{"a process's name cannot hide a call", []string{
		"[   2:   2] a E connect( X creat(0x1 /tmp/a, 0o644)" + fine,
	}, []string{"/tmp/a"}},
	{"a child is heard from before its fork returns", []string{
		bySample + "E vfork()",
		`[   3:   3] x X execve(0x1 a, 0x2 ["fake"], 0x3 [], 0x4 ["b", "it's", "\xff\"]"], 0x5 [])` + fine,
		bySample + "X vfork()" + fine,
		bySample + "X clone(CLONE_VM|CLONE_THREAD, 0x0, 0x0, 0x0, 0x0) = 4 (0x4) (1µs)",
	}, []string{`{3 2 /tmp/a, 0x2 ["fake"], 0x3 [] b 'it'\''s' '` + "\uFFFD" + `"]'}`}},
	{"a program runs from memory", []string{
		bySample + "X fork()" + fine,
		`[   3:   3] x X execveat(0x3 /memfd:m (deleted), 0x1 , 0x2 ["m"], 0x0 [], 0x1000)` + fine,
	}, []string{"{3 2 /memfd:m (deleted) m}"}},
	{"a local socket's name is no address", []string{
		bySample + "X socket(AF_INET, SOCK_STREAM, IPPROTO_IP)" + fine,
		bySample + `E connect(0x3 socket:[1], 0x1 {Family: AF_UNIX, Addr: "{Family: AF_INET, Addr: 127.0.0.9, Port: 1}"}, 0x6e)`,
		bySample + "E connect(0x7 socket:[1], 0x1 {Family: AF_INET, Addr: 127.0.0.1, Port: 80}, 0x10)",
	}, []string{"{tcp 127.0.0.1 80}"}},
	{"ordinary calls are no evasion", []string{
		bySample + "E openat(AT_FDCWD /tmp, 0x1 /proc/cpuinfo, O_RDONLY, 0o0)",
		bySample + "E openat(AT_FDCWD /tmp, 0x1 a, 0x2 /sys/hypervisor, O_RDONLY, 0o0)",
		bySample + "E clock_nanosleep(0x0, 0x0, 0x1 {sec=5 nsec=0}, 0x2)",
		bySample + "E clock_nanosleep(0x0, 0x1, 0x1 {sec=1800000000 nsec=0}, 0x2)",
	}, nil},
	{"evasion", []string{
		bySample + "E openat(0x3 /sys, 0x1 hypervisor/type, O_RDONLY, 0o0)",
		bySample + "E nanosleep(0x1 {sec=600 nsec=0}, 0x0)",
	}, []string{"looks_for_virtual_machine", "sleeps_for_long"}},
}

func TestTrace(t *testing.T) {
	for _, c := range traceCases {
		if got, _ := traceOf(logOf(c.calls...)); !slices.Equal(summary(got), c.want) {
			t.Errorf("%s: got %q, want %q", c.name, summary(got), c.want)
		}
	}
}

func TestTraceIsBounded(t *testing.T) {
	var calls []string
	for i := range 2 * maxItems {
		calls = append(calls, fmt.Sprintf("%sX creat(0x1 f%d, 0o644)%s", bySample, i, fine))
	}
	for i := range 2 * maxItems {
		calls = append(calls, fmt.Sprintf("%sX fork() = %d (0x0) (1µs)", bySample, i+3))
	}
	got, stop := traceOf(logOf(calls...))
	checkStorable(t, got)
	if stop != "it started more than 1000 processes" || !slices.Contains(got.Warnings, "only the first 1000 files are listed") {
		t.Errorf("stop = %q, warnings = %q", stop, got.Warnings)
	}
}

func FuzzTrace(f *testing.F) {
	for _, c := range traceCases {
		f.Add(strings.Join(c.calls, "\n"))
	}
	f.Add(bySample + "X creat(0x1 \x00" + strings.Repeat("é", maxText) + ", 0o644)" + fine)
	f.Fuzz(func(t *testing.T, calls string) {
		got, _ := traceOf(logOf(strings.Split(calls, "\n")...) + calls)
		checkStorable(t, got)
	})
}

// Whatever a file is called, writing it shows as one file and nothing else.
func FuzzTraceFileName(f *testing.F) {
	for _, c := range traceCases {
		f.Add(c.calls[0])
	}
	f.Add("\n" + logOf(traceCases[1].calls...))
	f.Fuzz(func(t *testing.T, name string) {
		got, _ := traceOf(logOf(bySample + "X openat(AT_FDCWD /tmp, 0x1 a" + strings.ReplaceAll(name, "/",
			"") + ", O_WRONLY, 0o0)" + fine))
		if items := summary(got); len(items) != 1 || !strings.HasPrefix(items[0], "/tmp/a") {
			t.Errorf("got %q", items)
		}
	})
}
