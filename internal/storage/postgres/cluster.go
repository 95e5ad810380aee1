package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/custody/custody/internal/platform/sleep"
)

// cluster is the data in a home, with the programs and the account that can
// run it. Only the holder of the home's lock may have one.
type cluster struct {
	home    home
	folder  *os.File // the home, held open for children that cannot walk to it
	bin     string
	account account
	logger  *slog.Logger
}

// openCluster readies the home for a server, making the cluster on first use.
func openCluster(ctx context.Context, h home, binSetting string, logger *slog.Logger) (*cluster, error) {
	major, err := clusterMajor(h.join(clusterName))
	if err != nil {
		return nil, err
	}
	c := &cluster{home: h, logger: logger}
	if c.bin, err = findPrograms(ctx, binSetting, major); err != nil {
		return nil, err
	}
	if c.account, err = accountFor(h.join(clusterName)); err != nil {
		return nil, err
	}
	if c.account.isOtherUser() {
		// The account passes through the home to its own folders, and can read nothing else.
		if err := os.Chmod(string(h), 0o711); err != nil {
			return nil, err
		}
	}
	if c.folder, err = os.Open(string(h)); err != nil {
		return nil, err
	}
	if major == 0 {
		if err := c.create(ctx); err != nil {
			c.close()
			return nil, err
		}
	}
	return c, nil
}

func (c *cluster) close() {
	// A socket folder outside the home would otherwise be left for ever. One that is not empty stays.
	_ = os.Remove(c.home.socketDir())
	c.folder.Close()
}

// clusterMajor returns the version that made the cluster at path, or zero if there is no cluster.
func clusterMajor(path string) (int, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	text, err := os.ReadFile(filepath.Join(path, "PG_VERSION"))
	if err != nil {
		return 0, fmt.Errorf("read the version of the existing data: %w", err)
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || major <= 0 {
		return 0, fmt.Errorf("%s holds no version that Custody can run", filepath.Join(path, "PG_VERSION"))
	}
	return major, nil
}

// create builds the cluster under another name and renames it, so that one which exists is whole.
func (c *cluster) create(ctx context.Context) error {
	staging := c.home.join(stagingName)
	if err := removeStaging(ctx, staging); err != nil {
		return err
	}
	if err := c.account.makePrivateDir(staging); err != nil {
		return err
	}
	c.logger.Info("creating the private Postgres", "dir", string(c.home), "programs", c.bin)
	// Trust is safe because the socket's folder admits only the account and root.
	initdb, err := spawn(c.command("initdb", "--pgdata", c.childPath(staging), "--username", superuser,
		"--encoding=UTF8", "--locale=C", "--auth-local=trust", "--auth-host=reject", "--no-instructions"), c.logger)
	if err != nil {
		return err
	}
	select {
	case <-initdb.exited:
	case <-ctx.Done():
		return errors.Join(ctx.Err(), initdb.stop())
	}
	if initdb.err != nil {
		return initdb.failure()
	}
	if err := os.Rename(staging, c.home.join(clusterName)); err != nil {
		return err
	}
	return c.folder.Sync()
}

// removeStaging clears what an interrupted first start left, whose initdb may still be writing.
func removeStaging(ctx context.Context, path string) error {
	for {
		err := os.RemoveAll(path)
		if !errors.Is(err, syscall.ENOTEMPTY) {
			return err
		}
		if err := sleep.For(ctx, retryInterval); err != nil {
			return err
		}
	}
}

// command prepares one of the programs. It gets none of our environment, which
// holds credentials, and its own process group, so that Ctrl-C reaches only us
// and the database is still there while we shut down.
func (c *cluster) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(c.bin, program), args...)
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TZ=UTC"}
	cmd.ExtraFiles = []*os.File{c.folder}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: c.account.credential()}
	stopWithParent(cmd.SysProcAttr)
	return cmd
}

// childPath returns the name by which a child reaches path. Another account
// enters the home through the descriptor that it inherits, so the folders
// above can stay closed to everyone but root.
func (c *cluster) childPath(path string) string {
	inside, ok := strings.CutPrefix(path, string(c.home)+"/")
	if !ok || !c.account.isOtherUser() {
		return path
	}
	return filepath.Join(inheritedHome(c.home), inside)
}
