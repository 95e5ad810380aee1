package queries

import (
	"context"
	"slices"
	"strings"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/queue"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/storage/rowkey"
)

// arrivalsOfKeys selects every decision on some objects. The index of subjects leaves those to the table arrival.
const arrivalsOfKeys = `SELECT sequence FROM unnest($1::uuid[]) AS asked, LATERAL (SELECT sequence FROM arrival WHERE key = asked OFFSET 0) r`

// findSubject selects what the history gives for the subject.
func (x *extraction) findSubject(ctx context.Context, s *selection) {
	s.addSubjects(ctx, []string{x.subject})
	s.addSequences(ctx, arrivalsOfKeys, rowkey.All(x.tenant, []string{x.subject, strings.ToLower(x.subject)}))
}

// findValue selects the history of the objects that hold or held the value, its seeds, its alerts, and the samples that have it.
func (x *extraction) findValue(ctx context.Context, s *selection) {
	key := x.value.AppendKey(rowkey.OfValues(x.tenant))
	x.spellings = []string{stix.Printable(x.value.Text)}
	// A URL has one key under every scheme.
	for _, text := range selectColumn[string](ctx, s, `
		SELECT text FROM observable WHERE value = $1 AND text IS NOT NULL UNION SELECT text FROM analysis_value WHERE value = $1`, key) {
		if x.value.Kind != value.URL || x.value.Same(value.Value{Kind: value.URL, Text: text}) {
			x.spellings = append(x.spellings, text)
		}
	}
	x.findHolders(ctx, s, key)
	s.addSequences(ctx, `SELECT sequence FROM seed WHERE tenant = $1 AND value = ANY ($2)`, x.tenant, x.spellings)
	x.findAlerts(ctx, s)
	x.findSamples(ctx, s, key)
}

// findHolders takes every version of each object, since a later one may revoke the value or drop it.
func (x *extraction) findHolders(ctx context.Context, s *selection, key []byte) {
	ids := selectColumn[string](ctx, s, `
		SELECT DISTINCT (SELECT id FROM arrival WHERE sequence = h.version) FROM observable h
		WHERE value = $1 AND text = ANY ($2) LIMIT $3`, key, x.spellings, extractEvents+1)
	s.addSequences(ctx, arrivalsOfKeys, rowkey.All(x.tenant, ids))
	// The alerts and verdicts that name an indicator may be of another of its values.
	s.addSubjects(ctx, ids, events.IngestWithdrawn{}, events.ObjectTagged{},
		events.EvidenceFiled{}, events.EvidenceRelinked{}, events.EvidenceUnfiled{}, events.CorrelationLinked{})
}

func (x *extraction) findAlerts(ctx context.Context, s *selection) {
	subjects := []rowkey.Key{queue.Subject{Sample: x.value.Text}.Key(x.tenant)}
	for _, text := range x.spellings {
		subjects = append(subjects, queue.Subject{Value: text}.Key(x.tenant))
	}
	s.addSubjects(ctx, selectColumn[string](ctx, s, `SELECT id FROM raised_alert WHERE subject = ANY ($1)`, subjects))

	// Of an overflow, only the value's own matches concern it, and what analysts did with the whole.
	const inOverflow = ` FROM raised_alert a, LATERAL (SELECT * FROM alert_match WHERE alert = a.id OFFSET 0) m
		WHERE a.subject = $1 AND m.value = ANY ($2)`
	overflow := queue.Subject{}.Key(x.tenant)
	s.addSequences(ctx, `SELECT m.sequence`+inOverflow, overflow, x.spellings)
	s.addSubjects(ctx, selectColumn[string](ctx, s, `SELECT DISTINCT a.id`+inOverflow, overflow, x.spellings),
		events.AlertUpdated{}, events.AlertInvestigated{})
}

func (x *extraction) findSamples(ctx context.Context, s *selection, key []byte) {
	const havingIt = ` FROM analysis_value h WHERE value = $1 AND text = ANY ($2)`
	s.addSequences(ctx, `SELECT unnest(ARRAY[sequence, (SELECT sequence FROM analysis WHERE id = h.analysis)])`+havingIt, key, x.spellings)
	s.addSubjects(ctx, selectColumn[string](ctx, s, `SELECT DISTINCT analysis`+havingIt, key, x.spellings),
		events.SampleDuplicate{}, events.AnalysisJudged{}, events.ErasureMade{})
}

// isOwnMatch tells the matches that an extract is about from the others in the same event.
func (x *extraction) isOwnMatch(m events.AlertMatch) bool {
	if x.subject != "" {
		return strings.EqualFold(m.AlertID, x.subject)
	}
	return m.Sample == x.value.Text || slices.Contains(x.spellings, m.Value)
}
