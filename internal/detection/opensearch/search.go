package opensearch

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/custody/custody/internal/detection/logs"
	"github.com/custody/custody/internal/detection/sighting"
	"github.com/custody/custody/internal/detection/watch"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/outbound"
	"github.com/custody/custody/internal/platform/truncate"
)

const (
	pageSize = 1000
	// keepAlive is how long the cluster waits for the request for the next page.
	keepAlive = "2m"
)

// limits bound what one search asks of a cluster.
type limits struct {
	// readWhole is the most records that are read without narrowing.
	readWhole        int
	records, queries int
}

// Search is a [sighting.SIEM]'s.
func (c Cluster) Search(ctx context.Context, q sighting.Question) (sighting.Answer, error) {
	return c.search(ctx, q, limits{readWhole: 200_000, records: 2_000_000, queries: 5000})
}

// search is the state of one call.
type search struct {
	Cluster
	limits
	pass    watch.Pass
	reader  logs.Reader
	segment []byte
	// read has the records that were matched, since two queries may find one.
	read    map[xxh3.Uint128]struct{}
	fetched int
	answer  sighting.Answer
	places  map[string]int
	// gap is the first reason why something may have been missed.
	gap error
}

func (c Cluster) search(ctx context.Context, q sighting.Question, l limits) (sighting.Answer, error) {
	list := watch.NewList(q.Values)
	s := &search{
		Cluster: c, limits: l, pass: watch.Pass{Set: list.Set(), Judge: list.Judge, TimeField: c.TimeField},
		read: map[xxh3.Uint128]struct{}{}, places: map[string]int{},
	}
	err := s.run(ctx, q)
	return s.answer, cmp.Or(err, s.gap)
}

func (s *search) note(gap error) { s.gap = cmp.Or(s.gap, gap) }

func (s *search) run(ctx context.Context, q sighting.Question) error {
	m, err := s.mappings(ctx)
	if err != nil {
		return err
	}
	dated := m.fields[field{s.TimeField, dates}]
	inSpan := s.span(q, m, dated)
	total, err := s.survey(ctx, inSpan, len(dated) == m.names[s.TimeField])
	if err != nil {
		return err
	}
	if total <= s.readWhole {
		return s.scroll(ctx, inSpan)
	}
	if len(m.unsearchable) > 0 {
		s.note(outbound.Failf("%d records are too many to read, and the mapping hides some or all of %s from a search: "+
			"a span of at most %d is read whole", total, someOf(m.unsearchable), s.readWhole))
	}
	for query := range m.narrow(q.Values) {
		if s.queries--; s.queries < 0 {
			return outbound.Failf("so many values in so many fields take too many queries: sweep for fewer, or over a shorter span")
		}
		if err := s.scroll(ctx, allOf(inSpan, query)); err != nil {
			return err
		}
	}
	return nil
}

func someOf(fields map[string]bool) string {
	const most = 3
	names := slices.Sorted(maps.Keys(fields))
	listed := stix.Printable(truncate.BytesWithEllipsis(strings.Join(names[:min(len(names), most)], ", "), 200))
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", listed, len(names)-most)
	}
	return listed
}

// span returns the query for the records that may be within the question's times. One without a time may be.
// A range on a field that is no date finds nothing, so in such an index the times are compared here.
func (s *search) span(q sighting.Question, m *mappings, dated []string) object {
	all := object{"match_all": object{}}
	if q.Since.IsZero() && q.Until.IsZero() {
		return all
	}
	if m.names[s.TimeField] == 0 {
		s.note(outbound.Failf("no index has the field %s: add the SIEM again with the time_field of its records", s.TimeField))
	}
	if len(dated) < len(m.indexes) {
		s.pass.Wanted = func(at time.Time) bool {
			return at.IsZero() || !at.Before(q.Since) && (q.Until.IsZero() || !at.After(q.Until))
		}
	}
	if len(dated) == 0 {
		return all
	}
	var outside []object
	for side, bound := range map[string]time.Time{"lt": q.Since, "gt": q.Until} {
		if !bound.IsZero() {
			settings := object{side: bound.UTC().Format(time.RFC3339Nano), "format": "strict_date_optional_time_nanos"}
			outside = append(outside, m.only(field{s.TimeField, dates}, object{"range": object{s.TimeField: settings}}))
		}
	}
	return object{"bool": object{"must_not": outside}}
}

