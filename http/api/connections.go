package api

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
)

// LimitConnections bounds a server's connections. Past the limit each new one closes the one that has gone
// longest without a call. Refusing the new one instead would let idle connections lock out the kill switch.
func LimitConnections(server *http.Server, limit int) {
	all := &connections{limit: limit, open: map[net.Conn]*connection{}}
	server.ConnContext = all.add
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			all.mu.Lock()
			defer all.mu.Unlock()
			delete(all.open, conn)
		}
	}
}

type connections struct {
	limit int
	// clock orders the uses of connections.
	clock atomic.Int64
	mu    sync.Mutex
	open  map[net.Conn]*connection
}

type connection struct {
	clock       *atomic.Int64
	calls, used atomic.Int64
}

type connectionKey struct{}

func (all *connections) add(ctx context.Context, conn net.Conn) context.Context {
	added := &connection{clock: &all.clock}
	added.used.Store(all.clock.Add(1))
	all.mu.Lock()
	defer all.mu.Unlock()
	all.open[conn] = added
	if len(all.open) > all.limit {
		all.closeIdlest(conn)
	}
	return context.WithValue(ctx, connectionKey{}, added)
}

// closeIdlest closes the newest connection only if every other has a call under way.
func (all *connections) closeIdlest(newest net.Conn) {
	idlest, since := newest, all.open[newest].used.Load()
	for conn, c := range all.open {
		if used := c.used.Load(); used < since && c.calls.Load() == 0 {
			idlest, since = conn, used
		}
	}
	delete(all.open, idlest)
	if secure, ok := idlest.(*tls.Conn); ok {
		idlest = secure.NetConn() // a TLS farewell can block
	}
	_ = idlest.Close() // it may have closed by itself
}

// markBusy keeps a request's connection open until markIdle. The connection is nil on a server without the limit.
func markBusy(r *http.Request) *connection {
	c, _ := r.Context().Value(connectionKey{}).(*connection)
	if c != nil {
		c.calls.Add(1)
	}
	return c
}

func (c *connection) markIdle() {
	if c != nil {
		c.used.Store(c.clock.Add(1))
		c.calls.Add(-1)
	}
}
