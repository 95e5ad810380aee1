package yara

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/custody/custody/internal/platform/capped"
)

const (
	scanLimit   = 30 * time.Second
	maxOutput   = 8 << 20
	maxStderr   = 1 << 10
	maxFilename = 1 << 10
)

// ErrTimeout says that a scan was stopped at its time limit.
var ErrTimeout = errors.New("the YARA scan ran out of time")

// Scanner holds compiled rules. It is safe for concurrent use.
type Scanner struct {
	program string
	rules   *os.File
	files   int
	limit   time.Duration
	slots   chan struct{}
}

// Files counts the rule files in use; the built-in set is one of them.
func (s *Scanner) Files() int { return s.files }

// Close frees the compiled rules. Later scans fail.
func (s *Scanner) Close() error { return s.rules.Close() }

// Scan matches the regular file at path. Rules see filename, the name under
// which it was submitted, as their filename, filepath and extension variables.
// Alarming matches come first, then the rest by name; the result is never nil.
func (s *Scanner) Scan(ctx context.Context, path, filename string) ([]Match, error) {
	// yara takes a number for a process, walks a folder, and reads a pipe as an empty file.
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	ctx, cancel := context.WithTimeoutCause(ctx, s.limit, ErrTimeout)
	defer cancel()

	// yara's own limit, a little later than ours, stops a scan that outlives the server.
	args := []string{"-w", "-e", "-g", "-m", "-a", strconv.Itoa(int(s.limit.Seconds()) + 2)}
	args = append(args, variables(filename)...)
	cmd := command(ctx, s.program, append(args, "-C", "/dev/stdin", path))
	output, stderr := &capped.Buffer{Limit: maxOutput}, &capped.Buffer{Limit: maxStderr}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = s.compiled(), output, stderr

	err = cmd.Run()
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, fmt.Errorf("yara failed: %s (%w)", sanitise(strings.TrimSpace(stderr.String()), maxStderr), err)
	case output.Truncated():
		return nil, errors.New("the YARA scan reported more than can be read")
	}
	return parseMatches(output.String())
}

// compiled gives the rules to one scan. Linux opens /dev/stdin afresh, with an
// offset of its own; elsewhere scans would share one, so each gets a pipe.
func (s *Scanner) compiled() io.Reader {
	if runtime.GOOS == "linux" {
		return s.rules
	}
	return io.NewSectionReader(s.rules, 0, math.MaxInt64)
}

// variables defines what public rule sets expect to know of a file's name.
func variables(filename string) []string {
	full := sanitise(filename, maxFilename)
	base := full[strings.LastIndexAny(full, `/\`)+1:]
	return []string{
		"-d", "filename=" + asString(base),
		"-d", "filepath=" + asString(full),
		"-d", "extension=" + asString(strings.ToLower(filepath.Ext(base))),
	}
}

var numberOrBoolean = regexp.MustCompile(`^(-?[0-9]+\.?[0-9]*|true|false)$`)

// asString pads a value that yara would take for a number or a boolean, which fails the scan.
func asString(value string) string {
	if numberOrBoolean.MatchString(value) {
		return value + " "
	}
	return value
}

func command(ctx context.Context, program string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = []string{"LC_ALL=C"}
	cmd.Dir = "/"
	cmd.WaitDelay = 5 * time.Second
	return cmd
}
