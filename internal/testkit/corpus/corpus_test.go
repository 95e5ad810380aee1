package corpus_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/custody/custody/internal/testkit/corpus"
)

func TestFindTellsUnsetFromMissing(t *testing.T) {
	t.Setenv("CUSTODY_CORPUS", "")
	if _, err := corpus.Find("stix"); !errors.Is(err, corpus.ErrUnset) {
		t.Errorf("unset: got %v", err)
	}
	t.Setenv("CUSTODY_CORPUS", t.TempDir())
	if _, err := corpus.Find("stix"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing: got %v", err)
	}
}

func TestPathNamesWhatExists(t *testing.T) {
	root := t.TempDir()
	want := filepath.Join(root, "stix", "oasis")
	if err := os.MkdirAll(want, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("CUSTODY_CORPUS", root)
	if got := corpus.Path(t, "stix", "oasis"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
