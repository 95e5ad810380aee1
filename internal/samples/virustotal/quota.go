package virustotal

import (
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	firstPause   = time.Minute
	longestPause = time.Hour
	day          = 24 * time.Hour
)

// quota decides whether a request may be sent now. It never waits.
type quota struct {
	mu          sync.Mutex
	minute, day window
	pause       time.Duration
	pausedUntil time.Time
	keyRefused  bool
}

// take counts one request, or says why none may be sent.
func (q *quota) take(now time.Time) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.keyRefused:
		return ErrKey
	case now.Before(q.pausedUntil):
		return ErrThrottled
	case q.day.full(now) || q.minute.full(now):
		return ErrQuota
	}
	q.minute.add(now)
	q.day.add(now)
	return nil
}

// observe learns from an answer. After a 429 the pause is what Retry-After
// asks, or else doubles with each 429 that follows a pause.
func (q *quota) observe(now time.Time, answer *http.Response) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch answer.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden:
		q.keyRefused = true
	case http.StatusOK, http.StatusNotFound:
		q.pause = 0
	case http.StatusTooManyRequests:
		if now.Before(q.pausedUntil) {
			return // sent before the pause began
		}
		q.pause = min(max(2*q.pause, firstPause), longestPause)
		q.pausedUntil = now.Add(min(retryAfter(now, answer.Header.Get("Retry-After"), q.pause), day))
	}
}

func retryAfter(now time.Time, header string, otherwise time.Duration) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil && seconds > 0 {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil && at.After(now) {
		return at.Sub(now)
	}
	return otherwise
}

// window allows limit requests in any span of time; a token bucket would allow twice that after a lull.
type window struct {
	limit int
	span  time.Duration
	sent  []time.Time
}

func (w *window) full(now time.Time) bool {
	for len(w.sent) > 0 && now.Sub(w.sent[0]) >= w.span {
		w.sent = w.sent[1:]
	}
	return w.limit > 0 && len(w.sent) >= w.limit
}

func (w *window) add(now time.Time) {
	if w.limit > 0 {
		w.sent = append(w.sent, now)
	}
}
