package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/custody/custody/internal/platform/sleep"
)

const maxRestartDelay = 10 * time.Second

// Options says where a private Postgres lives.
type Options struct {
	// Dir holds the data, the socket and the lock. It is made if missing.
	Dir string
	// BinDir holds initdb and postgres. If empty, they are searched for.
	BinDir string
	// Logger may be nil.
	Logger *slog.Logger
}

// Private is a running private Postgres, our own or another process's.
type Private struct {
	url string

	// The rest is set only for the owner.
	cancel  context.CancelFunc
	stopped chan struct{}
	stopErr error // set before stopped is closed
}

// Start returns once the server in opts.Dir accepts connections. It runs the
// server, unless another live process does: then it attaches to that one, which
// lasts as long as its owner. ctx bounds only the start; Stop ends the server.
func Start(ctx context.Context, opts Options) (*Private, error) {
	if opts.Logger == nil {
		opts.Logger = slog.New(slog.DiscardHandler)
	}
	p, err := start(ctx, opts)
	if err != nil {
		return nil, fmt.Errorf("start the private Postgres in %s: %w", opts.Dir, err)
	}
	return p, nil
}

func start(ctx context.Context, opts Options) (*Private, error) {
	h, err := makeHome(opts.Dir)
	if err != nil {
		return nil, err
	}
	// The lock is tried again after the server has answered, in case its owner was just dying.
	answered := false
	for attempt := 0; ; attempt++ {
		lock, err := h.tryLock()
		switch {
		case err != nil:
			return nil, err
		case lock != nil:
			return startAsOwner(ctx, h, lock, opts)
		case answered:
			return &Private{url: h.url()}, nil
		}
		refusal := ping(ctx, h.url())
		answered = refusal == nil
		if !answered && attempt == 0 {
			opts.Logger.Info("waiting for the private Postgres of another process", "dir", string(h))
		}
		if err := sleep.For(ctx, retryInterval); err != nil {
			return nil, errors.Join(fmt.Errorf("wait for the process that owns it: %w", err), refusal)
		}
	}
}

func ping(ctx context.Context, url string) error {
	ctx, cancel := context.WithTimeout(ctx, defaultConnectTimeout)
	defer cancel()
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}

// startAsOwner runs the server, and holds lock until the server has stopped.
func startAsOwner(ctx context.Context, h home, lock *os.File, opts Options) (*Private, error) {
	c, err := openCluster(ctx, h, opts.BinDir, opts.Logger)
	if err != nil {
		lock.Close()
		return nil, err
	}
	server, err := c.serve(ctx)
	if err != nil {
		c.close()
		lock.Close()
		return nil, err
	}
	serverCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	p := &Private{url: h.url(), cancel: cancel, stopped: make(chan struct{})}
	go func() {
		p.stopErr = supervise(serverCtx, c, server)
		c.close()
		lock.Close()
		close(p.stopped)
	}()
	return p, nil
}

// supervise keeps a server running until ctx ends, then stops it.
func supervise(ctx context.Context, c *cluster, server *process) error {
	for server != nil {
		select {
		case <-ctx.Done():
			return server.stop()
		case <-server.exited:
			c.logger.Error("the private Postgres died; restarting it", "error", server.failure())
			server = restart(ctx, c)
		}
	}
	return nil
}

// restart tries until it succeeds, since a full disk may be cleared. It returns nil if ctx ends first.
func restart(ctx context.Context, c *cluster) *process {
	for delay := retryInterval; sleep.For(ctx, delay) == nil; delay = min(2*delay, maxRestartDelay) {
		server, err := c.serve(ctx)
		if err == nil {
			c.logger.Info("the private Postgres is back")
			return server
		}
		if ctx.Err() == nil {
			c.logger.Error("the private Postgres did not restart", "error", err)
		}
	}
	return nil
}

// URL returns the connection string, which is the same for every process and across restarts.
func (p *Private) URL() string { return p.url }

// Owned reports whether this process runs the server.
func (p *Private) Owned() bool { return p.cancel != nil }

// Stop shuts an owned server down and waits for it, ending open sessions. It
// does nothing to another process's server, and may be called more than once.
func (p *Private) Stop() error {
	if !p.Owned() {
		return nil
	}
	p.cancel()
	<-p.stopped
	return p.stopErr
}
