package blob

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/custody/custody/internal/testkit/golden"
)

func TestAStoredSecretIsFoundWhereItWasPut(t *testing.T) {
	const hash, secret = "6829450c9a95e427886a4cfcaea905bbef74d4774d06673704225b3667684920", "Tr0ub4dor é"
	root, stored := t.TempDir(), golden.File(t, "secret")
	folder := filepath.Join(root, "sha256", hash[:2])
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, hash), stored, 0o600); err != nil {
		t.Fatal(err)
	}
	s := must(Open(root))
	if got, err := s.GetSecret(t.Context(), hash); string(got) != secret || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	again := must(s.Get(t.Context(), must(s.PutSecret(t.Context(), []byte(secret)))))
	if len(again) != len(stored) || string(again[saltSize:]) != secret {
		t.Errorf("it is now stored as %q", again)
	}
}
