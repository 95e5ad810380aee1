package projections_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/logs"
	"github.com/custody/custody/internal/detection/watch"
	"github.com/custody/custody/internal/intel/stix"
)

func watchedIndicator(name, pattern, more string) string {
	return fmt.Sprintf(`{"type":"indicator","id":"indicator--%s","pattern_type":"stix","pattern":"[%s]"%s}`, name, pattern, more)
}

func (s *site) head() int64 {
	return must(s.queries.MomentAt(s.Context(), time.Now().Add(time.Hour))).Sequence
}

// watch matches lines of text against what was live at a sequence.
func (s *site) watch(tenant string, sequence int64, lines ...string) []watch.Seen {
	var segment bytes.Buffer
	cutter := logs.NewCutter(strings.NewReader(strings.Join(lines, "\n")), logs.Lines, 1<<20)
	defer cutter.Close()
	if !cutter.More() || cutter.WriteSegment(&segment) != nil {
		s.Fatal(cutter.Err())
	}
	var records logs.Reader
	records.Reset(segment.Bytes(), logs.Source{})
	set, judge, err := s.queries.Watch(s.Context(), tenant, sequence)
	return must(must(watch.Pass{Set: set, Judge: judge}, err).Run(s.Context(), &records)).Seen
}

func TestRecordsMeetWhatWasLiveAtTheirSequence(t *testing.T) {
	s := newSite(t)
	lines := []string{"a.evil.example", "ok.evil.example", "from 198.51.100.7", "late.example", "old.example", "other.example", "10.0.0.1"}
	expect := func(sequence int64, want ...string) {
		t.Helper()
		var got []string
		for _, seen := range s.watch("acme", sequence, lines...) {
			got = append(got, fmt.Sprint(seen.Value, " ", seen.Count, " ", seen.Indicator.ID))
		}
		if !slices.Equal(got, want) {
			t.Errorf("at %d: got %q, want %q", sequence, got, want)
		}
	}
	const evil = "domain-name:value = 'evil.example'"
	s.ingest("globex", watchedIndicator("other", "domain-name:value = 'other.example'", ""))
	s.ingest("acme",
		watchedIndicator("z", evil, `,"modified":"2020-01-01T00:00:00Z"`),
		watchedIndicator("range", "ipv4-addr:value ISSUBSET '198.51.100.0/24'", ""),
		watchedIndicator("expired", "domain-name:value = 'old.example'", `,"valid_until":"2020-01-01T00:00:00Z"`),
		watchedIndicator("private", "ipv4-addr:value = '10.0.0.1'", ""))
	first := s.head()
	const inRange, late = "198.51.100.0/24 1 indicator--range", "late.example 1 indicator--late"
	expect(first, "evil.example 2 indicator--z", inRange)

	s.ingest("acme", watchedIndicator("a", evil, ""), watchedIndicator("late", "domain-name:value = 'late.example'", ""))
	second := s.head()
	expect(second, "evil.example 2 indicator--z", inRange, late)

	s.ingest("acme", watchedIndicator("z", evil, `,"modified":"2021-01-01T00:00:00Z","revoked":true`))
	s.append("acme", events.AllowlistAdded{EntryID: uuid.NewString(), Values: []string{"ok.evil.example", "198.51.100.7"}, Count: 2})
	expect(s.head(), "evil.example 1 indicator--a", late)

	// The index has moved on, and another process loads its own.
	for _, s = range []*site{s, s.process()} {
		expect(first, "evil.example 2 indicator--z", inRange)
		expect(second, "evil.example 2 indicator--z", inRange, late)
	}
}

func TestAMatchHasItsIndicatorsMarkingAndFirstArrival(t *testing.T) {
	s := newSite(t)
	const amber = `,"object_marking_refs":["marking-definition--f88d31f6-486f-44da-b317-01333bde0b82"]`
	before := time.Now().Truncate(time.Second)
	s.ingest("acme", watchedIndicator("a", "url:value = 'http://files.example/a'", amber))
	seen := s.watch("acme", s.head(), "GET http://files.example/a?b")
	if len(seen) != 1 || seen[0].Indicator.TLP != stix.Amber || seen[0].Indicator.KnownSince.Before(before) {
		t.Errorf("%+v", seen)
	}
}
