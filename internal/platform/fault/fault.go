// Package fault is the one error type that a caller may be shown.
//
// A fault's message is a sentence that names the field and the cause, and is
// safe to send. Every other error is internal: it is logged, never sent.
package fault

import (
	"errors"
	"fmt"
)

// Kind says what the caller can do about a fault. Each API maps kinds to statuses once.
type Kind int

// The kinds of fault.
const (
	KindInternal Kind = iota
	KindInvalid
	KindUnauthenticated
	KindForbidden
	KindNotFound
	KindConflict
	KindStale
	KindTooLarge
	KindThrottled
	KindUnavailable
	KindGone
)

// Error is a refusal with a message for the caller.
type Error struct {
	Kind    Kind
	Message string
	// Cause is for the server's log only.
	Cause error
}

func (e *Error) Error() string {
	if e.Cause != nil {
		return e.Message + ": " + e.Cause.Error()
	}
	return e.Message
}

func (e *Error) Unwrap() error { return e.Cause }

// KindOf returns the kind of the first fault in err's chain, or KindInternal.
func KindOf(err error) Kind {
	if f, ok := errors.AsType[*Error](err); ok {
		return f.Kind
	}
	return KindInternal
}

// Message returns what a caller may be told about err.
func Message(err error) string {
	if f, ok := errors.AsType[*Error](err); ok {
		return f.Message
	}
	return "internal error; the server's log has the cause"
}

// Invalid refuses a malformed body or parameter.
func Invalid(format string, args ...any) error { return newf(KindInvalid, format, args...) }

// Unauthenticated refuses a missing or wrong credential.
func Unauthenticated(format string, args ...any) error {
	return newf(KindUnauthenticated, format, args...)
}

// Forbidden refuses a known caller who lacks a right.
func Forbidden(format string, args ...any) error { return newf(KindForbidden, format, args...) }

// NotFound answers for what does not exist, and for what belongs to another tenant.
func NotFound(format string, args ...any) error { return newf(KindNotFound, format, args...) }

// Gone answers for what has been erased.
func Gone(format string, args ...any) error { return newf(KindGone, format, args...) }

// Conflict refuses what the present state does not allow.
func Conflict(format string, args ...any) error { return newf(KindConflict, format, args...) }

// Stale refuses a write whose precondition names an older state.
func Stale(format string, args ...any) error { return newf(KindStale, format, args...) }

// TooLarge refuses input past a limit. The message names the limit.
func TooLarge(format string, args ...any) error { return newf(KindTooLarge, format, args...) }

// Throttled refuses a caller who should slow down.
func Throttled(format string, args ...any) error { return newf(KindThrottled, format, args...) }

// Unavailable reports a store that is down or behind. The same request may succeed later.
func Unavailable(cause error, format string, args ...any) error {
	return &Error{Kind: KindUnavailable, Message: fmt.Sprintf(format, args...), Cause: cause}
}

func newf(kind Kind, format string, args ...any) error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}
