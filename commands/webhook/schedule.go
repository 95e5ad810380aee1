package webhook

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/custody/custody/internal/detection/notice"
	"github.com/custody/custody/internal/platform/sleep"
)

const (
	// lookPause spaces the looks at the tables, however fast events come.
	lookPause = 500 * time.Millisecond
	// errorPause follows a failure of Custody's own stores.
	errorPause = 5 * time.Second
	idlePause  = time.Hour
)

// Run delivers messages until the context ends. Any number of processes may run it.
// Advanced returns a channel that is closed when the tables next move.
func (s *Sender) Run(ctx context.Context, advanced func() <-chan struct{}, logger *slog.Logger) {
	var rounds sync.WaitGroup
	defer rounds.Wait()
	var busy sync.Map
	pauseAfter := func(err error) {
		if err != nil && ctx.Err() == nil {
			logger.Warn("webhooks could not be served, and will be tried again", "error", err)
			_ = sleep.For(ctx, errorPause) // the loop sees the context's end
		}
	}
	start := func(w notice.Waiting) {
		if _, underWay := busy.LoadOrStore(w.WebhookID, true); !underWay {
			rounds.Go(func() {
				defer busy.Delete(w.WebhookID)
				pauseAfter(s.round(ctx, w.Tenant, w.WebhookID))
			})
		}
	}
	for sleep.For(ctx, lookPause) == nil {
		moved := advanced()
		waiting, err := s.Tables.WaitingWebhooks(ctx)
		if err != nil {
			pauseAfter(err)
			continue
		}
		wait := idlePause
		for _, w := range waiting {
			until := time.Until(w.At)
			if until <= 0 {
				start(w)
			}
			wait = min(wait, until)
		}
		select {
		case <-moved:
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}
