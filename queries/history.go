package queries

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/sleep"
)

// A page ends early once it holds this much data, or has passed over this many events that do not match.
const (
	historyBytes  = 8 << 20
	historyMisses = 50_000
)

// A follower catches up in small pages, since it holds one for as long as its client takes to read it.
// Few followers read at once, so that a crowd of them leaves the log to everyone else.
const (
	followedEvents   = 500
	followedBytes    = 128 << 10
	readingFollowers = 8
)

// followerShare spaces the queries of all followers together, since every event wakes each of them.
const followerShare = 5 * time.Millisecond

// HistoryEvent is one event of the log.
type HistoryEvent struct {
	Sequence, Revision    int64
	Stream, ID, Type      string
	Time                  time.Time
	Actor                 auth.Actor
	Tenant, CorrelationID string
	// Data is as stored, less what is confidential. It is nil if nothing of it can be shown.
	Data []byte
	// Parked is set if the read models could not apply it.
	Parked bool
}

// HistoryFilter selects events. Since and Until are inclusive.
type HistoryFilter struct {
	// Type may lack its version, and Stream its prefix. Actor is an id or a name.
	Type, Stream, Actor, Subject string
	Since, Until                 *time.Time
}

// HistoryPage is a run of events, in the order that they were asked for.
type HistoryPage struct {
	Events []HistoryEvent
	// Reached is the sequence to go on from, and More says whether there is a reason to yet.
	Reached int64
	More    bool
}

// History returns up to limit events after a sequence: in tenant default the installation's, elsewhere the tenant's own.
func (q *Queries) History(ctx context.Context, by auth.Principal, only HistoryFilter, after int64, limit int) (HistoryPage, error) {
	return q.fillHistoryPage(ctx, pager{search: newSearch(by, only), limit: limit, room: historyBytes, HistoryPage: HistoryPage{Reached: after}})
}

func (q *Queries) fillHistoryPage(ctx context.Context, p pager) (HistoryPage, error) {
	for {
		// One event more than fits tells a full page from the last.
		wanted := p.limit - len(p.Events) + 1
		// A tenant that a parked event blocks must still be able to see that event.
		found, err := read(ctx, q, anyTenant, func(v view) (spanSearch, error) { return v.locate(ctx, p.search, p.Reached, wanted) })
		if err != nil {
			return HistoryPage{}, err
		}
		for _, s := range found.spans {
			if err := q.readSpan(ctx, &p, s, found.parked); err != nil || p.More {
				return p.HistoryPage, asFault(err)
			}
		}
		if len(found.spans) < wanted {
			p.Reached = max(p.Reached, found.head)
			return p.HistoryPage, nil
		}
	}
}

// FollowHistory yields the events after a sequence, and then each new one, until the context ends or a read fails.
func (q *Queries) FollowHistory(ctx context.Context, by auth.Principal, only HistoryFilter, after int64) iter.Seq2[HistoryEvent, error] {
	return func(yield func(HistoryEvent, error) bool) {
		q.followers.Add(1)
		defer q.followers.Add(-1)
		for {
			advanced := q.progress.Advanced()
			page, err := q.followedPage(ctx, newSearch(by, only), after)
			if err != nil {
				yield(HistoryEvent{}, err)
				return
			}
			for _, e := range page.Events {
				if !yield(e, nil) {
					return
				}
			}
			after = page.Reached
			if page.More {
				continue
			}
			select {
			case <-advanced:
			case <-ctx.Done():
				return
			}
			if sleep.For(ctx, time.Duration(q.followers.Load()-1)*followerShare) != nil {
				return
			}
		}
	}
}

func (q *Queries) followedPage(ctx context.Context, s search, after int64) (HistoryPage, error) {
	if err := q.following.Acquire(ctx, 1); err != nil {
		return HistoryPage{}, err
	}
	defer q.following.Release(1)
	return q.fillHistoryPage(ctx, pager{search: s, limit: followedEvents, room: followedBytes, HistoryPage: HistoryPage{Reached: after}})
}

