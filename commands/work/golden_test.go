package work

import (
	"testing"

	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/testkit/golden"
)

// A job that one release began may be resumed by the next. The kinds that are not here leave no state.
func TestResumeStatesKeepTheirStoredForm(t *testing.T) {
	golden.JSON[ingestResume](t, "ingest.resume", encode)
	golden.JSON[int](t, "build.resume", encode)
	golden.JSON[expansion](t, "expand.resume", encode)
	golden.JSON[materializeResume](t, "materialize.resume", encode)
	golden.JSON[float64](t, "gaps.resume", encode)
	golden.JSON[int](t, "match.resume", encode)
}

// A result is served as it was stored, in its event or in a blob, so old and new ones must look alike.
func TestResultsKeepTheirStoredForm(t *testing.T) {
	golden.JSON[ingestResult](t, "ingest.result", encode)
	golden.JSON[buildResult](t, "build.result", encode)
	golden.JSON[addedNode](t, "expand.yield", encode)
	golden.JSON[expandResult](t, "expand.result", encode)
	golden.JSON[materialized](t, "materialize.result", encode)
	golden.JSON[stageResult](t, "gaps.yield", encode)
	golden.JSON[gapsResult](t, "gaps.result", encode)
	golden.JSON[reportResult](t, "report.result", encode)
	golden.JSON[facts.Verdict](t, "rule_test.result", encode)
	golden.JSON[huntResult](t, "hunt.result", encode)
	golden.JSON[sampleTestResult](t, "yara_test.result", encode)
	golden.JSON[sampleHuntResult](t, "yara_hunt.result", encode)
}
