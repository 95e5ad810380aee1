// Package litewitness runs a real witness on loopback, behind a relay that counts its calls and can play an outage.
package litewitness

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/custody/custody/internal/platform/sleep"
	"github.com/custody/custody/internal/testkit/harness"
)

const startLimit = time.Minute

// ErrMissing says that litewitness has not been built.
var ErrMissing = errors.New("litewitness is not built: run .ci/install-litewitness")

var loggedKey = regexp.MustCompile(`vkey="?([^\s"]+)`)

// Witness is one process of litewitness, with a key of its own.
type Witness struct {
	// URL is the relay's, and Key the witness's verifier key.
	URL, Key string
	// Answered counts the calls that the witness has answered.
	Answered atomic.Int64
	// Silent makes the relay take calls and never answer them.
	Silent atomic.Bool

	programs, dir string
	stops         []func()
}

// Start returns once the witness listens. It knows no log until it is told to [Witness.Admit] one.
func Start(ctx context.Context, name string) (*Witness, error) {
	tools, err := harness.InModule(ctx, ".tools")
	if err != nil {
		return nil, err
	}
	built, _ := filepath.Glob(filepath.Join(tools, "litewitness-*", "witnessctl"))
	if len(built) == 0 {
		return nil, ErrMissing
	}
	// A socket's path must be short, which a test's own folder is not.
	dir, err := os.MkdirTemp("", "witness-")
	if err != nil {
		return nil, err
	}
	w := &Witness{programs: filepath.Dir(built[len(built)-1]), dir: dir}
	w.stops = append(w.stops, func() { _ = os.RemoveAll(dir) })
	if err := w.start(ctx, name); err != nil {
		w.Stop()
		return nil, err
	}
	return w, nil
}

// Flag is the value of --witness.
func (w *Witness) Flag() string { return w.URL + "=" + w.Key }

// Admit has the witness accept the log of a verifier key.
func (w *Witness) Admit(ctx context.Context, logKey string) error {
	logKey = strings.TrimSpace(logKey)
	origin, _, _ := strings.Cut(logKey, "+")
	for _, args := range [][]string{{"add-log"}, {"add-key", "-key", logKey}} {
		if said, err := w.command(ctx, "witnessctl", append(args, "-origin", origin)...).CombinedOutput(); err != nil {
			return fmt.Errorf("witnessctl %s: %w\n%s", args[0], err, said)
		}
	}
	return nil
}

// Stop ends the witness, and removes its state.
func (w *Witness) Stop() {
	for _, stop := range slices.Backward(w.stops) {
		stop()
	}
	w.stops = nil
}

func (w *Witness) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, filepath.Join(w.programs, program), append(args, "-db", filepath.Join(w.dir, "db"))...)
}

func (w *Witness) start(ctx context.Context, name string) error {
	socket := filepath.Join(w.dir, "agent")
	fingerprint, err := w.serveKey(ctx, socket)
	if err != nil {
		return err
	}
	free, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	address := free.Addr().String()
	w.relay(address)
	free.Close()

	var log harness.Output
	process := w.command(ctx, "litewitness", "-name", name, "-ssh-agent", socket, "-key", fingerprint, "-listen", address)
	process.Stderr = &log
	if err := process.Start(); err != nil {
		return err
	}
	w.stops = append(w.stops, func() {
		_ = process.Process.Kill() // it fails only if the process has ended
		_ = process.Wait()
	})
	starting, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for sleep.For(starting, 20*time.Millisecond) == nil {
		key := loggedKey.FindStringSubmatch(log.String())
		if key == nil {
			continue
		}
		if conn, err := new(net.Dialer).DialContext(starting, "tcp", address); err == nil {
			w.Key = key[1]
			return conn.Close()
		}
	}
	return fmt.Errorf("litewitness did not start:\n%s", log.Tail())
}

// serveKey is the ssh-agent in which litewitness wants its key.
func (w *Witness) serveKey(ctx context.Context, socket string) (fingerprint string, err error) {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return "", err
	}
	public, err := ssh.NewPublicKey(private.Public())
	if err != nil {
		return "", err
	}
	keys := agent.NewKeyring()
	if err := keys.Add(agent.AddedKey{PrivateKey: private}); err != nil {
		return "", err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
	if err != nil {
		return "", err
	}
	w.stops = append(w.stops, func() { listener.Close() })
	go func() {
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			_ = agent.ServeAgent(keys, conn) // it ends, always with an error, when litewitness does
		}
	}()
	return ssh.FingerprintSHA256(public), nil
}

func (w *Witness) relay(address string) {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	proxy.Transport = &http.Transport{DisableKeepAlives: true}
	relay := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, r *http.Request) {
		if w.Silent.Load() {
			_, _ = io.Copy(io.Discard, r.Body) // only then is the caller's leaving noticed
			<-r.Context().Done()
			return
		}
		proxy.ServeHTTP(answer, r)
		w.Answered.Add(1)
	}))
	w.URL = relay.URL
	w.stops = append(w.stops, func() {
		relay.CloseClientConnections()
		relay.Close()
	})
}