// pager is a page while it is being filled.
type pager struct {
	HistoryPage
	search                     search
	limit, room, bytes, misses int
}

// readSpan adds the span's matching events to the page, and sets More when the page can take no further one.
func (q *Queries) readSpan(ctx context.Context, p *pager, s span, parked []int64) error {
	for p.Reached < s.To {
		from := max(s.From, p.Reached+1)
		n := min(s.To-from+1, int64(p.limit+1))
		for record, err := range q.log.Read(ctx, s.Stream, s.Revision+from-s.First, int(n)) {
			if err != nil {
				return err
			}
			if err := p.consider(record.Stored, s, parked); err != nil || p.More {
				return err
			}
		}
		if p.Reached != from+n-1 {
			return fmt.Errorf("the log lacks event %d, which the read models place in %s", from+n-1, s.Stream)
		}
	}
	return nil
}

// consider adds an event of the span if it matches and fits, and sets More when the page is to end.
func (p *pager) consider(stored events.Stored, s span, parked []int64) error {
	sequence := s.First + stored.Revision - s.Revision
	recorded, _ := events.Decode(stored) // one that does not decode is still history, and is parked
	if !p.search.matches(recorded, s.Arrival) {
		p.misses++
	} else if p.More = len(p.Events) == p.limit || p.bytes >= p.room; p.More {
		return nil
	} else if err := p.add(sequence, recorded, slices.Contains(parked, sequence)); err != nil {
		return err
	}
	p.Reached = sequence
	p.More = p.misses >= historyMisses
	return nil
}

func (p *pager) add(sequence int64, e events.Recorded, parked bool) error {
	data, err := shownData(e, p.search.tenant == anyTenant)
	p.bytes += len(data)
	p.Events = append(p.Events, HistoryEvent{
		Sequence: sequence, Revision: e.Revision, Stream: e.Stream, ID: e.ID.String(), Type: e.Type, Time: e.Time,
		Actor: auth.Actor(e.Actor), Tenant: e.Tenant, CorrelationID: e.CorrelationID, Data: data, Parked: parked,
	})
	return err
}

// shownData withholds from a tenant what does not decode, since nothing can then be redacted.
func shownData(e events.Recorded, seesAll bool) ([]byte, error) {
	if confidential, ok := e.Event.(events.Confidential); ok && !seesAll {
		return events.Marshal(confidential.Redacted())
	}
	if e.Event == nil && (!seesAll || !jsontext.Value(e.Data).IsValid()) {
		return nil, nil
	}
	return e.Data, nil
}

// search is a filter in the form that the index holds.
type search struct {
	HistoryFilter
	tenant string
	// types are the stored names that Type stands for.
	types []string
	// before, unless it is 0, keeps the search below this sequence and turns it newest first.
	before int64
}

func newSearch(by auth.Principal, only HistoryFilter) search {
	s := search{HistoryFilter: only, tenant: by.Tenant}
	if by.Tenant == auth.DefaultTenant {
		s.tenant = anyTenant
	}
	s.Type, s.Actor = strings.ToLower(strings.TrimSpace(s.Type)), strings.TrimSpace(s.Actor)
	s.Subject, s.Stream = strings.TrimSpace(s.Subject), strings.TrimSpace(s.Stream)
	if s.Stream != "" {
		s.Stream = events.StreamPrefix + strings.TrimPrefix(s.Stream, events.StreamPrefix)
	}
	if s.Type != "" {
		s.types = slices.DeleteFunc(events.Types(), func(name string) bool {
			return name != s.Type && name[:strings.LastIndexByte(name, '.')] != s.Type
		})
	}
	return s
}

// matches judges what can differ between the events of one append; the index has judged the rest.
// An arrival is known to concern the subject, even where its event quotes only the start of a long id.
func (s search) matches(e events.Recorded, arrival bool) bool {
	if s.Type != "" && !slices.Contains(s.types, e.Type) {
		return false
	}
	return s.Subject == "" || arrival || e.Event != nil &&
		slices.ContainsFunc(e.Event.Subjects(), func(id string) bool { return strings.EqualFold(id, s.Subject) })
}
