package poll

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/custody/custody/internal/intel/feed"
	"github.com/custody/custody/internal/platform/outbound"
)

// maxIdlePages is how many pages in a row may bring nothing new.
const maxIdlePages = 100

// taxiiPlace is the query to go on with.
type taxiiPlace struct {
	query
	// Reached is the newest date added so far. It is set only while the server has more.
	Reached string `json:"reached,omitempty"`
}

// walk reads a collection's pages.
type walk struct {
	source
	batch *batch
	// reached is the newest date added of any page.
	reached   date
	seen      map[xxh3.Uint128]struct{}
	tokens    map[string]bool
	idlePages int
	// stuck is the progress in getting past the date that was reached, at a server that gives no next.
	stuck stuck
}

type stuck struct {
	overlapped bool
	// widest is the size of the largest page, and steps counts the tries at a later date.
	widest, steps int
}

func fetchTAXII(ctx context.Context, s source, place *taxiiPlace) (Result, error) {
	b, err := newBatch(s)
	if err != nil {
		return Result{}, err
	}
	w := &walk{source: s, batch: b, seen: map[xxh3.Uint128]struct{}{}, tokens: map[string]bool{}}
	w.reached = parseDate(cmp.Or(place.Reached, place.AddedAfter))
	more, err := w.read(ctx, place)
	body, err := b.finish(err)
	return Result{Body: body, Format: feed.STIX, More: more}, err
}

// read puts pages in the batch until the server has no more, or the batch is full.
func (w *walk) read(ctx context.Context, place *taxiiPlace) (more bool, _ error) {
	q, began := place.query, w.reached
	p, err := w.page(ctx, q)
	expired := q.Next != "" && isRefused(err)
	if expired {
		q = query{AddedAfter: w.reached.plus(-time.Microsecond)}
		p, err = w.page(ctx, q)
	}
	for ; err == nil; p, err = w.turn(ctx, &q, p) {
		if !w.batch.keep(p.written) {
			if expired && !w.reached.After(began.Time) {
				return false, outbound.Failf(
					"the collection is too large for one poll, and the TAXII server neither keeps its next nor gives a later date to go on from")
			}
			*place = taxiiPlace{query: q, Reached: w.reached.text}
			return true, nil
		}
		w.reach(p.last)
		if !p.more || p.objects == 0 && p.next == "" {
			*place = taxiiPlace{query: query{AddedAfter: w.reached.resumeAt(p.servedAt)}}
			return false, nil
		}
	}
	return false, err
}

// isRefused reports whether the server has found fault with the query itself.
func isRefused(err error) bool {
	status := outbound.Status(err)
	return status/100 == 4 && status != http.StatusTooManyRequests && status != http.StatusUnauthorized
}

func (w *walk) reach(d date) {
	if d.After(w.reached.Time) {
		w.reached, w.stuck = d, stuck{}
	}
}

// turn moves the query on from a page that says there is more, and reads the next.
func (w *walk) turn(ctx context.Context, q *query, p page) (page, error) {
	w.idlePages++
	if p.fresh > 0 {
		w.idlePages = 0
	}
	if w.idlePages >= maxIdlePages {
		return page{}, outbound.Failf("the TAXII server's pages never end: %d in a row brought nothing new", maxIdlePages)
	}
	if p.next != "" && !w.tokens[p.next] {
		// The rest of the query stays: a server counts its next from the first page.
		w.tokens[p.next], q.Next = true, p.next
		return w.page(ctx, *q)
	}
	// The manifest has the date where the header lacks it, or rounds it so that it does not move.
	if p.last.IsZero() || w.stuck.overlapped {
		last, err := w.lastInManifest(ctx, *q)
		if err != nil && p.last.IsZero() {
			return page{}, err
		}
		w.reach(last)
	}
	following, err := w.byDate(p)
	if err != nil {
		return page{}, err
	}
	*q = following
	next, err := w.page(ctx, *q)
	if q.Limit > 0 && isRefused(err) {
		// The server sends no larger page, so the last one stands.
		return page{objects: p.objects, more: true, last: w.reached}, nil
	}
	return next, err
}

// byDate gives the query that follows a page which has no next.
//
// The page may have ended among the objects of one date, so that date is asked for again. If they fill the page, a
// larger one is asked for. Only then is the date passed, in steps, since a server may include it or round it.
func (w *walk) byDate(p page) (query, error) {
	overlap := w.reached.plus(-time.Microsecond)
	steps := []time.Duration{0, time.Microsecond, time.Millisecond, time.Second}
	switch s := &w.stuck; {
	case s.steps > 0:
	case !s.overlapped:
		s.overlapped = true
		return query{AddedAfter: overlap}, nil
	case p.objects > s.widest:
		s.widest = p.objects
		return query{AddedAfter: overlap, Limit: 10 * p.objects}, nil
	case p.objects > 1 && !w.Force:
		return query{}, outbound.Failf("the TAXII server gives no next, and fills its largest page with %d objects that were added by %s, "+
			"so any others of that date cannot be reached: force a poll to go on without them", p.objects, w.reached.text)
	}
	if w.stuck.steps == len(steps) {
		return query{}, outbound.Failf("the TAXII server says that it has more, but gives no next and ignores added_after")
	}
	w.stuck.steps++
	return query{AddedAfter: w.reached.plus(steps[w.stuck.steps-1])}, nil
}
