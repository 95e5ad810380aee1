// Package searchserver runs OpenSearch on loopback, as the SIEM of a test.
package searchserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/custody/custody/internal/platform/sleep"
)

// ErrMissing is the reason to skip a test.
var ErrMissing = errors.New("OpenSearch is not installed: run .ci/install-opensearch, which needs micromamba")

const (
	startLimit = 10 * time.Minute
	nobody     = 65534

	settings = `
discovery.type: single-node
network.host: 127.0.0.1
http.port: 0
transport.port: 0
node.portsfile: true
cluster.routing.allocation.disk.threshold_enabled: false
`
	javaOptions = "-Xms512m\n-Xmx512m\n-XX:+UseSerialGC\n-XX:TieredStopAtLevel=1\n-Djava.io.tmpdir=${OPENSEARCH_TMPDIR}\n" +
		"-javaagent:agent/opensearch-agent.jar\n"
)

// Server is one node, without security, in a temporary folder.
type Server struct {
	URL string

	cmd   *exec.Cmd
	home  string
	ended chan struct{}
}

// Start returns once the node answers. Without OpenSearch it is [ErrMissing].
func Start(ctx context.Context) (*Server, error) {
	prefix, err := findInstalled()
	if err != nil {
		return nil, err
	}
	s := &Server{ended: make(chan struct{})}
	if s.home, err = os.MkdirTemp("", "custody-opensearch-"); err != nil {
		return nil, err
	}
	if err := s.launch(prefix); err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.home))
	}
	if err := s.await(ctx); err != nil {
		log, _ := os.ReadFile(filepath.Join(s.home, "log"))
		s.Close()
		return nil, fmt.Errorf("OpenSearch did not become ready: %w\n%s", err, log[max(0, len(log)-4096):])
	}
	return s, nil
}

// findInstalled looks in the .tools folder of the checkout.
func findInstalled() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if found, _ := filepath.Glob(filepath.Join(dir, ".tools/opensearch-*")); len(found) > 0 {
			return found[len(found)-1], nil
		}
	}
	return "", ErrMissing
}

// launch gives the node a home of its own, since it writes there and will not run as root.
func (s *Server) launch(prefix string) error {
	err := errors.Join(
		os.CopyFS(s.home, os.DirFS(filepath.Join(prefix, "libexec/opensearch"))),
		os.MkdirAll(filepath.Join(s.home, "plugins"), 0o755),
		os.WriteFile(filepath.Join(s.home, "config/opensearch.yml"), []byte(settings), 0o644),
		os.WriteFile(filepath.Join(s.home, "config/jvm.options"), []byte(javaOptions), 0o644),
	)
	if err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(s.home, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	s.cmd = exec.Command(filepath.Join(s.home, "bin/opensearch"))
	s.cmd.Dir, s.cmd.Stdout, s.cmd.Stderr = s.home, log, log
	s.cmd.Env = []string{"PATH=/usr/bin:/bin", "OPENSEARCH_JAVA_HOME=" + filepath.Join(prefix, "lib/jvm"), "OPENSEARCH_TMPDIR=" + s.home}
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if os.Geteuid() == 0 {
		s.cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		err = filepath.WalkDir(s.home, func(path string, _ os.DirEntry, _ error) error { return os.Lchown(path, nobody, nobody) })
	}
	if err == nil {
		err = s.cmd.Start()
	}
	if err == nil {
		go func() {
			_ = s.cmd.Wait() // its log says more
			close(s.ended)
		}()
	}
	return err
}

func (s *Server) await(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for {
		if ports, _ := os.ReadFile(filepath.Join(s.home, "logs/http.ports")); len(ports) > 0 {
			s.URL = "http://" + strings.TrimSpace(string(ports))
			if s.Call(ctx, http.MethodGet, "/_cluster/health?wait_for_status=yellow", "") == nil {
				return nil
			}
		}
		select {
		case <-s.ended:
			return errors.New("it has ended")
		default:
		}
		if err := sleep.For(ctx, 200*time.Millisecond); err != nil {
			return err
		}
	}
}

// Call makes a request, which must succeed.
func (s *Server) Call(ctx context.Context, method, path, body string) error {
	request, err := http.NewRequestWithContext(ctx, method, s.URL+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	said, err := io.ReadAll(answer.Body)
	if answer.StatusCode/100 != 2 || strings.Contains(string(said), `"errors":true`) {
		return fmt.Errorf("%s %s: %s: %.1000s", method, path, answer.Status, said)
	}
	return err
}

// Index stores records, each one line of JSON, so that the next search finds them.
func (s *Server) Index(ctx context.Context, index string, records ...string) error {
	const action = "{\"index\":{}}\n"
	return s.Call(ctx, http.MethodPost, "/"+index+"/_bulk?refresh=true", action+strings.Join(records, "\n"+action)+"\n")
}

// Close stops the node and removes what it kept.
func (s *Server) Close() {
	// Nothing that it holds is wanted, so it need not end in order.
	_ = syscall.Kill(-s.cmd.Process.Pid, syscall.SIGKILL)
	<-s.ended
	_ = os.RemoveAll(s.home)
}
