// Package isolate does untrusted work in re-executed children of this binary.
//
// Work that loops, exhausts memory or stack, crashes or answers at too great a length fails its own request
// and no other: the child is replaced. A child has a bare environment and ends with its parent. On Linux it
// also has a bounded address space, opens no files but those allowed, and can neither make a socket, start a
// program nor signal or trace another process. What a system cannot enforce is logged by NewPool.
//
// A child may instead become another program: see Options.Program and Run. That one starts no process either, and can
// be replaced by no program but itself.
//
// A child serves many requests, so the requests of one pool are not hidden from code that has taken a child over.
package isolate

import (
	"errors"
	"io"
	"os"
	"time"
)

// Handler prepares a child for its task, given the pool's Setup. It runs once in each child, already confined.
type Handler func(setup []byte) (Serve, error)

// Serve answers one request. Its error reaches the caller as text, and the child lives on.
type Serve func(Request) ([]byte, error)

// Request is one piece of work.
type Request struct {
	Body []byte
	// File is optional. The child gets the access that it was opened with, and shares its offset.
	File *os.File
	// Out is optional. It takes what the child writes to its own Out before it answers: output too large to hold in
	// memory, which Limits.Output does not bound. Its error ends the child, and is the request's.
	Out io.Writer
}

// Limits bound each request.
type Limits struct {
	// Time bounds the wait for the answer, once a child is ready. A child runs on one processor.
	Time time.Duration
	// Memory is the number of bytes by which a child's address space may grow. Go reserves it 64 MiB at a time.
	Memory int64
	// Output is the greatest length of an answer.
	Output int
}

// The faults of a child. Each is returned wrapped, with the limit's value or the start of the child's standard error.
var (
	ErrTime    = errors.New("time limit exceeded")
	ErrMemory  = errors.New("memory limit exceeded")
	ErrOutput  = errors.New("output limit exceeded")
	ErrCrashed = errors.New("the confined process crashed")
)

// ErrClosed is returned by a pool that has been closed.
var ErrClosed = errors.New("the pool of confined processes is closed")

// IsFault reports whether err says that the work itself ended a child.
func IsFault(err error) bool {
	return errors.Is(err, ErrTime) || errors.Is(err, ErrMemory) || errors.Is(err, ErrOutput) || errors.Is(err, ErrCrashed)
}
