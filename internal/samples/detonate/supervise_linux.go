package detonate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/custody/custody/internal/platform/capped"
)

const (
	watchEvery = 20 * time.Millisecond
	// startWithin bounds runsc's own start, which is not charged to the sample.
	startWithin = 30 * time.Second
	// endWithin is how long runsc has to clear up after its sandbox is killed.
	endWithin = 3 * time.Second
)

// supervise runs a bundle within the limits, and returns when every process of the sandbox has gone.
func (g *gvisor) supervise(ctx context.Context, b *bundle, timeout time.Duration) (runResult, error) {
	// The signal that makes runsc die with the server is sent when the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	log, logWriter, err := os.Pipe()
	if err != nil {
		return runResult{}, setupError(err)
	}
	defer log.Close()
	stderr := capped.Buffer{Limit: maxText}
	cmd := g.command(b, logWriter, &stderr)
	err = cmd.Start()
	logWriter.Close()
	if err != nil {
		return runResult{}, setupError(err)
	}

	r := run{
		trace: newTrace(), kernel: kernel{pidFile: b.path("pid")},
		exited: make(chan struct{}), traced: make(chan struct{}), stopReason: make(chan string, 1),
	}
	defer r.kernel.release()
	go func() {
		defer close(r.exited)
		_ = cmd.Wait() // the status is read below
	}()
	go r.readTrace(log)

	stopped, err := g.watch(ctx, &r, timeout)
	r.end(cmd.Process, log)
	if stopped == "" && len(r.stopReason) > 0 {
		stopped = <-r.stopReason
	}
	return runResult{r.trace, stopped, cmd.ProcessState.ExitCode(), stderr.String()}, err
}

func (g *gvisor) command(b *bundle, log *os.File, stderr io.Writer) *exec.Cmd {
	cmd := exec.Command(g.runsc,
		"--root="+b.path("state"), "--network=none", "--ignore-cgroups",
		// As root, runsc runs the sandbox as nobody, which it cannot do when rootless.
		fmt.Sprintf("--rootless=%t", os.Geteuid() != 0),
		"--strace", "--strace-syscalls="+tracedCalls(), "--debug-log=/dev/fd/3", "--debug-log-format=json",
		"run", "--bundle="+b.folder, "--pid-file="+b.path("pid"), filepath.Base(b.folder))
	cmd.Env = []string{}
	cmd.ExtraFiles = []*os.File{log}
	// All three are pipes: as root, runsc gives them to the sandbox's user, and would do that to /dev/null itself.
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tickingReader{}, io.Discard, stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	cmd.WaitDelay = endWithin
	return cmd
}

// run is a sandbox in progress.
type run struct {
	trace      *trace // follow's, until traced is closed
	kernel     kernel
	exited     chan struct{} // closed when runsc has ended
	traced     chan struct{} // closed when no process holds the log open
	stopReason chan string   // why the trace wants the sample stopped
}

func (r *run) readTrace(log io.Reader) {
	defer close(r.traced)
	if reason := r.trace.read(log); reason != "" {
		r.stopReason <- reason
	}
	_, _ = io.Copy(io.Discard, log) // runsc cannot end while it is blocked on its log
}

// watch returns when the sample has ended, or with the reason to end it.
func (g *gvisor) watch(ctx context.Context, r *run, timeout time.Duration) (stopped string, err error) {
	deadline := time.NewTimer(startWithin)
	defer deadline.Stop()
	tick := time.NewTicker(watchEvery)
	defer tick.Stop()
	for {
		select {
		case <-r.exited:
			return "", nil
		case <-ctx.Done():
			return "", ctx.Err()
		case reason := <-r.stopReason:
			return reason, nil
		case <-deadline.C:
			if r.kernel.process == nil {
				return "", errors.New("the sandbox did not start in time")
			}
			return fmt.Sprintf("it reached the time limit of %s", timeout), nil
		case <-tick.C:
		}
		if r.kernel.process == nil {
			if !r.kernel.find() {
				continue
			}
			deadline.Reset(timeout)
		}
		if used, err := r.kernel.memory(); err != nil {
			return "", err
		} else if used > g.memory {
			return fmt.Sprintf("it passed the memory limit of %s", g.memory), nil
		}
	}
}

// end kills gVisor's kernel, and so the sample, which leaves runsc to reap its children. If there is no kernel yet or
// runsc hangs, runsc is killed, and its children die with it.
func (r *run) end(runsc *os.Process, log *os.File) {
	if r.kernel.process != nil && r.kernel.process.Kill() == nil {
		select {
		case <-r.exited:
		case <-time.After(endWithin):
		}
	}
	_ = runsc.Kill() // fails only if it has ended
	<-r.exited
	select {
	case <-r.traced:
	case <-time.After(endWithin):
		log.Close()
		<-r.traced
	}
}

// tickingReader is the supervisor's input: a line now and then.
type tickingReader struct{}

func (tickingReader) Read(p []byte) (int, error) {
	time.Sleep(50 * time.Millisecond)
	return copy(p, "\n"), nil
}
