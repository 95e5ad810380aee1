package blob

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/custody/custody/internal/testkit/golden"
)

func TestAStoredSecretIsFoundWhereItWasPut(t *testing.T) {
	const hash, secret = "6829450c9a95e427886a4cfcaea905bbef74d4774d06673704225b3667684920", "Tr0ub4dor é"
	stored := golden.File(t, "secret")
	s := storeWith(t, hash, stored)
	if got, err := s.GetSecret(t.Context(), hash); string(got) != secret || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	again := must(s.Get(t.Context(), must(s.PutSecret(t.Context(), []byte(secret)))))
	if len(again) != len(stored) || string(again[saltSize:]) != secret {
		t.Errorf("it is now stored as %q", again)
	}
}

func TestACompressedBlobIsFoundWhereItWasPut(t *testing.T) {
	const hash = "865b6953b298c2d9e94fb680176b80df0804c859c5e5c693bcf48d9dc0e2f273"
	s := storeWith(t, hash+".zst", golden.File(t, "compressed.zst"))
	if got, err := s.Get(t.Context(), hash); string(got) != strings.Repeat("beacon.example\n", 3) || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func storeWith(t *testing.T, name string, stored []byte) *Store {
	root := t.TempDir()
	folder := filepath.Join(root, "sha256", name[:2])
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, name), stored, 0o600); err != nil {
		t.Fatal(err)
	}
	return must(Open(root))
}
