package source

import (
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/custody/custody/internal/testkit/golden"
)

func TestACredentialKeepsItsStoredForm(t *testing.T) {
	golden.JSON[Credential](t, "credential", func(v any) ([]byte, error) { return json.Marshal(v) })
}
