package webhook

import (
	"slices"
	"testing"
	"time"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/notice"
)

func TestRetriesLastADay(t *testing.T) {
	var total time.Duration
	for _, wait := range retryWaits {
		total += wait
	}
	if total < 24*time.Hour {
		t.Errorf("they last %v", total)
	}
}

func TestWhenARoundStartsAndWhatItSummarises(t *testing.T) {
	now := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	burst := func(event string, count int, first, last time.Duration) notice.Burst {
		return notice.Burst{Event: event, Count: count, First: now.Add(-first), Last: now.Add(-last)}
	}
	growing := notice.Backlog{Bursts: []notice.Burst{burst(notice.AlertOpened, 9, 5*time.Second, 0)}}
	for name, c := range map[string]struct {
		format     string
		backlog    notice.Backlog
		ready      bool
		summarised []string
	}{
		"a program waits for no burst":     {notice.Standard, growing, true, nil},
		"a chat waits while a burst grows": {notice.Slack, growing, false, nil},
		"but not for ever": {
			notice.Slack, notice.Backlog{Bursts: []notice.Burst{burst(notice.AlertOpened, 9, burstWait, 0)}},
			true, []string{notice.AlertOpened},
		},
		"a kill is not lost among alerts": {
			notice.Teams, notice.Backlog{Bursts: []notice.Burst{
				burst(notice.AlertOpened, burstSize+1, burstQuiet, burstQuiet), burst(notice.EngagementKilled, 1, burstQuiet, burstQuiet),
			}},
			true, []string{notice.AlertOpened},
		},
		"another process holds the lease": {notice.Standard, notice.Backlog{BusyUntil: now.Add(time.Second)}, false, nil},
	} {
		w := webhook{WebhookSettings: events.WebhookSettings{Format: c.format, Enabled: true}}
		claim, ready := w.claim(c.backlog, now, time.Minute)
		if ready != c.ready || ready && !slices.Equal(claim.Summarised, c.summarised) {
			t.Errorf("%s: ready is %v, with summaries of %q", name, ready, claim.Summarised)
		}
	}
}
