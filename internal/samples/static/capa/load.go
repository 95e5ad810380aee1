package capa

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed starter/*.yml
var starter embed.FS

// Load returns the starter set and, unless dir is "", the rules of every .yml
// and .yaml file under it that is not hidden. One of those replaces a starter
// rule of the same name. A file that cannot be used is named in an error and
// skipped whole; the set is usable whatever the errors.
func Load(dir string) (*Rules, []error) {
	rules, errs := readTree(starter, "")
	if dir != "" {
		added, failed := readTree(os.DirFS(dir), dir)
		maps.Copy(rules, added)
		errs = append(errs, failed...)
	}
	return indexRules(slices.Collect(maps.Values(rules))), errs
}

// readTree returns the rules of a tree by name. Errors call the tree dir.
func readTree(tree fs.FS, dir string) (map[string]rule, []error) {
	rules := map[string]rule{}
	var errs []error
	// The walk reports through errs and never ends early.
	_ = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch ext := strings.ToLower(path.Ext(name)); {
		case err != nil:
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			// A checkout of a rule set has workflows in YAML under .github.
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && (ext == ".yml" || ext == ".yaml"):
			err = readFile(tree, name, rules)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("capability rules %s: %w", filepath.Join(dir, name), err))
		}
		return nil
	})
	return rules, errs
}

// readFile adds all of a file's rules or none.
func readFile(tree fs.FS, name string, rules map[string]rule) error {
	info, err := fs.Stat(tree, name)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("not a regular file")
	}
	text, err := fs.ReadFile(tree, name)
	if err != nil {
		return err
	}
	parsed, err := parse(text)
	if err != nil {
		return err
	}
	added := map[string]rule{}
	for _, r := range parsed {
		if rules[r.Name].Name != "" || added[r.Name].Name != "" {
			return fmt.Errorf("another rule is named %q", r.Name)
		}
		added[r.Name] = r
	}
	maps.Copy(rules, added)
	return nil
}
