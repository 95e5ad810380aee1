package blob

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// createSpoolFile returns a new file that stays locked until it is closed. The
// kernel drops the lock when its process dies, so the lock alone tells a slow
// upload from a dead one, whatever its age and whichever container it is in.
func createSpoolFile(dir string) (*os.File, error) {
	for {
		file, err := os.CreateTemp(dir, "")
		if err != nil {
			return nil, err
		}
		err = tryLock(file)
		if err == nil {
			_, err = os.Stat(file.Name())
		}
		if err == nil {
			return file, nil
		}
		file.Close()
		// These two mean that a sweep came between the creation and the lock.
		if !errors.Is(err, syscall.EWOULDBLOCK) && !errors.Is(err, fs.ErrNotExist) {
			return nil, errors.Join(err, os.Remove(file.Name()))
		}
	}
}

// SweepSpool removes what processes that have died were writing or reading.
func (s *Store) SweepSpool() error { return sweepSpool(s.spool) }

// sweepSpool removes the files that nobody has locked.
func sweepSpool(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		// A file that cannot be swept costs only space, and is no reason not to start.
		file, err := os.OpenFile(filepath.Join(dir, entry.Name()), os.O_RDWR, 0)
		if err != nil {
			continue
		}
		if tryLock(file) == nil {
			_ = os.Remove(file.Name())
		}
		file.Close()
	}
	return nil
}

func tryLock(file *os.File) error {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}
