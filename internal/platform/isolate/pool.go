package isolate

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"
)

const (
	defaultIdle = time.Minute
	// startTimeout bounds a child's start, its Handler included.
	startTimeout = 30 * time.Second
	// maxBusyTime is how much work a child does before it is replaced. The kernel counts processor time over
	// a process's whole life, so only a life of known length can be given a limit that it cannot lift.
	maxBusyTime = 30 * time.Second
)

// Options describe a pool.
type Options struct {
	// Task names a Handler in the table given to Main, and Setup is passed to it.
	Task  string
	Setup []byte
	// Program, if set, is the absolute path and the arguments of a program that a child becomes once it is
	// confined, and Task is only its name. It reads requests on its standard input, Setup first, and answers each
	// on its standard output. A message is one byte (1 for a request, 2 for an answer), the body's length in four
	// bytes, big-endian, and the body. It must end when its input does.
	Program []string
	// Readable lists the absolute paths of the files and folders that a child may read.
	Readable []string
	Limits   Limits
	// Slots is the greatest number of children. The default is 1.
	Slots int
	// Idle is how long a child without work is kept. The default is a minute.
	Idle time.Duration
	// Binary is the program to run as the child. The default is this one.
	Binary string
	Logger *slog.Logger
}

// Pool runs requests in children that it starts when they are needed. It is safe for concurrent use.
type Pool struct {
	options  Options
	slots    chan struct{}
	lifetime context.Context
	cancel   context.CancelFunc
	closing  sync.Once

	mu   sync.Mutex
	idle []idleProcess
}

type idleProcess struct {
	*process
	timer *time.Timer
}

// NewPool starts no process.
func NewPool(o Options) (*Pool, error) {
	if o.Limits.Time <= 0 || o.Limits.Memory <= 0 || o.Limits.Output <= 0 {
		return nil, fmt.Errorf("task %q needs limits for time, memory and output", o.Task)
	}
	if o.Binary == "" {
		var err error
		if o.Binary, err = ownBinary(); err != nil {
			return nil, fmt.Errorf("finding this program: %w", err)
		}
	}
	o.Idle = cmp.Or(o.Idle, defaultIdle)
	if gaps := Unconfined(); len(gaps) > 0 {
		cmp.Or(o.Logger, slog.Default()).Warn("this system cannot fully confine untrusted work",
			"task", o.Task, "unconfined", gaps)
	}
	p := &Pool{options: o, slots: make(chan struct{}, max(o.Slots, 1))}
	p.lifetime, p.cancel = context.WithCancel(context.Background())
	return p, nil
}

// Do waits for a slot and returns a child's answer. If ctx ends first, the child is killed.
func (p *Pool) Do(ctx context.Context, request Request) (answer []byte, err error) {
	err = p.Hold(ctx, func(ctx context.Context, child *Child) (err error) {
		answer, err = child.Ask(ctx, request)
		return err
	})
	return answer, err
}

// Hold waits for a slot and lends one child to work, for requests that build on each other. The context that
// work is given also ends when the pool is closed.
func (p *Pool) Hold(ctx context.Context, work func(context.Context, *Child) error) error {
	if p.lifetime.Err() != nil {
		return ErrClosed
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(p.lifetime, func() { cancel(ErrClosed) })()

	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	process, err := p.acquire(ctx)
	if err != nil {
		return err
	}
	child := &Child{process, p.options.Limits}
	err = work(ctx, child)
	if child.Spent() {
		child.End()
	} else {
		p.pushIdle(process)
	}
	return err
}

// Close fails the requests in flight with ErrClosed, and returns when every child has ended.
func (p *Pool) Close() {
	p.closing.Do(func() {
		p.cancel()
		for range cap(p.slots) {
			p.slots <- struct{}{}
		}
		for child := p.popIdle(); child != nil; child = p.popIdle() {
			child.stop()
		}
	})
}

func (p *Pool) acquire(ctx context.Context) (*process, error) {
	for child := p.popIdle(); child != nil; child = p.popIdle() {
		if child.alive() {
			return child, nil
		}
		child.stop()
	}
	return start(ctx, p.options)
}

// popIdle takes the child that worked last, so that those a burst left over can end.
func (p *Pool) popIdle() *process {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	last := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	last.timer.Stop()
	return last.process
}

func (p *Pool) pushIdle(child *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, idleProcess{child, time.AfterFunc(p.options.Idle, func() { p.stopIfIdle(child) })})
}

// stopIfIdle ends a child, unless it has just been given work.
func (p *Pool) stopIfIdle(child *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.idle, func(r idleProcess) bool { return r.process == child }); i >= 0 {
		p.idle = slices.Delete(p.idle, i, i+1)
		child.stop()
	}
}
