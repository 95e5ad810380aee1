package blob

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/custody/custody/internal/platform/fault"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAFolderKeepsTheContract(t *testing.T) {
	keepsTheContract(t, func(t *testing.T) subject {
		dir := t.TempDir()
		return subject{
			must(Open(dir)), func(hash string, data []byte) error { return os.WriteFile(filepath.Join(dir, Key(hash)), data, 0o600) },
		}
	})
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
	if left := append(must(os.ReadDir(s.spool)), must(os.ReadDir(filepath.Join(s.root, keyPrefix)))...); len(left) != 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestLocations(t *testing.T) {
	dir := t.TempDir()
	hash := must(must(Open(filepath.Join(dir, "my blobs", "new"))).Put(t.Context(), nil))
	if _, err := must(Open("file://"+dir+"/my%20blobs/new")).Get(t.Context(), hash); err != nil {
		t.Errorf("the URL names another store than the path: %v", err)
	}
	for _, location := range []string{"", "ftp://key:hunter2@bucket/x", "file://relative/path", "file://"} {
		if _, err := Open(location); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v", location, err)
		}
	}
}
