package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/custody/custody/internal/samples/document"
	"github.com/custody/custody/internal/testkit/corpus"
)

// benchOffice compares processor time: of reading Office documents and all that they hold, from the start of the
// confined child to its end, with that of one run of olevba over the same documents.
func benchOffice(ctx context.Context, binary string) ([]line, error) {
	folder, err := corpus.Find("documents", "office")
	if err != nil {
		return nil, err
	}
	olevba, err := findOlevba()
	if err != nil {
		fmt.Fprintln(os.Stderr, "office: not run, since its baseline is not installed:", err)
		return nil, nil
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "*-*")) // the documents, and not their licence or notes
	// olevba ends its run at the first encrypted document, so neither side is given those.
	paths, size := regularFiles(slices.DeleteFunc(paths, func(path string) bool {
		return strings.Contains(strings.ToLower(filepath.Base(path)), "password")
	}))
	ours, theirs, err := compareProcessorTime(
		func() error { return openAll(ctx, binary, paths) },
		func() error { return exec.CommandContext(ctx, olevba, paths...).Run() })
	if err != nil {
		return nil, err
	}
	work := fmt.Sprintf("Reading, CPU: %d Office documents, %.1f MiB", len(paths), float64(size)/mebibyte)
	return []line{timeRatio(work, ours, "olevba", theirs, 0.2)}, nil
}

// findOlevba looks in the .tools folder, where make bench installs it, and then on PATH.
func findOlevba() (string, error) {
	if found, _ := filepath.Glob(".tools/oletools-*/bin/olevba"); len(found) > 0 {
		return found[0], nil
	}
	return exec.LookPath("olevba")
}

// openAll reads each file as an upload's job does, with the password that is always tried.
func openAll(ctx context.Context, binary string, paths []string) error {
	limits := document.Limits{FileBytes: 100 << 20, Bytes: 1 << 30, Members: 1000, Depth: 3}
	opener, err := document.NewOpener(document.Options{FileBytes: limits.FileBytes, Binary: binary})
	if err != nil {
		return err
	}
	defer opener.Close()
	for _, path := range paths {
		request := document.Request{Passwords: []string{"infected"}, Limits: limits, Budget: limits.Budget(), Depth: 1}
		if err := openTree(ctx, opener, path, request); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func openTree(ctx context.Context, opener *document.Opener, path string, request document.Request) error {
	var unpacked bytes.Buffer
	result, err := opener.Open(ctx, path, request, &unpacked)
	if err != nil || len(result.Children) == 0 {
		return err
	}
	folder, err := os.MkdirTemp("", "custody-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	request.Depth++
	for i, child := range result.Children {
		path := filepath.Join(folder, strconv.Itoa(i))
		if err := os.WriteFile(path, unpacked.Bytes()[child.Offset:][:child.Size], 0o600); err != nil {
			return err
		}
		if err := openTree(ctx, opener, path, request); err != nil {
			return err
		}
	}
	return nil
}
