package emulate

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/custody/custody/internal/redteam/exercise"
)

func step(id string) Step {
	return Step{ID: "6f1c1c0e-55b7-4d0a-9f57-3f6f3f0a2b11", TechniqueID: id, DrillPath: "/drill/abc"}
}

// newHost returns a host that must have left nothing behind when the test ends.
func newHost(t *testing.T) *Host {
	t.Helper()
	host := NewHost(filepath.Join(t.TempDir(), "scratch"))
	t.Cleanup(func() {
		if left, _ := os.ReadDir(host.scratch); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
	return host
}

// wrap makes a script the only program on PATH, and returns its path.
func wrap(t *testing.T, name, script string, mode os.FileMode) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), mode); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Dir(path))
	return path
}

func expect(t *testing.T, got Outcome, status, says string) {
	t.Helper()
	if got.Status != status || !strings.Contains(got.Error, says) {
		t.Fatalf("got %s (%s), want %s (%s)", got.Status, got.Error, status, says)
	}
}

func TestEveryTechniqueRunsAndLeavesNothing(t *testing.T) {
	for _, technique := range Catalogue() {
		t.Run(technique.ID, func(t *testing.T) {
			largest, want := step(technique.ID), exercise.Success
			largest.Settings = map[string]int{}
			for _, p := range technique.Params {
				largest.Settings[p.Name] = p.Max
			}
			if technique.ID == Drill {
				want = exercise.Partial
			}
			got := newHost(t).Run(t.Context(), largest)
			expect(t, got, want, "")
			if len(got.Findings) == 0 || len(got.Evidence) == 0 {
				t.Fatalf("nothing was recorded: %+v", got)
			}
		})
	}
}

func TestListenerEndsWithItsStep(t *testing.T) {
	var socket net.Listener
	failed := errors.New("failed")
	if err := withListener(32, func(l *listener) error { socket = l.socket; return failed }); !errors.Is(err, failed) {
		t.Fatal(err)
	}
	if err := socket.Close(); !errors.Is(err, net.ErrClosed) {
		t.Errorf("the listener was still open: %v", err)
	}
}

func TestStatusFollowsWhatHappened(t *testing.T) {
	for _, c := range []struct {
		name, id, program, script string
		mode                      os.FileMode
		status, says              string
	}{
		{"not executable", "T1082", "uname", "", 0o600, exercise.Blocked, "permission denied"},
		{"refused", "T1082", "uname", "echo Operation not permitted >&2; exit 1", 0o700, exercise.Blocked, "not permitted"},
		{"failed", "T1082", "uname", "exit 3", 0o700, exercise.Errored, "exit status 3"},
		{"half printed", "T1082", "uname", "echo Linux; exit 1", 0o700, exercise.Partial, "exit status 1"},
		{"no effect", "T1070.004", "rm", "", 0o700, exercise.Errored, "0 of 3 decoys were deleted"},
		{"some effect", "T1070.004", "rm", "rm decoys/decoy-01.txt", 0o700, exercise.Partial, "1 of 3"},
		{"not decoded", "T1140", "base64", "", 0o700, exercise.Errored, "not decoded"},
		{"not renamed", "T1036.003", "mv", "", 0o700, exercise.Errored, "not renamed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			wrap(t, c.program, c.script, c.mode)
			expect(t, newHost(t).Run(t.Context(), step(c.id)), c.status, c.says)
		})
	}
}

func TestBadStepsAreErrors(t *testing.T) {
	for says, bad := range map[string]Step{
		"not in the catalogue": step("T9999"),
		"no drill":             {TechniqueID: Drill},
		"from 1 to 20":         {TechniqueID: "T1070.004", Settings: map[string]int{paramDecoys: 21}},
	} {
		expect(t, newHost(t).Run(t.Context(), bad), exercise.Errored, says)
	}
}

func TestRelativePathEntriesAreIgnored(t *testing.T) {
	t.Chdir(filepath.Dir(wrap(t, "uname", "", 0o700)))
	t.Setenv("PATH", ".:")
	host := newHost(t)
	host.systemPath = ""
	expect(t, host.Run(t.Context(), step("T1082")), exercise.Errored, "no program named uname")
}

func TestFallbackIsRecorded(t *testing.T) {
	wrap(t, "ls", "echo 1", 0o700)
	host := newHost(t)
	host.systemPath = ""
	got := host.Run(t.Context(), step("T1057"))
	expect(t, got, exercise.Success, "")
	if got.Findings[0]["command"] != "ls /proc" || got.Evidence[0]["command_line"] != "ls /proc" {
		t.Errorf("got %+v", got)
	}
}

func TestEnvironmentIsBareAndExcerptIsShortText(t *testing.T) {
	t.Setenv("PRIVATE", "value")
	wrap(t, "uname", `printf "[$PRIVATE]\000\377%09000d" 0`, 0o700)
	got := newHost(t).Run(t.Context(), step("T1082"))
	expect(t, got, exercise.Success, "")
	if f := got.Findings[0]; f["excerpt"] != "[]"+strings.Repeat("0", excerptLimit-4) || f["output_bytes"] != 9004 {
		t.Errorf("got %q", f)
	}
}

func TestCancelKillsTheProcessGroup(t *testing.T) {
	// The wrapper and its child hold a pipe open, so it reads as ended only when both are gone.
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	wrap(t, "uname", fmt.Sprintf("exec 3>%s; sleep 30 & echo >&3; wait", strconv.Quote(pipe)), 0o700)
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	host, done := newHost(t), make(chan Outcome, 1)
	go func() { done <- host.Run(ctx, step("T1082")) }()
	held, err := os.Open(pipe)
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	if _, err := held.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}

	cancelled := time.Now()
	cancel(errors.New("the kill switch"))
	expect(t, <-done, exercise.Errored, "the kill switch")
	if n, _ := held.Read(make([]byte, 1)); n != 0 || time.Since(cancelled) > time.Second {
		t.Errorf("the processes took %s to end", time.Since(cancelled))
	}
	if got := host.Run(ctx, step("T1033")); got.Status != exercise.Errored || got.Evidence != nil {
		t.Errorf("a step ran after the cancellation: %+v", got)
	}
}

func TestSlowProgramMeetsTheLimit(t *testing.T) {
	wrap(t, "uname", "sleep 30", 0o700)
	host := newHost(t)
	host.limit = 50 * time.Millisecond
	expect(t, host.Run(t.Context(), step("T1082")), exercise.Errored, "more than 50ms")
}

func TestSweepSparesHeldFolders(t *testing.T) {
	host := newHost(t)
	if err := host.Sweep(); err != nil {
		t.Fatalf("with no scratch folder: %v", err)
	}
	held, err := host.makeFolder()
	if err != nil {
		t.Fatal(err)
	}
	defer held.remove()
	if err := os.MkdirAll(filepath.Join(host.scratch, folderPrefix+"abandoned", decoyFolder), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := NewHost(host.scratch).Sweep(); err != nil {
		t.Fatal(err)
	}
	if left, _ := filepath.Glob(filepath.Join(host.scratch, "*")); !slices.Equal(left, []string{held.Name()}) {
		t.Errorf("left %v, want only %s", left, held.Name())
	}
}
