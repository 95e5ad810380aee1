package outbound

import (
	"context"
	"io"
	"time"

	"github.com/custody/custody/internal/platform/input"
)

// deadlines end a call that takes too long in all, or in which the server is silent for too long.
type deadlines struct {
	ctx            context.Context
	cancel         context.CancelCauseFunc
	whole, silence *time.Timer
	patience       time.Duration
}

func startDeadlines(ctx context.Context, timeout time.Duration) *deadlines {
	d := &deadlines{patience: min(maxSilence, timeout/2)}
	d.ctx, d.cancel = context.WithCancelCause(ctx)
	d.whole = time.AfterFunc(timeout, func() {
		d.cancel(Failf("the server is too slow: its answer took more than %v (--outbound-timeout)", timeout))
	})
	d.silence = time.AfterFunc(d.patience, func() {
		d.cancel(Failf("the server is too slow: it sent nothing for %v", d.patience))
	})
	return d
}

func (d *deadlines) end() {
	d.whole.Stop()
	d.silence.Stop()
	d.cancel(nil)
}

// body gives io.EOF only at the end of an answer that is whole and within its limit.
type body struct {
	*deadlines
	sent        io.ReadCloser
	seen, limit input.Size
}

func (b *body) Read(p []byte) (int, error) {
	// The time between two reads is the reader's, and not the server's.
	b.silence.Reset(b.patience)
	n, err := b.sent.Read(p)
	b.silence.Stop()
	b.seen += input.Size(n)
	switch {
	case b.seen > b.limit:
		return 0, tooLarge(b.limit)
	case err == nil || err == io.EOF:
		return n, err
	case b.ctx.Err() != nil:
		return n, context.Cause(b.ctx)
	}
	return n, Failf("the answer was cut short or damaged after %d bytes", int64(b.seen))
}

func (b *body) Close() error {
	defer b.end()
	return b.sent.Close()
}

func tooLarge(limit input.Size) error {
	return Failf("the answer is larger than the limit of %v", limit)
}
