package harness

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	startLimit = time.Minute
	stopLimit  = 30 * time.Second
	pollEvery  = 10 * time.Millisecond
)

// Server is one `custody serve`, over any number of runs. Its settings may change between two of them.
type Server struct {
	Binary string
	// Data is the data folder. Without a PostgresURL, the private Postgres is in it.
	Data, PostgresURL string
	// Args are further flags of serve, and Env further variables. None of Custody's variables is inherited.
	Args, Env []string
	// Transport carries the clients' requests. Nil is the default one.
	Transport http.RoundTripper
	// Launcher, if set, is a command that ends by becoming the one in its further arguments, as env does.
	Launcher []string

	// Stdout and Log keep what every run wrote to standard output and standard error.
	Stdout, Log Output

	url       atomic.Value // a string, which clients read while the next life starts
	serverRun *serverRun
}

// serverRun is one process. err may be read once ended is closed.
type serverRun struct {
	process *os.Process
	ended   chan struct{}
	err     error
}

// Start starts a process on a free port, and returns once it is ready.
func (s *Server) Start(ctx context.Context) error {
	earlier := len(s.Log.Find("msg", "serving"))
	// The process outlives the context, which bounds only the start.
	cmd := s.command(context.WithoutCancel(ctx), slices.Concat([]string{"serve", "--listen", "127.0.0.1:0"}, s.Args))
	return s.launch(ctx, cmd, func(ctx context.Context) bool { return s.ready(ctx, earlier) })
}

// launch makes the command the next run, and returns once it is ready.
func (s *Server) launch(ctx context.Context, cmd *exec.Cmd, ready func(context.Context) bool) error {
	if s.Running() {
		return fmt.Errorf("the server at %s is already running", s.URL())
	}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &s.Stdout, &s.Log, time.Second
	if err := cmd.Start(); err != nil {
		return err
	}
	l := &serverRun{process: cmd.Process, ended: make(chan struct{})}
	s.serverRun = l
	go func() {
		defer close(l.ended)
		l.err = cmd.Wait()
	}()

	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for !ready(ctx) {
		select {
		case <-l.ended:
			return fmt.Errorf("the server ended while starting: %w\n%s", l.err, s.Log.Tail())
		case <-ctx.Done():
			s.Kill()
			return fmt.Errorf("the server did not become ready: %w\n%s", ctx.Err(), s.Log.Tail())
		case <-time.After(pollEvery):
		}
	}
	return nil
}

func (s *Server) ready(ctx context.Context, earlierRuns int) bool {
	serving := s.Log.Find("msg", "serving")
	if len(serving) == earlierRuns {
		return false
	}
	s.url.Store(serving[earlierRuns]["url"])
	answer, err := s.Client().Do(ctx, http.MethodGet, "/readyz", nil)
	return err == nil && answer.Status == http.StatusOK
}

// Running reports whether a process is alive.
func (s *Server) Running() bool {
	if s.serverRun == nil {
		return false
	}
	select {
	case <-s.serverRun.ended:
		return false
	default:
		return true
	}
}

// Stop asks the process to end, and fails unless it does so cleanly and in time.
func (s *Server) Stop() error {
	if !s.Running() {
		return nil
	}
	_ = s.serverRun.process.Signal(syscall.SIGTERM) // if it has just ended, its status tells how
	select {
	case <-s.serverRun.ended:
	case <-time.After(stopLimit):
		s.Kill()
		return fmt.Errorf("the server did not stop within %s\n%s", stopLimit, s.Log.Tail())
	}
	if s.serverRun.err != nil {
		return fmt.Errorf("the server did not stop cleanly: %w\n%s", s.serverRun.err, s.Log.Tail())
	}
	return nil
}

// Kill ends the process as `kill -9` does, and returns once it is gone.
func (s *Server) Kill() {
	if s.Running() {
		_ = s.serverRun.process.Kill() // it fails only if the process has ended
		<-s.serverRun.ended
	}
}

// Restart is Stop, then Start.
func (s *Server) Restart(ctx context.Context) error {
	if err := s.Stop(); err != nil {
		return err
	}
	return s.Start(ctx)
}

// URL is the address of the latest run.
func (s *Server) URL() string {
	url, _ := s.url.Load().(string)
	return url
}

// PID is the process id of the latest run.
func (s *Server) PID() int { return s.serverRun.process.Pid }

// Signal sends a signal to the latest run, and does not wait for its effect.
func (s *Server) Signal(signal os.Signal) error { return s.serverRun.process.Signal(signal) }

// Run runs another subcommand on the same installation, and returns its standard output.
func (s *Server) Run(ctx context.Context, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := s.command(ctx, args)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("custody %s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(stdout), err
}

func (s *Server) command(ctx context.Context, args []string) *exec.Cmd {
	args = slices.Concat(s.Launcher, []string{s.Binary}, args, []string{"--data", s.Data})
	if s.PostgresURL != "" {
		args = append(args, "--postgres-url", s.PostgresURL)
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), isSetting), s.Env...)
	return cmd
}

func isSetting(variable string) bool {
	return slices.ContainsFunc([]string{
		"CUSTODY_", "INTAKE_", "REDTEAM_", "VIRUSTOTAL_", "CAPE_", "STATIC_ANALYSIS_",
	}, func(prefix string) bool {
		return strings.HasPrefix(variable, prefix)
	})
}

// The credentials that a first start generates.
const (
	AdminPassword = "admin-password"
	IntakeKey     = "intake-api-key"
	RedTeamKey    = "redteam-api-key"
)

// SecretPath is the file of a generated credential.
func (s *Server) SecretPath(name string) string { return filepath.Join(s.Data, "secrets", name) }

// Secret reads a generated credential.
func (s *Server) Secret(name string) (string, error) {
	secret, err := os.ReadFile(s.SecretPath(name))
	return strings.TrimSpace(string(secret)), err
}

// Admin logs in as the first administrator, with the generated password.
func (s *Server) Admin(ctx context.Context) (Client, error) {
	password, err := s.Secret(AdminPassword)
	if err != nil {
		return Client{}, err
	}
	return s.Client().Login(ctx, "admin", password)
}
