package isolate

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// execProgram confines this process and turns it into the program. It returns only with an error.
func execProgram(conn *net.UnixConn, t childConfig) error {
	// The program inherits from the one thread that starts it.
	runtime.LockOSThread()
	var err error
	if !t.KeepsStdio {
		err = redirectStdio(conn)
	}
	if err == nil {
		err = confineProgram(t)
	}
	if err := errors.Join(err, reply(conn, nil, err)); err != nil {
		return err
	}
	// Each further arena of the C library would take 64 MiB of the allowance.
	return fmt.Errorf("running %s: %w", t.Program[0], syscall.Exec(t.Program[0], t.Program, []string{"MALLOC_ARENA_MAX=1"}))
}

func redirectStdio(conn *net.UnixConn) error {
	socket, err := conn.File()
	if err != nil {
		return err
	}
	defer socket.Close()
	fd := int(socket.Fd())
	return errors.Join(unix.SetNonblock(fd, false), unix.Dup2(fd, unix.Stdin), unix.Dup2(fd, unix.Stdout))
}

// prepareProgram gives a program its setup, and then bounds its memory before it sees any work. The launcher
// cannot do that for it: a Go process is already larger than the limit.
func (p *process) prepareProgram(ctx context.Context, setup []byte, limits Limits) (frame, error) {
	answer, err := p.ask(ctx, Request{Body: setup}, limits)
	if err != nil {
		return frame{}, err
	}
	if err := limitProgramMemory(p.cmd.Process.Pid, limits.Memory); err != nil {
		p.stop()
		return frame{}, fmt.Errorf("limiting a program's memory: %w", err)
	}
	return answer, nil
}
