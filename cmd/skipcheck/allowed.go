package main

import (
	"slices"
	"strings"
)

// permit lets the tests whose names start with test skip, if the reason that they give holds reason.
type permit struct{ test, reason string }

var permits = []permit{
	{"TestFeatures/", "make soak runs it"},
	{"TestAgainstOpenSearch", "make soak runs it"},
	{"TestContractOfEventStoreDB", "set CUSTODY_TEST_EVENTSTORE_URL"},
}

func maySkip(test, said string) bool {
	return slices.ContainsFunc(permits, func(p permit) bool {
		return strings.HasPrefix(test, p.test) && strings.Contains(said, p.reason)
	})
}
