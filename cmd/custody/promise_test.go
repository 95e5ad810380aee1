package main

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/custody/custody/internal/testkit/harness"
)

var update = flag.Bool("update", false, "write each release's list of Go names, from the release's own commit")

// Routes, fields and flags are held to each release's binary by features/upgrade.feature.
func TestEveryReleasedGoNameIsKept(t *testing.T) {
	for _, release := range harness.Releases() {
		t.Run(release.Name, func(t *testing.T) {
			file := filepath.Join("testdata", release.Name, "go-names.txt")
			if *update {
				writeGoNames(t, release, file)
			}
			list, err := os.ReadFile(file)
			if err != nil {
				t.Fatalf("%v: run this test with -update", err)
			}
			promised := strings.Split(strings.TrimSpace(string(list)), "\n")
			today := goNames(t, "../..", promised)
			for _, line := range promised {
				if _, kept := slices.BinarySearch(today, line); kept {
					continue
				}
				name, _, _ := strings.Cut(line, " ")
				now := slices.DeleteFunc(slices.Clone(today), func(other string) bool { return !strings.HasPrefix(other, name+" ") })
				t.Errorf("the release has\n\t%s\nbut today there is\n\t%q", line, now)
			}
		})
	}
}

func writeGoNames(t *testing.T, release harness.Release, file string) {
	source := t.TempDir()
	if err := harness.Unpack(t.Context(), release.Commit, source); err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(strings.Join(goNames(t, source, nil), "\n")+"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
}
