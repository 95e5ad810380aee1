package api

import (
	"fmt"
	"net/http"
	"time"

	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/platform/limiter"
)

// Load says which bound a route's calls count against.
type Load int

const (
	// Ordinary calls count only as requests.
	Ordinary Load = iota
	// Upload streams a large body into storage.
	Upload
	// Export builds a large answer, such as a whole dossier.
	Export
	// Login hashes a password.
	Login
	// Vital calls are never refused for want of room: the probes and the kill switch.
	Vital
)

// Limits say how much a server takes on at once. Uploads, exports and bytes are for one tenant, and all have a quarter more.
type Limits struct {
	// Requests bounds reads, writes and uploads each by themselves, so that a flood of one leaves room for the others.
	Requests                          int
	Uploads, Exports, Logins, Streams int
	// JSONBytes bounds the large JSON requests in memory, and AnswerBytes the large values that await their readers.
	JSONBytes, AnswerBytes input.Size
	// QueueWait is how long a call waits for its turn.
	QueueWait time.Duration
	// A client that falls Stall behind MinRate, in bytes a second, is cut off.
	Stall   time.Duration
	MinRate input.Size
}

// Capacity is the room that a server's calls share.
type Capacity struct {
	reads, writes, uploadRequests, logins, streams *limiter.Limiter
	uploads, exports, json, answers                *limiter.PerTenant
	pace                                           pace
}

// NewCapacity returns the room that the limits allow, all of it free.
func NewCapacity(l Limits) *Capacity {
	count := func(n int, of, setting string) *limiter.Limiter {
		return limiter.New(int64(n), l.QueueWait, fmt.Sprint(n, " ", of), setting)
	}
	perTenant := func(n int, of, setting string) *limiter.PerTenant {
		return limiter.NewPerTenant(int64(n), l.QueueWait, fmt.Sprint(n, " ", of), setting)
	}
	bytes := func(n input.Size, of, setting string) *limiter.PerTenant {
		return limiter.NewPerTenant(int64(n), l.QueueWait, fmt.Sprintf("%s of %s", n, of), setting)
	}
	return &Capacity{
		reads:          count(l.Requests, "reads", "--max-requests"),
		writes:         count(l.Requests, "writes", "--max-requests"),
		uploadRequests: count(l.Requests, "unanswered uploads", "--max-requests"),
		logins:         count(l.Logins, "logins", "--max-logins"),
		streams:        count(l.Streams, "streams", "--max-streams"),
		uploads:        perTenant(l.Uploads, "uploads", "--max-uploads"),
		exports:        perTenant(l.Exports, "exports", "--max-exports"),
		json:           bytes(l.JSONBytes, "JSON requests", "--max-json-memory"),
		answers:        bytes(l.AnswerBytes, "unread answers", "--max-answer-memory"),
		pace:           pace{stall: l.Stall, rate: l.MinRate, credit: l.Stall},
	}
}

// permits is the room that one call has taken.
type permits struct{ request, json, load limiter.Permit }

// acquireRequest counts the call as a request. It comes before admission, which already costs a query.
func (c *Call) acquireRequest() (err error) {
	switch room := c.api.Capacity; {
	case c.route.Load == Vital:
	case c.route.Load == Upload:
		c.permits.request, err = room.uploadRequests.TryAcquire(1)
	case c.route.Method == http.MethodGet:
		c.permits.request, err = room.reads.TryAcquire(1)
	default:
		c.permits.request, err = room.writes.TryAcquire(1)
	}
	return err
}

// awaitTurn comes after admission and after a JSON body, so that neither a stranger nor a slow login keeps others waiting.
func (c *Call) awaitTurn() (err error) {
	switch room := c.api.Capacity; c.route.Load {
	case Upload:
		c.permits.load, err = room.uploads.Acquire(c, c.By.Tenant, 1)
	case Export:
		c.permits.load, err = room.exports.Acquire(c, c.By.Tenant, 1)
	case Login:
		c.permits.load, err = room.logins.Acquire(c, 1)
	case Ordinary, Vital:
	}
	return err
}

// Uploaded gives the next upload its turn. A handler calls it before it waits for a job.
func (c *Call) Uploaded() { c.permits.load.Release() }

// releaseAll gives back all that the call holds, and bounds the sending of what is still buffered.
func (c *Call) releaseAll() {
	c.permits.load.Release()
	c.permits.json.Release()
	c.permits.request.Release()
	c.writeBy(time.Now().Add(c.api.Capacity.pace.stall))
}
