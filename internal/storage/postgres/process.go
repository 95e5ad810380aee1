package postgres

import (
	"fmt"
	"log/slog"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

// process is a child that is running or has run.
type process struct {
	cmd    *exec.Cmd
	output *output
	exited chan struct{}
	err    error // set before exited is closed
}

func spawn(cmd *exec.Cmd, logger *slog.Logger) (*process, error) {
	p := &process{cmd: cmd, output: &output{logger: logger}, exited: make(chan struct{})}
	cmd.Stderr = p.output
	// Backends that outlive a killed server keep its pipe open.
	cmd.WaitDelay = time.Second

	started := make(chan error)
	go func() {
		// The parent-death signal fires when the thread that forked ends, so that thread stays ours.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			p.err = cmd.Wait()
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		if as := cmd.SysProcAttr.Credential; as != nil {
			return nil, fmt.Errorf("run as user %d: %w", as.Uid, err)
		}
		return nil, err
	}
	return p, nil
}

func (p *process) pid() int { return p.cmd.Process.Pid }

func (p *process) name() string { return filepath.Base(p.cmd.Path) }

// failure explains, in its own words, why a process that has exited did so.
func (p *process) failure() error {
	return fmt.Errorf("%s ended with %s and said: %s", p.name(), p.cmd.ProcessState, p.output.tail())
}

// stop asks for a fast shutdown, and insists if that does not come. The
// harsher signals lose nothing that was committed: the next start recovers.
func (p *process) stop() error {
	const patience = time.Minute
	if p.signalAndWait(syscall.SIGINT, patience) {
		return nil
	}
	if !p.signalAndWait(syscall.SIGQUIT, 10*time.Second) {
		p.signalAndWait(syscall.SIGKILL, 10*time.Second)
	}
	return fmt.Errorf("%s did not stop within %s and was forced to", p.name(), patience)
}

func (p *process) signalAndWait(signal syscall.Signal, patience time.Duration) (exited bool) {
	_ = p.cmd.Process.Signal(signal) // fails when the process has ended already
	select {
	case <-p.exited:
		return true
	case <-time.After(patience):
		return false
	}
}
