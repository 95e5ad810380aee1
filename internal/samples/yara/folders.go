package yara

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/custody/custody/internal/platform/input"
)

//go:embed builtin.yar
var builtin string

// The limits of the operator's rules.
const (
	scanLimit   = 30 * time.Second
	memoryLimit = 2048 * input.MiB
)

// Compile builds a scanner from the built-in rules and every rule file under dirs.
// A file that does not compile is named in the log and skipped.
func Compile(ctx context.Context, dirs []string, logger *slog.Logger) (*Scanner, error) {
	files, err := ruleFiles(dirs)
	if err != nil {
		return nil, err
	}
	engine, err := NewEngine(scanLimit, memoryLimit)
	if err != nil {
		return nil, err
	}
	skip := func(file string, cause error) {
		logger.WarnContext(ctx, "skipping a YARA rule file that does not compile", "file", file, "cause", cause)
	}
	sources := []Source{{Text: builtin}}
	for _, file := range files {
		// The operator's files are trusted, and may include any other.
		if source, err := Expand(file, os.ReadFile, math.MaxInt); err != nil {
			skip(file, err)
		} else {
			sources = append(sources, source)
		}
	}
	for {
		scanner, err := engine.Compile(ctx, textsOf(sources)...)
		refusal, refused := errors.AsType[*compileError](err)
		if !refused || refusal.source == 0 {
			return scanner, err
		}
		// yarac stops at the first file that it refuses, so the search for others goes on from there.
		for from := 0; refused; refusal, refused = errors.AsType[*compileError](err) {
			from += refusal.source
			skip(sources[from].name, sources[from].Locate(refusal.diagnostics[0]))
			if sources = slices.Delete(sources, from, from+1); from == len(sources) {
				break
			}
			_, err = engine.Compile(ctx, textsOf(sources[from:])...)
		}
	}
}

func textsOf(sources []Source) []string {
	texts := make([]string, len(sources))
	for i, source := range sources {
		texts[i] = source.Text
	}
	return texts
}

// IsRuleFile reports whether a file's name is one that YARA rules go by.
func IsRuleFile(name string) bool {
	return slices.Contains([]string{".yar", ".yara", ".rule", ".rules"}, strings.ToLower(filepath.Ext(name)))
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
				if IsRuleFile(entry.Name()) && entry.Type()&^fs.ModeSymlink == 0 {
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
