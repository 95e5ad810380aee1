package postgres

import (
	"context"
	"errors"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/custody/custody/internal/platform/sleep"
)

const (
	pollInterval  = 10 * time.Millisecond
	retryInterval = 100 * time.Millisecond
	// handoverTimeout bounds the wait for an earlier server to finish its last checkpoint and leave.
	handoverTimeout = 2 * time.Minute
)

// serverArgs go on the command line rather than into the cluster, so that a
// new release's settings apply to old data.
func (c *cluster) serverArgs() []string {
	args := []string{"-D", c.childPath(c.home.join(clusterName))}
	for _, setting := range []string{
		"listen_addresses=",
		`unix_socket_directories="` + c.childPath(c.home.socketDir()) + `"`,
		"unix_socket_permissions=0700",
		"port=" + port,
		"max_connections=200", // several processes may share the server

		"fsync=on",

		// The kernel's cache does the rest, and gives its memory back.
		"shared_buffers=64MB",
		"work_mem=8MB",

		// Bulk loads write little WAL and are seldom interrupted by a checkpoint.
		"wal_level=minimal",
		"max_wal_senders=0",
		"max_logical_replication_workers=0",
		"wal_buffers=8MB",
		"max_wal_size=1GB",

		// Queries are short: compiling one costs more than running it.
		"jit=off",
		"random_page_cost=1.1",

		// A statement's error reaches its caller, and must not put users' data in the log.
		"log_min_messages=log",
		"log_min_error_statement=panic",
		"log_checkpoints=off",
		"log_line_prefix=",
	} {
		args = append(args, "-c", setting)
	}
	return args
}

// serve starts the server and returns once it accepts connections. Crash
// recovery takes as long as it takes: only ctx ends that wait.
func (c *cluster) serve(ctx context.Context) (*process, error) {
	deadline := time.Now().Add(handoverTimeout)
	for attempt := 0; ; attempt++ {
		if err := c.account.makePrivateDir(c.home.socketDir()); err != nil {
			return nil, err
		}
		c.evictPredecessor()
		server, err := spawn(c.command("postgres", c.serverArgs()...), c.logger)
		if err != nil {
			return nil, err
		}
		err = c.awaitReady(ctx, server)
		if err == nil {
			return server, nil
		}
		if !blockedByPredecessor(server.output.tail()) || time.Now().After(deadline) {
			return nil, err
		}
		if attempt == 0 {
			c.logger.Info("waiting for the previous private Postgres to finish stopping")
		}
		if interrupted := sleep.For(ctx, retryInterval); interrupted != nil {
			return nil, errors.Join(interrupted, err)
		}
	}
}

// awaitReady reads the pid file, as pg_ctl does: a connection might be answered by a predecessor.
func (c *cluster) awaitReady(ctx context.Context, server *process) error {
	for {
		if pid, status := c.readPidFile(); pid == server.pid() && status == "ready" {
			return nil
		}
		select {
		case <-server.exited:
			return server.failure()
		case <-ctx.Done():
			return errors.Join(ctx.Err(), server.stop())
		case <-time.After(pollInterval):
		}
	}
}

// evictPredecessor clears away a server whose owner died, as our holding the lock proves.
func (c *cluster) evictPredecessor() {
	pid, _ := c.readPidFile()
	if pid <= 0 {
		return
	}
	// What fails here makes Postgres refuse to start, and say why.
	if conn, err := net.DialTimeout("unix", c.home.socket(), time.Second); err == nil {
		conn.Close()
		_ = syscall.Kill(pid, syscall.SIGINT)
	} else if isStalePID(pid) {
		// Postgres would take the pid for a live server. Its check of shared memory still guards the data.
		_ = os.Remove(c.pidFile())
		_ = os.Remove(c.home.socket() + ".lock")
	}
}

func blockedByPredecessor(output string) bool {
	return strings.Contains(output, "lock file") && strings.Contains(output, "already exists") ||
		strings.Contains(output, "pre-existing shared memory block")
}

func (c *cluster) pidFile() string { return c.home.join(clusterName, "postmaster.pid") }

// readPidFile returns zero values for what the server has not written yet.
func (c *cluster) readPidFile() (pid int, status string) {
	const statusLine = 7
	text, err := os.ReadFile(c.pidFile())
	if err != nil {
		return 0, ""
	}
	lines := strings.Split(string(text), "\n")
	pid, _ = strconv.Atoi(lines[0])
	if len(lines) > statusLine {
		status = strings.TrimSpace(lines[statusLine])
	}
	return pid, status
}
