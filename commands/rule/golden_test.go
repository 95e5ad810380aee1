package rule

import (
	"testing"

	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/internal/testkit/golden"
)

func TestAnImportsResultKeepsItsStoredForm(t *testing.T) {
	golden.JSON[importResult](t, "import.result", runner.Encode)
}
