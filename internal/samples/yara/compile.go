// Package yara matches files against YARA rules by running the yara program,
// so that a hostile file is never parsed inside the server.
//
// A scan is bounded in time, in how many run at once and in the size of its
// result, and sees nothing of the server's environment. A scan that did not
// finish is an error, never an empty result. The compiled rules live in a file
// without a name, so nothing is left behind however the process ends.
package yara

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/custody/custody/internal/platform/capped"
)

// ErrMissing says that the yara and yarac programs are not on the PATH.
var ErrMissing = errors.New("the yara program is not installed")

//go:embed builtin.yar
var builtin string

const (
	compileLimit = 5 * time.Minute
	// Each file has a namespace of its own, so that two files may use one rule name.
	namespacePrefix = "custody"
)

// Compile builds a scanner from the built-in rules and every .yar and .yara
// file under dirs. A file that does not compile is named in the log and skipped.
func Compile(ctx context.Context, dirs []string, logger *slog.Logger) (*Scanner, error) {
	files, err := ruleFiles(dirs)
	if err != nil {
		return nil, err
	}
	yara, errScanner := exec.LookPath("yara")
	yarac, errCompiler := exec.LookPath("yarac")
	if errScanner != nil || errCompiler != nil {
		return nil, ErrMissing
	}
	ctx, cancel := context.WithTimeout(ctx, compileLimit)
	defer cancel()

	rules, err := compiler(yarac).compileAll(ctx, files)
	if _, refused := errors.AsType[*exec.ExitError](err); refused {
		files = compiler(yarac).compilableFiles(ctx, files, logger)
		rules, err = compiler(yarac).compileAll(ctx, files)
	}
	if err != nil {
		return nil, fmt.Errorf("compiling YARA rules: %w", err)
	}
	return &Scanner{
		program: yara,
		rules:   rules,
		files:   1 + len(files),
		limit:   scanLimit,
		slots:   make(chan struct{}, max(2, runtime.GOMAXPROCS(0))),
	}, nil
}

// ruleFiles lists the rule files under dirs by absolute path, each once.
func ruleFiles(dirs []string) ([]string, error) {
	var files []string
	for _, dir := range dirs {
		// WalkDir would not enter a root that is a link.
		root, err := filepath.EvalSymlinks(dir)
		if err == nil {
			root, err = filepath.Abs(root)
		}
		if err == nil {
			err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
				if err != nil {
					return err
				}
				// Hidden folders hold other copies of the same rules, as in a Kubernetes volume.
				if entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), ".") {
					return fs.SkipDir
				}
				if isRuleFile(entry) {
					files = append(files, path)
				}
				return nil
			})
		}
		if err != nil {
			return nil, fmt.Errorf("reading the YARA rules in %s: %w", dir, err)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

func isRuleFile(entry fs.DirEntry) bool {
	ext := strings.ToLower(filepath.Ext(entry.Name()))
	return (ext == ".yar" || ext == ".yara") && entry.Type()&^fs.ModeSymlink == 0
}

// compiler is the path of yarac.
type compiler string

// compileAll compiles the built-in rules and files into a file that has no name.
func (c compiler) compileAll(ctx context.Context, files []string) (*os.File, error) {
	rules, err := os.CreateTemp("", "custody-yara-")
	if err != nil {
		return nil, err
	}
	if err = os.Remove(rules.Name()); err == nil {
		err = c.run(ctx, append([]string{"/dev/stdin"}, files...), rules)
	}
	if err != nil {
		rules.Close()
		return nil, err
	}
	return rules, nil
}

// compilableFiles returns the files that compile by themselves, since yarac stops at the first that does not.
func (c compiler) compilableFiles(ctx context.Context, files []string, logger *slog.Logger) []string {
	faults := make([]error, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range files {
		group.Go(func() error {
			faults[i] = c.run(ctx, files[i:i+1], nil)
			return nil
		})
	}
	_ = group.Wait() // every outcome is in faults

	var kept []string
	for i, file := range files {
		if faults[i] == nil {
			kept = append(kept, file)
		} else if ctx.Err() == nil {
			logger.WarnContext(ctx, "skipping a YARA rule file that does not compile", "file", file, "cause", faults[i])
		}
	}
	return kept
}

// run compiles sources into out, or only checks them if out is nil. Standard input holds the built-in rules.
func (c compiler) run(ctx context.Context, sources []string, out *os.File) error {
	args := []string{"-w"}
	for _, variable := range []string{"filename", "filepath", "extension", "filetype", "owner"} {
		args = append(args, "-d", variable+"=")
	}
	for i, source := range sources {
		args = append(args, namespacePrefix+strconv.Itoa(i)+":"+source)
	}
	cmd := command(ctx, string(c), append(args, "/dev/stdout"))
	cmd.Stdin = strings.NewReader(builtin)
	if out != nil {
		cmd.Stdout = out
	}
	stderr := &capped.Buffer{Limit: maxStderr}
	cmd.Stderr = stderr
	err := cmd.Run()
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	first, _, _ := bytes.Cut(stderr.Bytes(), []byte("\n"))
	return fmt.Errorf("%s (%w)", sanitise(string(first), maxStderr), err)
}
