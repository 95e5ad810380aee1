package features

import (
	"cmp"
	"flag"
	"slices"
	"strings"
	"sync"
	"testing"
)

// longest are the features that take minutes, the longest last. One that started late would run alone at the end.
var longest = []string{"engagement_gates", "ui_sources", "triage", "idempotency", "sources", "corpus", "replay", "soak", "faults", "ui_axe"}

func featureName(file string) string { return strings.TrimSuffix(file, ".feature") }

func longestFirst(files []string) []string {
	return slices.SortedStableFunc(slices.Values(files), func(a, b string) int {
		return cmp.Compare(slices.Index(longest, featureName(b)), slices.Index(longest, featureName(a)))
	})
}

// sideBySide runs a subtest for each file, as many at once as -parallel says. Unlike t.Parallel, it starts them in order.
func sideBySide(t *testing.T, files []string, test func(t *testing.T, file string)) {
	slots := make(chan struct{}, flag.Lookup("test.parallel").Value.(flag.Getter).Get().(int))
	var running sync.WaitGroup
	for _, file := range files {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			t.Run(featureName(file), func(t *testing.T) { test(t, file) })
		})
	}
	running.Wait()
}
