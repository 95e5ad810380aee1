package blob

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/custody/custody/internal/fault"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestWhatIsPutIsGotUnderItsSHA256(t *testing.T) {
	s := must(Open(t.TempDir()))
	for _, data := range [][]byte{{}, []byte("evidence"), bytes.Repeat([]byte{0, 0xff}, 3*bufferSize)} {
		hash := must(s.Put(t.Context(), data))
		if want := fmt.Sprintf("%x", sha256.Sum256(data)); hash != want {
			t.Errorf("hash %s, want %s", hash, want)
		}
		if !bytes.Equal(must(s.Get(t.Context(), hash)), data) {
			t.Errorf("%d bytes came back changed", len(data))
		}
		if mode := must(os.Stat(s.path(hash))).Mode(); mode != 0o600 {
			t.Errorf("mode %v", mode)
		}
	}
}

func TestABlobExistsOnlyOnceCommitted(t *testing.T) {
	s := must(Open(t.TempDir()))
	kept, dropped := must(s.Create(t.Context())), must(s.Create(t.Context()))
	must(kept.Write([]byte("kept")))
	must(dropped.Write([]byte("dropped")))
	if _, err := s.Get(t.Context(), kept.Sum()); !errors.Is(err, ErrNotFound) {
		t.Errorf("before Commit: %v", err)
	}

	hash := must(kept.Commit(t.Context()))
	kept.Discard()
	dropped.Discard()

	if got := must(s.Get(t.Context(), hash)); string(got) != "kept" || kept.Size() != 4 {
		t.Errorf("got %q, size %d", got, kept.Size())
	}
	if _, err := dropped.Commit(t.Context()); err == nil {
		t.Error("a discarded blob was committed")
	}
	if left := must(os.ReadDir(s.spool)); len(left) != 0 {
		t.Errorf("left in the spool: %v", left)
	}
}

func TestDamageIsFoundAndMendedByPuttingAgain(t *testing.T) {
	s := must(Open(t.TempDir()))
	hash := must(s.Put(t.Context(), []byte("evidence")))
	if err := os.Truncate(s.path(hash), 3); err != nil {
		t.Fatal(err)
	}
	if data, err := s.Get(t.Context(), hash); !errors.Is(err, ErrCorrupt) || data != nil {
		t.Errorf("got %q, %v", data, err)
	}
	must(s.Put(t.Context(), []byte("evidence")))
	if _, err := s.Get(t.Context(), hash); err != nil {
		t.Error(err)
	}
}

func TestOnlyAHashNamesABlob(t *testing.T) {
	s := must(Open(t.TempDir()))
	for _, hash := range []string{"", "a", "../spool", "aa" + strings.Repeat("/.", 30) + "aa", strings.Repeat("0", 64)} {
		if _, err := s.Open(t.Context(), hash); !errors.Is(err, ErrNotFound) {
			t.Errorf("%q: %v", hash, err)
		}
	}
}

func TestReadingStopsWithItsContext(t *testing.T) {
	s := must(Open(t.TempDir()))
	ctx, cancel := context.WithCancel(t.Context())
	r := must(s.Open(ctx, must(s.Put(ctx, []byte("evidence")))))
	defer r.Close()
	cancel()
	if _, err := r.Read(make([]byte, 1)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestEqualSecretsGetDifferentHashes(t *testing.T) {
	s := must(Open(t.TempDir()))
	first, second := must(s.PutSecret(t.Context(), []byte("pin"))), must(s.PutSecret(t.Context(), []byte("pin")))
	if first == second {
		t.Error("the hash gives the secret away")
	}
	if got := must(s.GetSecret(t.Context(), first)); string(got) != "pin" {
		t.Errorf("got %q", got)
	}
	if _, err := s.GetSecret(t.Context(), must(s.Put(t.Context(), []byte("pin")))); !errors.Is(err, ErrCorrupt) {
		t.Errorf("a plain blob read as a secret: %v", err)
	}
}

func TestOpenSweepsWhatADeadWriterLeft(t *testing.T) {
	dir := t.TempDir()
	dead := must(must(Open(dir)).Create(t.Context())).file
	dead.Close()
	must(Open(dir))
	if _, err := os.Stat(dead.Name()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the spool file is still there: %v", err)
	}
}

func TestSweepsNeverHarmLiveWriters(t *testing.T) {
	dir := t.TempDir()
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for i := range 25 {
				s := must(Open(dir))
				if _, err := s.Put(t.Context(), []byte{byte(i)}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, &fs.PathError{Op: "write", Err: syscall.ENOSPC} }

func TestAFullDiskIsUnavailableAndStoresNothing(t *testing.T) {
	s := must(Open(t.TempDir()))
	w := must(s.Create(t.Context()))
	w.buffer.Reset(fullDisk{})
	_, writeErr := w.Write(make([]byte, 2*bufferSize))
	_, commitErr := w.Commit(t.Context())
	for _, err := range []error{writeErr, commitErr} {
		if fault.KindOf(err) != fault.KindUnavailable || !strings.Contains(fault.Message(err), "full") {
			t.Errorf("got %v", err)
		}
	}
	if left := append(must(os.ReadDir(s.spool)), must(os.ReadDir(s.blobs))...); len(left) != 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestLocations(t *testing.T) {
	dir := t.TempDir()
	hash := must(must(Open(filepath.Join(dir, "my blobs", "new"))).Put(t.Context(), nil))
	if _, err := must(Open("file://"+dir+"/my%20blobs/new")).Get(t.Context(), hash); err != nil {
		t.Errorf("the URL names another store than the path: %v", err)
	}
	for _, location := range []string{"", "s3://key:hunter2@bucket/x", "file://relative/path", "file://"} {
		if _, err := Open(location); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v", location, err)
		}
	}
}
