package postgres

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	clusterName = "cluster"
	stagingName = "cluster.new"
	socketsName = "run"
	lockName    = "lock"

	superuser = "custody"
	// port only names the socket.
	port = "5432"
	// maxSocketDir leaves room for the socket's own name in the shortest sun_path, the 104 bytes of macOS.
	maxSocketDir = 89
)

// home is the absolute path of the folder that holds one private Postgres.
type home string

func makeHome(dir string) (home, error) {
	if dir == "" {
		return "", errors.New("no folder was named")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	// Processes that spell the folder differently must agree on the socket.
	dir, err = filepath.EvalSymlinks(dir)
	return home(dir), err
}

func (h home) join(elem ...string) string {
	return filepath.Join(string(h), filepath.Join(elem...))
}

// tryLock takes the right to run the server, which lasts until the file is
// closed or the process ends. It returns nil if another has that right.
func (h home) tryLock() (*os.File, error) {
	file, err := os.OpenFile(h.join(lockName), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, nil
		}
		return nil, fmt.Errorf("lock %s: %w", file.Name(), err)
	}
	return file, nil
}

// socketDir depends on nothing but the home's path, not even on TMPDIR, so
// that every process finds the socket and its URL outlives a change of owner.
func (h home) socketDir() string {
	// Clients and server alike read the path as a list, with commas and quotes.
	if dir := h.join(socketsName); len(dir) <= maxSocketDir && !strings.ContainsAny(dir, `,"`) {
		return dir
	}
	sum := sha256.Sum256([]byte(h))
	return fmt.Sprintf("/tmp/custody-%x", sum[:12])
}

func (h home) socket() string { return filepath.Join(h.socketDir(), ".s.PGSQL."+port) }

func (h home) url() string {
	// libpq does not read + as a space.
	host := strings.ReplaceAll(url.QueryEscape(h.socketDir()), "+", "%20")
	return "postgres://" + superuser + "@/postgres?host=" + host + "&port=" + port + "&sslmode=disable"
}
