package embedded

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	folderPrefix = "custody-log-"
	socketName   = "log.sock"
	// maxParentBytes leaves room for both names within the shortest limit on a socket's path, 104 bytes.
	maxParentBytes = 64
)

// socket is a listener in a folder that only this user can enter. The folder is locked
// while its server lives, which tells other servers and tmp cleaners to leave it alone.
type socket struct {
	listener net.Listener
	folder   *os.File
}

func listen() (*socket, error) {
	parent := os.TempDir()
	if len(parent) > maxParentBytes || !filepath.IsAbs(parent) {
		parent = "/tmp"
	}
	removeStaleFolders(parent)

	path, err := os.MkdirTemp(parent, folderPrefix)
	if err != nil {
		return nil, fmt.Errorf("make the socket's folder: %w", err)
	}
	folder, err := lockFolder(path)
	if err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	s := &socket{folder: folder}
	s.listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(path, socketName)})
	if err != nil {
		return nil, errors.Join(err, s.remove())
	}
	return s, nil
}

func (s *socket) url() string {
	return (&url.URL{Scheme: "unix", Path: s.listener.Addr().String()}).String()
}

func (s *socket) remove() error {
	return errors.Join(os.RemoveAll(s.folder.Name()), s.folder.Close())
}

func lockFolder(path string) (*os.File, error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(fmt.Errorf("lock %s: %w", path, err), folder.Close())
	}
	return folder, nil
}

// removeStaleFolders removes the folders of this user's servers that were killed. It is a courtesy, so it cannot fail.
func removeStaleFolders(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), folderPrefix) || !ownedByUs(entry) {
			continue
		}
		path := filepath.Join(parent, entry.Name())
		// A server locks before it listens, so a folder without a socket may be one that is starting.
		if _, err := os.Lstat(filepath.Join(path, socketName)); err != nil {
			continue
		}
		if folder, err := lockFolder(path); err == nil {
			_ = os.Remove(filepath.Join(path, socketName))
			_ = os.Remove(path)
			_ = folder.Close()
		}
	}
}

func ownedByUs(entry os.DirEntry) bool {
	info, err := entry.Info()
	if err != nil {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
