package yara

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/custody/custody/internal/platform/isolate"
)

const (
	maxOutput   = 64 << 20
	maxFilename = 1 << 10
	maxThreads  = 32 // yara's own limit
	threadStack = 16 << 20

	// A scan has the engine's time, and this much more for what it is given.
	timePerFile = 2 * time.Millisecond
	timePerMiB  = 100 * time.Millisecond
)

// Scanner holds compiled rules. It is safe for concurrent use.
type Scanner struct {
	engine Engine
	// rules is nil once the scanner is closed.
	rules atomic.Pointer[[]byte]
	files int
	// readsNames is set if a rule asks what a file is called.
	readsNames bool
	slots      chan struct{}
}

// Files counts the rule files in use; the built-in set is one of them.
func (s *Scanner) Files() int { return s.files }

// Close frees the compiled rules. Later scans fail.
func (s *Scanner) Close() error {
	s.rules.Store(nil)
	return nil
}

// Scan matches the regular file at path. Rules see filename, the name under
// which it was submitted, as their filename, filepath and extension variables.
// Alarming matches come first, then the rest by name; the result is never nil.
func (s *Scanner) Scan(ctx context.Context, path, filename string) ([]Match, error) {
	matches, _, err := s.scan(ctx, path, filename)
	return Ranked(matches), err
}

// scan returns every match, and the indexes of the sources that gave any.
func (s *Scanner) scan(ctx context.Context, path, filename string) (_ []Match, sources []int, _ error) {
	// yara takes a number for a process.
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, nil, err
	}
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	output, err := s.run(ctx, []string{path}, filename, "-g", "-m", path)
	if err != nil {
		return nil, nil, err
	}
	return parseMatches(output)
}

// File is a file to scan: its absolute path, and the name under which it was submitted.
type File struct{ Path, Name string }

var listedMatch = regexp.MustCompile(`^` + namespacePrefix + `\d+:(\w+) `)

// ScanAll returns the sorted names of the rules that each path matches. One process scans all
// the files, unless a rule reads their names: yara takes only one, so then each name needs its own.
func (s *Scanner) ScanAll(ctx context.Context, files []File) (map[string][]string, error) {
	byName := map[string][]string{}
	for _, file := range files {
		if !s.readsNames {
			file.Name = ""
		}
		byName[file.Name] = append(byName[file.Name], file.Path)
	}
	matched := map[string][]string{}
	for name, paths := range byName {
		output, err := s.scanList(ctx, paths, name)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(output) {
			if head := listedMatch.FindStringSubmatch(line); head != nil {
				path := strings.TrimSuffix(line[len(head[0]):], "\n")
				matched[path] = append(matched[path], strings.Clone(head[1]))
			}
		}
	}
	for _, rules := range matched {
		slices.Sort(rules)
	}
	return matched, nil
}

func (s *Scanner) scanList(ctx context.Context, paths []string, filename string) (output string, err error) {
	err = withFolder([]string{strings.Join(paths, "\n") + "\n"}, func(dir string) error {
		list := filepath.Join(dir, "0")
		output, err = s.run(ctx, append(paths, list), filename, "-p", strconv.Itoa(threads(len(paths))), "--scan-list", list)
		return err
	})
	return output, err
}

func threads(files int) int { return min(files, runtime.GOMAXPROCS(0), maxThreads) }

// run lets yara read the files and no others, and returns what it printed.
func (s *Scanner) run(ctx context.Context, files []string, filename string, args ...string) (string, error) {
	rules := s.rules.Load()
	if rules == nil {
		return "", os.ErrClosed
	}
	var total, largest int64
	for _, path := range files {
		// yara walks a folder, and reads a pipe as an empty file.
		info, err := os.Stat(path)
		if err != nil {
			return "", err
		} else if !info.Mode().IsRegular() {
			return "", fmt.Errorf("%s is not a regular file", path)
		}
		total, largest = total+info.Size(), max(largest, info.Size())
	}
	result, err := isolate.Run(ctx, isolate.Command{
		Program:  slices.Concat([]string{s.engine.scanner, "-w", "-e", "-C"}, variables(filename), []string{"/dev/stdin"}, args),
		Readable: slices.Concat(files, s.engine.moduleData),
		Input:    *rules,
		Limits: isolate.Limits{
			Time:   s.engine.time + time.Duration(len(files))*timePerFile + time.Duration(total>>20)*timePerMiB,
			Memory: int64(s.engine.memory) + 2*int64(len(*rules)) + int64(threads(len(files)))*(largest+threadStack),
			Output: maxOutput,
		},
	})
	if err != nil {
		return "", err
	}
	// With a list, the status says nothing of the files that were not scanned.
	if result.Status != 0 || bytes.Contains(result.Stderr, []byte("error scanning ")) {
		return "", failure("yara", result)
	}
	return string(result.Stdout), nil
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
