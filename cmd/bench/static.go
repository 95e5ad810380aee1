package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/custody/custody/internal/samples/static"
)

// staticSets are harmless programs. Windows ones are small, so they show what each file costs beyond its bytes.
var staticSets = []struct {
	name     string
	patterns []string
}{
	{"PE files", []string{
		"/usr/share/nsis/Stubs/*-*", "/usr/share/nsis/Plugins/*/*.dll", "/usr/share/nsis/Contrib/UIs/*.exe",
		"/usr/share/nsis/Bin/RegTool-*",
		"/usr/lib/python3/dist-packages/distlib/*.exe", "/usr/*-w64-mingw32/lib/zlib1.dll",
	}},
	{"system programs", []string{"/usr/bin/*"}},
}

const (
	maxStaticFiles = 300
	maxStaticBytes = 64 << 20
	staticRounds   = 3
)

// benchStatic compares processor time: of offering each program to the readers of documents and of the static stage,
// from loading its rules to the end of both children, with that of one run of ssdeep over the same files.
func benchStatic(ctx context.Context, binary string) ([]line, error) {
	if _, err := exec.LookPath("ssdeep"); err != nil {
		fmt.Fprintln(os.Stderr, "static: not run, since its baseline is not installed:", err)
		return nil, nil
	}
	var lines []line
	for _, set := range staticSets {
		paths, size := regularFiles(set.patterns)
		if len(paths) == 0 {
			fmt.Fprintf(os.Stderr, "static: no %s are installed\n", set.name)
			continue
		}
		ours, theirs, err := compareProcessorTime(
			func() error { return errors.Join(openAll(ctx, binary, paths), analyseAll(ctx, binary, paths)) },
			func() error { return exec.CommandContext(ctx, "ssdeep", paths...).Run() })
		if err != nil {
			return nil, err
		}
		work := fmt.Sprintf("Static stage, CPU: %d %s, %.1f MiB", len(paths), set.name, float64(size)/(1<<20))
		lines = append(lines, timeRatio(work, ours, "ssdeep", theirs, 10))
	}
	return lines, nil
}

func analyseAll(ctx context.Context, binary string, paths []string) error {
	analyser, err := static.NewAnalyser(static.Options{Binary: binary})
	if err != nil {
		return err
	}
	defer analyser.Close()
	for _, path := range paths {
		if _, err := analyser.Analyse(ctx, path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

// regularFiles returns the first readable matches that fit the bounds, and their size.
func regularFiles(patterns []string) (paths []string, size int64) {
	const readableByAll = 0o004
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern) // it fails only for a malformed pattern
		for _, path := range matches {
			info, err := os.Lstat(path)
			if err == nil && info.Mode().IsRegular() && info.Mode()&readableByAll != 0 &&
				len(paths) < maxStaticFiles && size+info.Size() <= maxStaticBytes {
				paths, size = append(paths, path), size+info.Size()
			}
		}
	}
	return paths, size
}

// compareProcessorTime runs work and its baseline in turns, and returns the median of each.
func compareProcessorTime(work, baseline func() error) (ours, theirs time.Duration, err error) {
	var measured, base [staticRounds]time.Duration
	for i := range staticRounds {
		if base[i], err = processorTime(baseline); err != nil {
			return 0, 0, fmt.Errorf("the baseline: %w", err)
		}
		if measured[i], err = processorTime(work); err != nil {
			return 0, 0, err
		}
	}
	return median(measured[:]), median(base[:]), nil
}

// processorTime is what work costs this process and the children that end during it.
func processorTime(work func() error) (time.Duration, error) {
	before, errBefore := processorUsed()
	err := work()
	after, errAfter := processorUsed()
	return after - before, errors.Join(errBefore, err, errAfter)
}

func processorUsed() (time.Duration, error) {
	var used time.Duration
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if err := syscall.Getrusage(who, &usage); err != nil {
			return 0, err
		}
		used += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return used, nil
}
