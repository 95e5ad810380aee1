package eventlog_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/storage/postgres/pgtest"
)

func TestOutageOfTheStore(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for a short run")
	}
	t.Parallel()
	l := newLink(t, serve(t, pgtest.URL(t)))
	outage(t, open(t, l.url), l.cut, l.mend)
}

func TestOutageOfPostgres(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for a short run")
	}
	t.Parallel()
	database := pgtest.URL(t)
	address, err := url.Parse(database)
	check(t, err)
	name := strings.TrimPrefix(address.Path, "/")
	admin, err := pgx.Connect(t.Context(), pgtest.URL(t))
	check(t, err)
	defer admin.Close(t.Context())
	exec := func(sql string, args ...any) {
		_, err := admin.Exec(t.Context(), sql, args...)
		check(t, err)
	}
	outage(t, open(t, serve(t, database)), func() {
		exec("ALTER DATABASE " + name + " ALLOW_CONNECTIONS false")
		exec("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = $1", name)
	}, func() {
		exec("ALTER DATABASE " + name + " ALLOW_CONNECTIONS true")
	})
}

// outage lasts as long as a read is willing to wait, which is five seconds.
func outage(t *testing.T, s *store, begin, end func()) {
	stream, batch := newStream(), batchOf(3)
	one := take(s.Follow(s.ctx, stream, eventlog.NoStream), 3)
	all := take(s.FollowAll(s.ctx, eventlog.Position{}), 3)
	s.append(stream, eventlog.NoStream, batch[:1])
	begin()

	hurried, cancel := context.WithTimeout(s.ctx, 100*time.Millisecond)
	defer cancel()
	started := time.Now()
	_, err := s.Append(hurried, stream, 0, batchOf(1))
	if waited := time.Since(started); !errors.Is(err, context.DeadlineExceeded) || waited > 2*time.Second {
		t.Errorf("a caller in a hurry got %v after %v", err, waited)
	}

	patient := make(chan error)
	go func() {
		_, err := s.Append(s.ctx, stream, 0, batch[1:2])
		patient <- err
	}()
	if _, err := s.Head(s.ctx); !errors.Is(err, eventlog.ErrUnavailable) || s.ctx.Err() != nil {
		t.Errorf("Head gave %v, want unavailable by its own deadline", err)
	}
	end()

	check(t, <-patient)
	s.append(stream, 1, batch[2:])
	s.holds(stream, batch)
	same(t, "the stream", <-one, s.stream(stream))
	same(t, "the whole log", <-all, s.stream(stream))
}

func TestCloseDuringAnOutageReleasesCallers(t *testing.T) {
	t.Parallel()
	l := newLink(t, serve(t, pgtest.URL(t)))
	l.cut()
	s := open(t, l.url)
	followed := take(s.FollowAll(s.ctx, eventlog.Position{}), 1)
	failed := make(chan error)
	go func() {
		_, err := s.Append(s.ctx, newStream(), eventlog.NoStream, batchOf(1))
		failed <- err
	}()
	time.Sleep(100 * time.Millisecond) // Long enough for both to be inside the client.

	started := time.Now()
	check(t, s.Close())
	same(t, "followed", <-followed, nil)
	if err, waited := <-failed, time.Since(started); !errors.Is(err, eventlog.ErrUnavailable) || waited > 5*time.Second {
		t.Errorf("the append gave %v after %v", err, waited)
	}
}

// link is a way to a store's socket that can be cut.
type link struct {
	t           *testing.T
	url, target string
	cut         func()
}

func newLink(t *testing.T, targetURL string) *link {
	target := strings.TrimPrefix(targetURL, "unix://")
	l := &link{t: t, url: "unix://" + filepath.Join(filepath.Dir(target), "link"), target: target}
	l.mend()
	return l
}

func (l *link) mend() {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: strings.TrimPrefix(l.url, "unix://")})
	check(l.t, err)
	ctx, cancel := context.WithCancel(l.t.Context())
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	l.cut = func() {
		_ = listener.Close()
		cancel()
		time.Sleep(100 * time.Millisecond) // The connections close in the background.
	}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			context.AfterFunc(ctx, func() { _ = near.Close() })
			go l.carry(ctx, near)
		}
	}()
}

func (l *link) carry(ctx context.Context, near net.Conn) {
	defer near.Close()
	far, err := new(net.Dialer).DialContext(ctx, "unix", l.target)
	if err != nil {
		return
	}
	defer far.Close()
	go func() { _, _ = io.Copy(near, far) }()
	_, _ = io.Copy(far, near)
}
