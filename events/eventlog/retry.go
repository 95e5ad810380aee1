package eventlog

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	firstPause   = 10 * time.Millisecond
	longestPause = time.Second
)

// backoff spaces out attempts. Its zero value is ready to use.
type backoff struct {
	pause time.Duration
}

// wait sleeps, longer each time, and reports whether ctx is still alive.
func (b *backoff) wait(ctx context.Context) bool {
	b.pause = min(max(2*b.pause, firstPause), longestPause)
	// The jitter keeps subscriptions that were dropped together from returning together.
	select {
	case <-time.After(b.pause/2 + rand.N(b.pause/2)):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

// retry calls use until it succeeds, fails in a way that again rejects, or patience runs out.
func retry[T any](
	ctx context.Context, c *connection, patience time.Duration, again func(error) bool,
	use func(context.Context, *esdb.Client) (T, error),
) (T, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errNoAnswer)
	defer cancel()
	var pause backoff
	var earlier error
	for {
		value, err := call(ctx, c, use)
		if err != nil && ctx.Err() != nil && earlier != nil {
			return value, earlier // it says more than an attempt that was cut short
		}
		earlier = err
		if err == nil || !again(err) || !pause.wait(ctx) {
			return value, err
		}
	}
}

var errNoAnswer = errors.New("no answer in time")

// isTransient reports whether another attempt could succeed. The client leaves some
// transient faults unclassified, such as a bare EOF, so this lists the lasting ones.
func isTransient(err error) bool {
	switch status.Code(err) {
	case codes.InvalidArgument, codes.PermissionDenied, codes.Unauthenticated, codes.Unimplemented:
		return false
	default:
		return !errors.Is(err, errClosed) && !badPosition(err) &&
			!hasCode(err, esdb.ErrorCodeWrongExpectedVersion) &&
			!hasCode(err, esdb.ErrorCodeStreamDeleted)
	}
}

// badPosition reports whether a read of the whole log was refused for starting where no event does.
// EventStoreDB has no code for that: it answers Unknown, and names its own result in the text.
func badPosition(err error) bool {
	return status.Code(err) == codes.Unknown && strings.Contains(err.Error(), "ReadAllResult: InvalidPosition")
}

// hadNoEffect reports whether a transient fault stopped a request before it could take effect.
func hadNoEffect(err error) bool {
	return errors.Is(err, errBacklog) || hasCode(err, esdb.ErrorCodeNotLeader)
}

func hasCode(err error, code esdb.ErrorCode) bool {
	e, ok := errors.AsType[*esdb.Error](err)
	return ok && e.IsErrorCode(code)
}

// unavailable flattens err, so that the client's types stay inside this package.
func unavailable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, ctx.Err())
	}
	if status.Code(err) == codes.ResourceExhausted {
		return fmt.Errorf("%w: %w: %s", ErrUnavailable, ErrFull, err.Error())
	}
	return fmt.Errorf("%w: %s", ErrUnavailable, err.Error())
}
