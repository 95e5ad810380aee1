package emulate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/custody/custody/internal/platform/capped"
)

const (
	outputLimit  = 4096
	excerptLimit = 256
)

// command is a program's name and its arguments.
type command []string

// String is the line that a person would type.
func (c command) String() string {
	words := slices.Clone(c)
	for i, word := range words {
		if strings.Contains(word, " ") {
			words[i] = "'" + word + "'"
		}
	}
	return strings.Join(words, " ")
}

// findCommand returns the first command whose program exists, and the program's path.
// One that may not be run is chosen all the same: a refusal is a result, and is not to be worked round.
func (h *Host) findCommand(commands []command) (command, string, error) {
	folders := slices.Concat(filepath.SplitList(os.Getenv("PATH")), filepath.SplitList(h.systemPath))
	folders = slices.DeleteFunc(folders, func(folder string) bool { return !filepath.IsAbs(folder) })
	var missing []string
	for _, c := range commands {
		for _, folder := range folders {
			path := filepath.Join(folder, c[0])
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				return c, path, nil
			}
		}
		missing = append(missing, c[0])
	}
	return nil, "", fmt.Errorf("the host has no program named %s", strings.Join(missing, " or "))
}

// execute runs the technique's command in the step's folder, and records it.
func (t *stepRun) execute(ctx context.Context) error {
	c, path, err := t.host.findCommand(t.commands)
	if err != nil {
		return err
	}
	stdout := outputCounter{head: capped.Buffer{Limit: outputLimit}}
	stderr := capped.Buffer{Limit: outputLimit}
	cmd := exec.CommandContext(ctx, path)
	cmd.Args, cmd.Dir, cmd.Env = c, t.folder, []string{"PATH=" + systemPath, "LC_ALL=C"}
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	started := time.Now()
	err = runGroup(cmd)
	if cmd.Process == nil {
		return fmt.Errorf("%s did not start: %w", c[0], err)
	}
	t.recordProcess(cmd, started)
	t.output = stdout.head.Bytes()
	t.finding["command"], t.finding["exit_code"] = c.String(), cmd.ProcessState.ExitCode()
	t.finding["output_lines"], t.finding["output_bytes"] = stdout.lines, stdout.size
	if text := excerpt(stdout.head.Bytes()); text != "" {
		t.finding["excerpt"] = text
	}
	if err != nil {
		t.partial = stdout.size > 0
		return commandError(c, err, stderr.Bytes())
	}
	return nil
}

// runGroup runs cmd in a process group of its own, of which nothing outlives the call.
func runGroup(cmd *exec.Cmd) error {
	// The parent-death signal is sent when the thread that forked ends, so no other goroutine may have it meanwhile.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	kill := func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.SysProcAttr, cmd.Cancel, cmd.WaitDelay = childAttributes(), kill, time.Second
	if err := cmd.Start(); err != nil {
		return err
	}
	err := cmd.Wait()
	_ = kill() // the group is usually empty by now
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil // the program succeeded, and something it started kept the pipes open
	}
	return err
}

// commandError explains a command's bad end. The C locale makes the words of a refusal the same on every host.
func commandError(c command, err error, stderr []byte) error {
	detail := excerpt(stderr)
	if detail != "" {
		detail = ": " + detail
	}
	lower := bytes.ToLower(stderr)
	if bytes.Contains(lower, []byte("permission denied")) || bytes.Contains(lower, []byte("operation not permitted")) {
		return fmt.Errorf("%s was refused (%w)%s", c[0], fs.ErrPermission, detail)
	}
	return fmt.Errorf("%s failed (%w)%s", c[0], err, detail)
}

// outputCounter counts all that is written to it, and keeps the start.
type outputCounter struct {
	head        capped.Buffer
	size, lines int
}

func (c *outputCounter) Write(p []byte) (int, error) {
	c.size += len(p)
	c.lines += bytes.Count(p, []byte("\n"))
	return c.head.Write(p)
}

// excerpt is the start of some output, as text that JSON and Postgres accept.
func excerpt(output []byte) string {
	text := strings.ReplaceAll(string(output[:min(len(output), excerptLimit)]), "\x00", "")
	return strings.TrimSpace(strings.ToValidUTF8(text, ""))
}
