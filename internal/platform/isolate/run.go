package isolate

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/custody/custody/internal/platform/capped"
)

// maxDiagnosticBytes bounds what is kept of a command's standard error.
const maxDiagnosticBytes = 64 << 10

// Command is one run of an ordinary program, confined as [Options.Program] is.
type Command struct {
	// Program is the absolute path and the arguments, and Dir the folder to run in.
	Program []string
	Dir     string
	// Readable lists the absolute paths of the files and folders that it may read.
	Readable []string
	// Input is given only once the memory is bounded, so the program must read it before anything untrusted.
	Input []byte
	// OpensOutput is for a program that writes to /dev/stdout by name. Only Landlock then keeps it from writing files.
	OpensOutput bool
	Limits      Limits
}

// Result is what a program gave that ended by itself.
type Result struct {
	Status         int
	Stdout, Stderr []byte
}

// Run waits for the program's end. A limit that it meets, or a signal that ends it, is a fault; an exit status is not.
func Run(ctx context.Context, c Command) (Result, error) {
	binary, err := ownBinary()
	if err != nil {
		return Result{}, fmt.Errorf("finding this program: %w", err)
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return Result{}, err
	}
	defer theirs.Close()
	conn, err := connect(ours)
	if err != nil {
		return Result{}, err
	}
	defer conn.Close()

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout, stderr := &boundedOutput{limit: c.Limits.Output, stop: stop}, &capped.Buffer{Limit: maxDiagnosticBytes}
	cmd := exec.CommandContext(ctx, binary, childFlag, c.Program[0])
	cmd.Env, cmd.Dir, cmd.SysProcAttr = childEnvironment(), cmp.Or(c.Dir, "/"), childAttributes()
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = stdout, stderr, []*os.File{theirs}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return Result{}, err
	}
	// The kernel kills the child when the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return Result{}, err
	}
	theirs.Close()
	if err := launch(conn, cmd.Process.Pid, c); err != nil {
		stop(fmt.Errorf("starting %s confined: %w", c.Program[0], err))
	}
	limit := time.AfterFunc(c.Limits.Time, func() { stop(fmt.Errorf("%w (%s)", ErrTime, c.Limits.Time)) })
	defer limit.Stop()
	if ctx.Err() == nil {
		_, _ = stdin.Write(c.Input) // a program that does not take it all says why as it ends
		stdin.Close()
	}
	err = cmd.Wait()
	switch {
	case ctx.Err() != nil:
		return Result{}, context.Cause(ctx)
	case cmd.ProcessState == nil:
		return Result{}, err
	case !cmd.ProcessState.Exited():
		return Result{}, exitError(cmd.ProcessState, stderr.String(), c.Limits)
	}
	return Result{Status: cmd.ProcessState.ExitCode(), Stdout: stdout.data, Stderr: stderr.Bytes()}, nil
}

// launch has the child confine itself and become the program, and then bounds the program's memory.
func launch(conn *net.UnixConn, pid int, c Command) error {
	var setup bytes.Buffer
	err := gob.NewEncoder(&setup).Encode(childConfig{
		Program: c.Program, Readable: c.Readable, KeepsStdio: true, OpensOutput: c.OpensOutput,
		CPU: startTimeout + c.Limits.Time*time.Duration(runtime.NumCPU()),
	})
	if err := errors.Join(err, conn.SetDeadline(time.Now().Add(startTimeout))); err != nil {
		return err
	}
	if err := send(conn, frame{kind: kindRequest, body: setup.Bytes()}); err != nil {
		return err
	}
	answer, err := receiveAnswer(conn, maxErrorBytes)
	if err != nil {
		return err
	} else if answer.kind == kindError {
		return errors.New(string(answer.body))
	}
	// The socket closes as the program takes the child's place.
	if _, err := io.Copy(io.Discard, conn); err != nil {
		return err
	}
	return limitProgramMemory(pid, c.Limits.Memory)
}

// boundedOutput stops the program that writes more than the limit.
type boundedOutput struct {
	data  []byte
	limit int
	stop  context.CancelCauseFunc
}

func (b *boundedOutput) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > b.limit {
		b.stop(fmt.Errorf("%w (%d bytes)", ErrOutput, b.limit))
		return 0, ErrOutput
	}
	b.data = append(b.data, p...)
	return len(p), nil
}
