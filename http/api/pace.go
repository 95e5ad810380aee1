package api

import (
	"net/http"
	"time"

	"github.com/custody/custody/internal/platform/input"
)

// pace holds one transfer to a minimum rate. Waiting for the client spends credit and bytes earn it,
// up to the stall limit, so a fast start buys no long trickle. The server's own delays cost nothing.
type pace struct {
	stall  time.Duration
	rate   input.Size
	credit time.Duration
}

// transfer runs one read or write under a deadline.
func (p *pace) transfer(deadline func(time.Time), move func([]byte) (int, error), data []byte) (int, error) {
	start := time.Now()
	deadline(start.Add(p.credit))
	n, err := move(data)
	earned := time.Duration(n) * time.Second / time.Duration(p.rate)
	p.credit = min(p.credit-time.Since(start)+earned, p.stall)
	return n, err
}

// readBy and writeBy set the connection's deadlines; the zero time lifts one. They fail only once it is gone.
func (c *Call) readBy(t time.Time)  { _ = http.NewResponseController(c.Writer).SetReadDeadline(t) }
func (c *Call) writeBy(t time.Time) { _ = http.NewResponseController(c.Writer).SetWriteDeadline(t) }

// LimitUnreadBodies bounds the wait for a body that no handler reads, which net/http would drain for ever.
func (room *Capacity) LimitUnreadBodies(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength != 0 {
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(room.pace.stall)) // as in readBy
		}
		next.ServeHTTP(w, r)
	})
}
