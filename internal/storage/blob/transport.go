package blob

import (
	"context"
	"net"
	"net/http"
	"time"
)

// stallLimit is how long a bucket may neither take nor give a byte. A whole
// request has no limit, since a blob may be large and its reader slow.
const stallLimit = 15 * time.Second

func newTransport(stall time.Duration) *http.Transport {
	dialer := net.Dialer{Timeout: stall}
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return watchedConn{conn, stall}, nil
		},
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     stall / 2,
		DisableCompression:  true,
	}
}

// watchedConn fails once nothing has moved for a time.
type watchedConn struct {
	net.Conn
	stall time.Duration
}

func (c watchedConn) Read(data []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(c.stall)); err != nil {
		return 0, err
	}
	return c.Conn.Read(data)
}

// Write also puts off the deadline of the read that waits for the answer.
func (c watchedConn) Write(data []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(c.stall)); err != nil {
		return 0, err
	}
	return c.Conn.Write(data)
}
