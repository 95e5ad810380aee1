package datadir

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

func open(t *testing.T) Dir {
	t.Helper()
	dir, err := Open(filepath.Join(t.TempDir(), "not yet", "data"))
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func random() (string, error) { return rand.Text(), nil }

func TestDefault(t *testing.T) {
	for _, c := range []struct {
		goos            string
		uid             int
		xdg, home, want string
	}{
		{"linux", 0, "/xdg", "/root", "/var/lib/custody"},
		{"linux", 1000, "/xdg", "/home/ann", "/xdg/custody"},
		{"linux", 1000, "relative", "/home/ann", "/home/ann/.local/share/custody"},
		{"linux", 1000, "", "", ""},
		{"darwin", 501, "", "/Users/ann", "/Users/ann/Library/Application Support/custody"},
		{"darwin", 0, "", "/var/root", "/Library/Application Support/custody"},
	} {
		env := map[string]string{"XDG_DATA_HOME": c.xdg, "HOME": c.home}
		got, err := defaultFor(c.goos, c.uid, func(name string) string { return env[name] })
		if got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestRacersAgreeOnOneSecret(t *testing.T) {
	dir := open(t)
	var (
		group    sync.WaitGroup
		creators atomic.Int32
		values   [16]string
	)
	for i := range values {
		group.Go(func() {
			value, created, err := dir.Secret("key", random)
			if err != nil {
				t.Error(err)
			}
			if created {
				creators.Add(1)
			}
			values[i] = value
		})
	}
	group.Wait()
	if creators.Load() != 1 {
		t.Errorf("%d were told that they created it", creators.Load())
	}
	stored, _, _ := dir.ReadSecret("key")
	for _, value := range values {
		if value != stored {
			t.Errorf("got %q, but %q is stored", value, stored)
		}
	}
}

func TestASecretIsPrivate(t *testing.T) {
	dir := open(t)
	if _, _, err := dir.Secret("key", random); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]fs.FileMode{dir.secrets(): 0o700, dir.SecretPath("key"): 0o600} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
}

func TestASecretEditedByHand(t *testing.T) {
	dir := open(t)
	if _, _, err := dir.Secret("key", random); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{"chosen\r\n": "chosen", "\n": ""} {
		if err := os.WriteFile(dir.SecretPath("key"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		got, created, err := dir.Secret("key", random)
		if got != want || created || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, created %v, %v", text, got, created, err)
		}
	}
}

func TestRefusalsStoreNothing(t *testing.T) {
	dir := open(t)
	for _, name := range []string{"", "..", "../key", ".new"} {
		if _, _, err := dir.Secret(name, random); err == nil {
			t.Errorf("%q was taken for a name", name)
		}
	}
	broken := errors.New("broken")
	if _, _, err := dir.Secret("key", func() (string, error) { return "half", broken }); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
	if left, _ := os.ReadDir(dir.secrets()); len(left) != 0 {
		t.Errorf("left behind: %v", left)
	}
}
