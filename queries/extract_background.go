package queries

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/custody/custody/events"
)

// background is what some events of an extract refer to, and cannot be understood without.
type background struct {
	// versions are the decisions that hold the content of unchanged ones.
	versions []int64
	ingests  map[string]bool
	batches  []string
	segments map[batchSegment]bool
	// run is set if the extract is of one, and tokens are those that it was queued or authorised under.
	run    string
	tokens []string
}

type batchSegment struct {
	batch  string
	number int
}

func (x *extraction) backgroundOf(found []numberedEvent) *background {
	b := &background{ingests: map[string]bool{}, segments: map[batchSegment]bool{}}
	for _, e := range found {
		switch d := e.Event.(type) {
		case events.IngestDecided:
			b.ingests[d.IngestID] = true
			if d.SameAs != 0 {
				b.versions = append(b.versions, d.SameAs)
			}
		case events.IngestWithdrawn:
			b.ingests[d.IngestID] = true
		case events.AlertOpened:
			b.addMatch(d.AlertMatch)
		case events.AlertsMatched:
			for _, m := range d.Matches {
				if x.isOwnMatch(m) {
					b.addMatch(m)
				}
			}
		case events.RunQueued:
			if strings.EqualFold(d.RunID, x.subject) {
				b.run, b.tokens = d.RunID, append(b.tokens, d.TokenID)
			}
		case events.StepAuthorized:
			b.tokens = append(b.tokens, d.TokenID)
		}
	}
	return b
}

func (b *background) addMatch(m events.AlertMatch) {
	if m.IngestID != "" {
		b.ingests[m.IngestID] = true
	}
	if m.BatchID != "" {
		b.batches = append(b.batches, m.BatchID)
		b.segments[batchSegment{m.BatchID, m.Segment}] = true
	}
}

func (b *background) find(ctx context.Context, s *selection) {
	if len(b.versions) > 0 {
		s.addSequences(ctx, `SELECT unnest($1::bigint[])`, b.versions)
	}
	if len(b.ingests) > 0 {
		b.findIngests(ctx, s)
	}
	s.addSubjectsIf(ctx, b.batches, b.tellsOfMatch, events.LogBatchReceived{}, events.LogSegmentMatched{}, events.ErasureMade{})
	if b.run != "" {
		b.findGates(ctx, s)
	}
}

// tellsOfMatch passes over a batch's other segments.
func (b *background) tellsOfMatch(e events.Event) bool {
	matched, ofSegment := e.(events.LogSegmentMatched)
	return !ofSegment || b.segments[batchSegment{matched.BatchID, matched.Segment}]
}

// findIngests selects each ingest's request, the making of its source, and the retractions that have covered it.
func (b *background) findIngests(ctx context.Context, s *selection) {
	const ingests = ` FROM unnest($1::uuid[]) AS asked, LATERAL (SELECT * FROM ingest WHERE id = asked OFFSET 0) i`
	ids := slices.Collect(maps.Keys(b.ingests))
	s.addSequences(ctx, `SELECT i.sequence`+ingests+` UNION SELECT (SELECT sequence FROM source WHERE id = i.source)`+ingests+`
		WHERE i.source IS NOT NULL`, ids)
	retractions := selectColumn[string](ctx, s, `SELECT DISTINCT r.id`+ingests+`, retraction r
		WHERE r.tenant = $2 AND (r.ingest = i.id OR r.source = i.source) AND (r.undone_at IS NULL OR r.undone_at >= i.time)`, ids, s.tenant)
	s.addSubjects(ctx, retractions, events.RetractionMade{}, events.RetractionUndone{})
}

// findGates selects the settings that a run was queued and ran under, its tokens, and the kill that ended it.
// All tenants share the gates, so any of these may be another's.
func (b *background) findGates(ctx context.Context, s *selection) {
	s.addSequences(ctx, `
		SELECT g.sequence FROM run r, gates g WHERE r.id = $1
			AND g.sequence >= (SELECT coalesce(max(sequence), 0) FROM gates WHERE sequence < r.sequence)
			AND g.sequence <= greatest(r.sequence, (SELECT max(sequence) FROM step WHERE run = r.id))
		UNION SELECT sequence FROM engagement
			WHERE action <> 'step_authorized' AND action IN ('authorized', 'revoked') AND token = ANY ($2)
		UNION (SELECT e.sequence FROM run r, engagement e WHERE r.id = $1 AND r.status = 'killed'
			AND e.action <> 'step_authorized' AND e.action = 'killed' AND e.sequence > r.sequence ORDER BY 1 LIMIT 1)`, b.run, b.tokens)
}
