package sweep

import (
	"testing"

	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/internal/testkit/golden"
)

func TestResultsKeepTheirStoredForm(t *testing.T) {
	golden.JSON[result](t, "sweep.result", runner.Encode)
	golden.JSON[lookbackResult](t, "lookback.result", runner.Encode)
}
