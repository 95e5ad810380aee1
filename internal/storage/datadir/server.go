package datadir

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/go-json-experiment/json"
)

// Server is how a command on the same host reaches a running server.
type Server struct {
	URL string `json:"url"`
	// Certificate is the one that it serves HTTPS with, in DER.
	Certificate []byte `json:"certificate,omitempty"`
}

// announcement counts only while its server holds the file's lock. After a crash, the port may be anyone's.
type announcement struct {
	Server
	// Host tells apart the machines that share a folder, for each has its own loopback.
	Host string `json:"host"`
}

// At returns the data folder at path for reading. Unlike [Open], it makes nothing.
func At(path string) Dir { return Dir{path} }

// System returns the data folder of a server that root or a service manager runs.
func System() Dir { return Dir{filepath.Join("/var/lib", program)} }

func (d Dir) servers() string { return filepath.Join(d.path, "servers") }

// Announce records a server until withdraw is first called or the process ends.
func (d Dir) Announce(server Server) (withdraw func(), err error) {
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(d.servers(), 0o700); err != nil {
		return nil, err
	}
	_, stale, err := d.announcements()
	if err != nil {
		return nil, err
	}
	for _, path := range stale {
		_ = os.Remove(path) // one that stays misleads no one
	}

	// The file gets the name that readers look for only once it is locked and whole.
	file, err := os.CreateTemp(d.servers(), ".new")
	if err != nil {
		return nil, err
	}
	path := filepath.Join(d.servers(), rand.Text()+".json")
	err = errors.Join(syscall.Flock(int(file.Fd()), syscall.LOCK_EX), json.MarshalWrite(file, announcement{server, host}))
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(file.Name()), file.Close())
	}
	return func() {
		_ = os.Remove(path) // closing it is what withdraws it
		file.Close()
	}, nil
}

// Servers returns the servers that run from this folder on this host.
func (d Dir) Servers() ([]Server, error) {
	running, _, err := d.announcements()
	return running, err
}

// announcements returns this host's running servers, and the files of those that died.
func (d Dir) announcements() (running []Server, stale []string, err error) {
	host, err := os.Hostname()
	if err != nil {
		return nil, nil, err
	}
	entries, err := os.ReadDir(d.servers())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("look for a running server: %w", err)
	}
	for _, entry := range entries {
		path := filepath.Join(d.servers(), entry.Name())
		if filepath.Ext(path) != ".json" {
			continue
		}
		switch a, held, err := readAnnouncement(path); {
		case errors.Is(err, fs.ErrNotExist): // withdrawn meanwhile
		case err != nil:
			return nil, nil, fmt.Errorf("look for a running server: %w", err)
		case held && a.Host == host:
			running = append(running, a.Server)
		case !held:
			stale = append(stale, path)
		}
	}
	return running, stale, nil
}

func readAnnouncement(path string) (a announcement, held bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return a, false, err
	}
	defer file.Close()
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB); !errors.Is(err, syscall.EWOULDBLOCK) {
		return a, false, err
	}
	err = json.UnmarshalRead(file, &a)
	return a, true, err
}
