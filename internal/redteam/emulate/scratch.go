package emulate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const folderPrefix = "step-"

// lockedFolder is locked for as long as it is open, which ends with the process however that ends.
type lockedFolder struct{ *os.File }

func lockFolder(path string, how int) (lockedFolder, error) {
	folder, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return lockedFolder{}, err
	}
	if err := syscall.Flock(int(folder.Fd()), how); err != nil {
		folder.Close()
		return lockedFolder{}, fmt.Errorf("locking %s: %w", path, err)
	}
	return lockedFolder{folder}, nil
}

// remove is retried by the next sweep if it fails.
func (f lockedFolder) remove() {
	_ = os.RemoveAll(f.Name())
	f.Close()
}

func (h *Host) makeFolder() (lockedFolder, error) {
	scratch, err := filepath.Abs(h.scratch)
	if err != nil {
		return lockedFolder{}, err
	}
	if err := os.MkdirAll(scratch, 0o700); err != nil {
		return lockedFolder{}, err
	}
	// The parent's lock keeps a sweep from finding the folder before it is held.
	parent, err := lockFolder(scratch, syscall.LOCK_SH)
	if err != nil {
		return lockedFolder{}, err
	}
	defer parent.Close()
	path, err := os.MkdirTemp(scratch, folderPrefix)
	if err != nil {
		return lockedFolder{}, err
	}
	folder, err := lockFolder(path, syscall.LOCK_EX|syscall.LOCK_NB)
	if err != nil {
		return lockedFolder{}, errors.Join(err, os.Remove(path))
	}
	return folder, nil
}

// Sweep removes the scratch folders that no live process holds, such as those of a server that was killed.
func (h *Host) Sweep() error {
	parent, err := lockFolder(h.scratch, syscall.LOCK_EX)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer parent.Close()
	entries, err := parent.ReadDir(-1)
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), folderPrefix) {
			err = errors.Join(err, removeUnlocked(filepath.Join(h.scratch, entry.Name())))
		}
	}
	return err
}

func removeUnlocked(path string) error {
	folder, err := lockFolder(path, syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) || errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer folder.Close()
	return os.RemoveAll(path)
}
