// Package corpus finds the public data that tests and benchmarks read.
//
// The data is other people's and is not in the repository: CUSTODY_CORPUS names
// its folder. Without that variable a test skips and says so. With it, a
// missing file is a failure, so that a run which should use the data cannot
// pass without it.
package corpus

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

const variable = "CUSTODY_CORPUS"

// ErrUnset reports that no corpus was named.
var ErrUnset = errors.New(variable + " is not set to the folder of public test data")

// Find returns the absolute path of a file or folder that exists in the corpus.
func Find(elem ...string) (string, error) {
	root := os.Getenv(variable)
	if root == "" {
		return "", ErrUnset
	}
	path, err := filepath.Abs(filepath.Join(root, filepath.Join(elem...)))
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%s is set, but: %w", variable, err)
	}
	return path, nil
}

// Path is Find for a test: it skips if no corpus was named, and fails on any other error.
func Path(t testing.TB, elem ...string) string {
	t.Helper()
	path, err := Find(elem...)
	if errors.Is(err, ErrUnset) {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}
