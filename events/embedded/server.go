// Package embedded is the default event store: the part of EventStoreDB's Streams
// service that Custody uses (append, read, subscribe), served over one Postgres table
// on a Unix socket that only this user can reach.
//
// It guarantees that:
//
//   - an acknowledged append is on disk;
//   - events become visible in the order of their positions, so no reader skips one;
//   - any number of processes can serve the same database;
//   - an idle subscription costs no query, and a slow one holds no connection;
//   - it serves again, with no restart, once Postgres does.
//
// Where the protocol leaves a choice it takes the one that is harder on the client, so
// that what works here works against EventStoreDB. All else answers Unimplemented.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"
	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"
)

// Option adjusts a [Server].
type Option func(*settings)

type settings struct {
	name         string
	poll         time.Duration
	interceptors []grpc.StreamServerInterceptor
}

// WithPollInterval sets how often the server looks for appends by other processes
// whose notification it missed. The default is one second.
func WithPollInterval(d time.Duration) Option {
	return func(s *settings) { s.poll = d }
}

// WithApplicationName sets the name under which Postgres lists the server's connections.
func WithApplicationName(name string) Option {
	return func(s *settings) { s.name = name }
}

// WithInterceptor wraps every call, to observe it or to make it fail.
func WithInterceptor(i grpc.StreamServerInterceptor) Option {
	return func(s *settings) { s.interceptors = append(s.interceptors, i) }
}

// Server is a running event store.
type Server struct {
	socket  *socket
	pool    *pgxpool.Pool
	grpc    *grpc.Server
	stop    context.CancelFunc
	running sync.WaitGroup
	closing sync.Once
}

// Start creates the log's table if it is missing, and serves it until [Server.Close].
// The context bounds only the start.
func Start(ctx context.Context, postgresURL string, logger *slog.Logger, opts ...Option) (*Server, error) {
	set := settings{name: "custody event log", poll: time.Second}
	for _, opt := range opts {
		opt(&set)
	}
	pool, err := openPool(ctx, postgresURL, set.name)
	if err != nil {
		return nil, fmt.Errorf("embedded event store: %w", err)
	}
	head, err := prepareTable(ctx, pool)
	if err != nil {
		pool.Close()
		return nil, fmt.Errorf("embedded event store: prepare the table: %w", err)
	}
	sock, err := listen()
	if err != nil {
		pool.Close()
		return nil, fmt.Errorf("embedded event store: %w", err)
	}

	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	s := &Server{socket: sock, pool: pool, grpc: newGRPC(set), stop: stop}
	origin, hub := uuid.NewString(), newHub(head)
	writer := &writer{pool: pool, hub: hub, origin: origin, queue: make(chan *request)}
	watcher := &watcher{pool: pool, hub: hub, origin: origin, poll: set.poll, logger: logger}
	streams.RegisterStreamsServer(s.grpc, &service{pool: pool, hub: hub, writer: writer})

	s.running.Go(func() { writer.run(life) })
	s.running.Go(func() { watcher.run(life) })
	s.running.Go(func() {
		if err := s.grpc.Serve(sock.listener); err != nil && !errors.Is(err, grpc.ErrServerStopped) {
			logger.Error("the embedded event store stopped serving", "error", err)
		}
	})
	return s, nil
}

func newGRPC(set settings) *grpc.Server {
	return grpc.NewServer(
		grpc.ChainStreamInterceptor(set.interceptors...),
		grpc.WaitForHandlers(true),
		// A new goroutine for each call would grow its stack each time.
		grpc.NumStreamWorkers(64),
		// The client pings every ten seconds, which gRPC's default policy punishes by hanging up.
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
		// A whole append fits in the window, so the client never waits for credit.
		grpc.StaticStreamWindowSize(2*maxAppendBytes),
		grpc.StaticConnWindowSize(16*maxAppendBytes),
		grpc.ReadBufferSize(256<<10),
		grpc.WriteBufferSize(256<<10),
	)
}

// URL is the address to give to the client.
func (s *Server) URL() string {
	return s.socket.url()
}

// Close drops every call and removes the socket. An append in flight lands whole or not at all.
func (s *Server) Close() (err error) {
	s.closing.Do(func() {
		s.grpc.Stop()
		s.stop()
		s.running.Wait()
		s.pool.Close()
		err = s.socket.remove()
	})
	return err
}
