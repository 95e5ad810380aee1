// Package datadir lays out the folder in which an installation keeps its
// private Postgres, its blobs and its generated credentials.
//
// No other user can read what it makes. It leaves the mode of a data folder
// that already exists alone, and any number of processes may share one.
package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

const program = "custody"

// Dir is a data folder that exists.
type Dir struct{ path string }

// Default returns the user's data folder, or for root the system's.
func Default() (string, error) { return defaultFor(runtime.GOOS, os.Geteuid(), os.Getenv) }

func defaultFor(goos string, uid int, getenv func(string) string) (string, error) {
	xdg, home := getenv("XDG_DATA_HOME"), getenv("HOME")
	switch {
	case uid == 0 && goos == "darwin":
		return filepath.Join("/Library/Application Support", program), nil
	case uid == 0:
		return filepath.Join("/var/lib", program), nil
	case filepath.IsAbs(xdg): // the XDG specification has a relative path ignored
		return filepath.Join(xdg, program), nil
	case home == "":
		return "", errors.New("there is no default data folder because HOME is not set: name one with --data")
	case goos == "darwin":
		return filepath.Join(home, "Library/Application Support", program), nil
	}
	return filepath.Join(home, ".local/share", program), nil
}

// Open returns the data folder at path, making it if missing.
func Open(path string) (Dir, error) {
	if path == "" {
		return Dir{}, errors.New("the path of the data folder is empty")
	}
	path, err := filepath.Abs(path)
	if err == nil {
		err = os.MkdirAll(path, folderMode())
	}
	if err != nil {
		return Dir{}, fmt.Errorf("open the data folder: %w", err)
	}
	return Dir{path}, nil
}

// folderMode lets others pass through only where they must. Root's Postgres
// runs as another user, who on Linux alone is handed its folder already open.
func folderMode() fs.FileMode {
	if os.Geteuid() == 0 && runtime.GOOS != "linux" {
		return 0o711
	}
	return 0o700
}

// Path returns the folder's absolute path.
func (d Dir) Path() string { return d.path }

// Postgres returns the place for the private Postgres, which makes it when it is used.
func (d Dir) Postgres() string { return filepath.Join(d.path, "postgres") }

// Scratch is the folder in which emulation makes its decoys.
func (d Dir) Scratch() string { return filepath.Join(d.path, "scratch") }

// Blobs returns the place for the blob store, which makes it when it is used.
func (d Dir) Blobs() string { return filepath.Join(d.path, "blobs") }
