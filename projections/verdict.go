package projections

import (
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/samples/analysis"
	"github.com/custody/custody/internal/storage/rowkey"
)

// verdict comes after [batch.analysis], whose row it reads.
func (b *batch) verdict(e event) {
	switch d := e.Event.(type) {
	case events.SampleAccepted:
		b.exec(`INSERT INTO verdict (analysis, parent, sequence, revised, tenant) VALUES ($1, nullif($2, '')::uuid, $3, $3, $4)`,
			d.AnalysisID, d.ParentID, e.Sequence, e.Tenant)
		b.addAnalysisValues(e, d.AnalysisID, d.SHA256, d.SHA1, d.MD5)
	case events.SampleOpened:
		b.addAnalysisValues(e, d.AnalysisID, append([]string{d.Sender}, d.Links...)...)
	case events.AnalysisJudged:
		b.exec(`UPDATE verdict SET own = $2, revision = $3 WHERE analysis = $1`,
			d.AnalysisID, append([]events.VerdictReason{}, d.Reasons...), e.Revision)
		b.exec(`SELECT roll_up_verdict($1, $2, $3, true)`, d.AnalysisID, e.Sequence, e.Time)
	case events.AnalysisCompleted:
		b.endVerdict(e, `a.id = $1`, d.AnalysisID)
	case events.JobEnded:
		if d.Status == events.JobFailed {
			b.endVerdict(e, `a.job = $1`, d.JobID)
		}
	}
}

func (b *batch) addAnalysisValues(e event, analysisID string, texts ...string) {
	var rows columns
	prefix := rowkey.OfValues(e.Tenant)
	for place, text := range texts {
		if held := value.Parse(text); held.Kind != "" {
			rows.add(analysisID, e.Sequence, place, held.AppendKey(prefix), string(held.Kind), held.Text)
		}
	}
	b.execColumns(&rows, `INSERT INTO analysis_value (analysis, sequence, place, value, kind, text)
		SELECT * FROM unnest($1::text[]::uuid[], $2::bigint[], $3::integer[], $4::bytea[], $5::text[], $6::text[])`)
}

// endVerdict notes the end of the analysis a that meets a condition. If that was never judged, its row gives the reasons.
// The first release opened only programs and zips, and its notes on a zip go on after the count only if something was left out.
func (b *batch) endVerdict(e event, condition, id string) {
	b.exec(`
		UPDATE verdict v SET ended = true, own = own || coalesce((
			SELECT jsonb_agg($2::jsonb -> ground || jsonb_build_object('analysis_id', a.id) ORDER BY n) FROM (VALUES
				(1, 'malicious', a.verdict = 'malicious'), (2, 'alarming', a.alarming), (3, 'suspicious', a.verdict = 'suspicious'),
				(4, 'stage', a.stages @? '$.*.status ? (@ == "failed")'), (5, 'job', a.state = 'failed'),
				(6, 'unopened', a.state = 'completed' AND NOT (a.mime = ANY ($3) AND a.static_blob <> '')
				                AND coalesce(a.notes, '') !~ '^Members unpacked: \d+\.$')
			) AS grounds (n, ground, holds) WHERE holds AND (v.revision < 0 OR ground = 'job')), '[]')
		FROM analysis a WHERE v.analysis = a.id AND `+condition, id, analysis.Unjudged(), analysis.ProgramTypes())
	b.exec(`SELECT roll_up_verdict(a.id, $2, $3, false) FROM analysis a WHERE `+condition, id, e.Sequence, e.Time)
}
