package emulate

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
)

// loopback is the only address that a step listens on or connects to.
const loopback = "127.0.0.1"

// listener answers every request with the same marker, and keeps nothing that it is sent.
type listener struct {
	socket net.Listener
	server *http.Server
	marker string
	done   chan struct{}
}

// withListener calls use while a listener is open, whose marker is repeated to size bytes.
func withListener(size int, use func(*listener) error) error {
	socket, err := net.Listen("tcp4", loopback+":0")
	if err != nil {
		return fmt.Errorf("opening the listener: %w", err)
	}
	l := &listener{socket: socket, marker: strings.Repeat(marker, size/len(marker)+1)[:size], done: make(chan struct{})}
	l.server = &http.Server{Handler: l, ReadTimeout: stepLimit, ErrorLog: log.New(io.Discard, "", 0)}
	go func() {
		defer close(l.done)
		_ = l.server.Serve(socket) // a failure shows as the client's
	}()
	defer func() {
		l.server.Close()
		<-l.done
	}()
	return use(l)
}

func (l *listener) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, _ = io.CopyN(io.Discard, r.Body, int64(len(l.marker)))
	fmt.Fprint(w, l.marker)
}

func (t *stepRun) connect(ctx context.Context, l *listener, protocols ...string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp4", l.socket.Addr().String())
	if err != nil {
		return nil, err
	}
	t.recordConnection(conn, protocols)
	t.finding["address"] = conn.RemoteAddr().String()
	return conn, nil
}

// exchange makes one request, and checks that the marker comes back.
// It writes to the connection itself, so that no proxy or redirect can lead elsewhere.
func (t *stepRun) exchange(ctx context.Context, l *listener, method, body string) error {
	request, err := http.NewRequestWithContext(ctx, method,
		"http://"+l.socket.Addr().String()+"/"+marker, strings.NewReader(body))
	if err != nil {
		return err
	}
	conn, err := t.connect(ctx, l, "http")
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err := request.Write(conn); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, int64(len(l.marker))+1))
	if err == nil && string(answer) != l.marker {
		return errors.New("the answer was not the marker")
	}
	return err
}

func (t *stepRun) scanPort(ctx context.Context) error {
	return withListener(len(marker), func(l *listener) error {
		conn, err := t.connect(ctx, l)
		if err != nil {
			return err
		}
		t.finding["open_ports"] = 1
		return conn.Close()
	})
}

func (t *stepRun) download(ctx context.Context) error {
	return withListener(t.Settings[paramBytes], func(l *listener) error {
		if err := t.exchange(ctx, l, http.MethodGet, ""); err != nil {
			return err
		}
		t.finding["bytes_received"] = len(l.marker)
		return t.writeDecoy(downloadedDecoy, l.marker)
	})
}

func (t *stepRun) upload(ctx context.Context) error {
	return withListener(t.Settings[paramBytes], func(l *listener) error {
		if err := t.exchange(ctx, l, http.MethodPost, l.marker); err != nil {
			return err
		}
		t.finding["bytes_sent"] = len(l.marker)
		return nil
	})
}

func (t *stepRun) poll(ctx context.Context) error {
	return withListener(len(marker), func(l *listener) error {
		for made := range t.Settings[paramRequests] {
			if err := t.exchange(ctx, l, http.MethodGet, ""); err != nil {
				t.partial = made > 0
				return err
			}
			t.finding["requests"] = made + 1
		}
		return nil
	})
}
