package queries

import (
	"context"
	"fmt"
	"slices"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
)

// reversedEvents bounds how many events are held at once, since the log is read forwards only.
const reversedEvents = 64

// HistoryBefore is [Queries.History] newest first: up to limit events between two sequences, both left out.
func (q *Queries) HistoryBefore(
	ctx context.Context, by auth.Principal, only HistoryFilter, after, before int64, limit int,
) (HistoryPage, error) {
	p := pager{search: newSearch(by, only), limit: limit, room: historyBytes, HistoryPage: HistoryPage{Reached: before}}
	for p.Reached-1 > after {
		wanted := p.limit - len(p.Events) + 1
		p.search.before = p.Reached
		found, err := read(ctx, q, anyTenant, func(v view) (spanSearch, error) { return v.locate(ctx, p.search, after, wanted) })
		if err != nil {
			return HistoryPage{}, err
		}
		for _, s := range found.spans {
			s.From = max(s.From, after+1)
			if err := q.readSpanBackwards(ctx, &p, s, found.parked); err != nil || p.More {
				return p.HistoryPage, asFault(err)
			}
		}
		if len(found.spans) < wanted {
			break
		}
	}
	return p.HistoryPage, nil
}

func (q *Queries) readSpanBackwards(ctx context.Context, p *pager, s span, parked []int64) error {
	for p.Reached > s.From {
		to := min(s.To, p.Reached-1)
		n := min(to-s.From+1, int64(p.limit+1), reversedEvents)
		var run []events.Stored
		for record, err := range q.log.Read(ctx, s.Stream, s.Revision+to-n+1-s.First, int(n)) {
			if err != nil {
				return err
			}
			run = append(run, record.Stored)
		}
		if int64(len(run)) != n {
			return fmt.Errorf("the log lacks event %d, which the read models place in %s", to, s.Stream)
		}
		for _, stored := range slices.Backward(run) {
			if err := p.consider(stored, s, parked); err != nil || p.More {
				return err
			}
		}
	}
	return nil
}
