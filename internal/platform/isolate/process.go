package isolate

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/custody/custody/internal/platform/capped"
)

// process is the parent's view of one child.
type process struct {
	cmd      *exec.Cmd
	conn     *net.UnixConn
	stderr   capped.Buffer
	exited   chan struct{}
	busyTime time.Duration
}

// start returns a child that is confined and prepared. Its errors are never faults: no request is to blame.
func start(ctx context.Context, o Options) (*process, error) {
	var setup bytes.Buffer
	err := gob.NewEncoder(&setup).Encode(childConfig{
		Setup: o.Setup, Readable: o.Readable, Program: o.Program,
		Memory: o.Limits.Memory, CPU: startTimeout + maxBusyTime + o.Limits.Time,
	})
	if err != nil {
		return nil, err
	}
	p, err := spawn(o.Binary, o.Task)
	if err != nil {
		return nil, fmt.Errorf("starting a confined process for %s: %w", o.Task, err)
	}
	limits := Limits{Time: startTimeout, Memory: o.Limits.Memory, Output: maxErrorBytes}
	answer, err := p.ask(ctx, Request{Body: setup.Bytes()}, limits)
	if err == nil && answer.kind == kindAnswer && len(o.Program) > 0 {
		answer, err = p.prepareProgram(ctx, o.Setup, limits)
	}
	switch {
	case IsFault(err):
		answer.body = []byte(err.Error())
	case err != nil:
		return nil, err
	case answer.kind == kindAnswer:
		p.busyTime = 0
		return p, nil
	}
	p.stop()
	return nil, fmt.Errorf("starting a confined process for %s: %s", o.Task, answer.body)
}

func spawn(binary, task string) (*process, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	p := &process{cmd: exec.Command(binary, childFlag, task), exited: make(chan struct{})}
	if p.conn, err = connect(ours); err != nil {
		return nil, err
	}
	p.cmd.Env = childEnvironment()
	p.cmd.Dir = "/"
	p.stderr.Limit = maxErrorBytes
	p.cmd.Stderr = &p.stderr
	p.cmd.ExtraFiles = []*os.File{theirs}
	p.cmd.SysProcAttr = childAttributes()

	started := make(chan error)
	go func() {
		// The kernel kills the child when the thread that started it ends, so that thread is held.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.exited)
		err := p.cmd.Start()
		started <- err
		if err == nil {
			_ = p.cmd.Wait() // the outcome stays in ProcessState
		}
	}()
	if err := <-started; err != nil {
		p.conn.Close()
		return nil, err
	}
	return p, nil
}

// childEnvironment allows one arena: in a build with cgo, each of the C library's would take 64 MiB of the allowance.
func childEnvironment() []string { return []string{"GOMAXPROCS=1", "MALLOC_ARENA_MAX=1"} }

func socketPair() (ours, theirs *os.File, err error) {
	// No other child may be started between making the sockets and marking them.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return os.NewFile(uintptr(fds[0]), "child"), os.NewFile(uintptr(fds[1]), "parent"), nil
}

// ask sends one request and reads its answer. After an error the child has ended.
func (p *process) ask(ctx context.Context, request Request, limits Limits) (frame, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limits.Time, fmt.Errorf("%w (%s)", ErrTime, limits.Time))
	defer cancel()
	disarm := context.AfterFunc(ctx, p.kill)

	began := time.Now()
	var answer frame
	err := send(p.conn, frame{kind: kindRequest, body: request.Body, file: request.File})
	var outErr error
	for err == nil && outErr == nil {
		if answer, err = receiveAnswer(p.conn, limits.Output); err != nil || answer.kind != kindOutput {
			break
		}
		outErr = request.output(answer.body)
	}
	p.busyTime += time.Since(began)

	inTime := disarm()
	if inTime && err == nil && outErr == nil {
		return answer, nil
	}
	p.stop()
	switch {
	case !inTime:
		return frame{}, context.Cause(ctx)
	case outErr != nil:
		return frame{}, outErr
	case errors.Is(err, errTooLong):
		return frame{}, fmt.Errorf("%w (%d bytes)", ErrOutput, limits.Output)
	}
	return frame{}, exitError(p.cmd.ProcessState, p.stderr.String(), limits)
}

func (r Request) output(piece []byte) error {
	if r.Out == nil {
		return fmt.Errorf("%w (none was asked for)", ErrOutput)
	}
	_, err := r.Out.Write(piece)
	return err
}

// exitError reads what the runtime printed: Go has no exit status of its own for a lack of memory.
func exitError(state *os.ProcessState, message string, limits Limits) error {
	for _, marker := range []string{
		"out of memory", "cannot allocate memory", "stack overflow", "pthread_create failed",
		"Could not allocate memory", "Cannot allocate memory", "std::bad_alloc", // the words of programs in C and C++
		"failed to allocate", "address space collisions", // the race detector's words
	} {
		if strings.Contains(message, marker) {
			return fmt.Errorf("%w (%d MiB)", ErrMemory, limits.Memory>>20)
		}
	}
	line, _, _ := strings.Cut(message, "\n")
	return fmt.Errorf("%w (%s): %q", ErrCrashed, state, line)
}

func (p *process) alive() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	p.conn.Close()
}

func (p *process) stop() {
	p.kill()
	<-p.exited
}

// maxErrorBytes bounds what is kept of a child's error or standard error.
const maxErrorBytes = 4096