// survey counts the records of a query, and notes their span if the cluster can tell it.
func (s *search) survey(ctx context.Context, query object, dated bool) (int, error) {
	body := object{"query": query, "size": 0, "track_total_hits": true}
	if of := (object{"field": s.TimeField}); dated {
		body["aggs"] = object{"first": object{"min": of}, "last": object{"max": of}}
	}
	p, err := s.post(ctx, s.request("", s.Index, "_search"), body)
	if err != nil {
		return 0, err
	}
	s.note(p.partial())
	if first, last := p.Aggregations["first"].Value, p.Aggregations["last"].Value; first != nil && last != nil {
		s.answer.Widen(sighting.Span{First: timeOf(*first), Last: timeOf(*last)})
	}
	return p.Hits.Total.Value, nil
}

// timeOf is zero for a time that JSON cannot hold.
func timeOf(milliseconds float64) time.Time {
	if t := time.UnixMilli(int64(milliseconds)).UTC(); t.Year() > 0 && t.Year() <= 9999 {
		return t
	}
	return time.Time{}
}

// scroll matches every record of a query.
func (s *search) scroll(ctx context.Context, query object) error {
	p, err := s.post(ctx, s.request("scroll="+keepAlive, s.Index, "_search"), object{"query": query, "size": pageSize, "sort": "_doc"})
	scrollID, left := p.ScrollID, p.Hits.Total.Value
	defer func() { s.release(ctx, scrollID) }()
	for err == nil {
		s.note(p.partial())
		if err := s.match(ctx, p.Hits.Hits); err != nil {
			return err
		}
		s.fetched += len(p.Hits.Hits)
		switch left -= len(p.Hits.Hits); {
		case left <= 0:
			return nil
		case len(p.Hits.Hits) == 0:
			return outbound.Failf("the cluster gave %d records fewer than it had counted", left)
		case s.fetched >= s.records:
			return outbound.Failf("more than %d records may hold the values: sweep over a shorter span", s.records)
		}
		p, err = s.post(ctx, s.request("", "_search", "scroll"), object{"scroll": keepAlive, "scroll_id": scrollID})
		scrollID = cmp.Or(p.ScrollID, scrollID)
	}
	return err
}

func (s *search) match(ctx context.Context, hits []hit) error {
	s.segment = s.segment[:0]
	for _, h := range hits {
		key := xxh3.HashString128(h.Index + "/" + h.ID)
		if _, again := s.read[key]; again {
			continue
		}
		s.read[key] = struct{}{}
		if h.Source.Kind() != '{' {
			s.note(outbound.Failf("an index does not keep the _source of its records, so they cannot be matched"))
			continue
		}
		for line := range bytes.Lines(h.Source) {
			s.segment = append(s.segment, bytes.TrimSpace(line)...)
		}
		s.segment = append(s.segment, '\n')
	}
	s.reader.Reset(s.segment, logs.Source{})
	found, err := s.pass.Run(ctx, &s.reader)
	if err != nil {
		return err
	}
	if s.reader.Skipped > 0 {
		s.note(outbound.Failf("a record could not be read: %s", s.reader.Skips[0].Reason))
	}
	s.answer.Widen(found.Span)
	for _, seen := range found.Seen {
		if place, known := s.places[seen.Value]; known {
			s.answer.Seen[place].Add(seen.Sighting)
			continue
		}
		s.places[seen.Value] = len(s.answer.Seen)
		s.answer.Seen = append(s.answer.Seen, seen.Sighting)
	}
	return nil
}
