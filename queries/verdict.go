package queries

import (
	"context"
	"slices"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/samples/analysis"
	"github.com/custody/custody/internal/samples/document"
)

// verdictColumns select the fields Judged and Judging of the analysis a.
const verdictColumns = `
	(SELECT jsonb_build_object('level', level, 'reasons', reasons) FROM verdict WHERE analysis = a.id AND settled),
	(SELECT jsonb_build_object('own', own, 'revision', revision, 'level', level, 'level_at', level_at) FROM verdict WHERE analysis = a.id)`

// notFromAnalysis is a condition on a row of observable. The only value that an analysis makes live is its own sample's hash,
// so leaving out all that analyses wrote is leaving out what was derived from the same sample.
const notFromAnalysis = `NOT EXISTS (SELECT FROM object WHERE key = observable.key AND derived AND origin = '` + string(stix.Sandbox) + `' OFFSET 0)`

// analysisValue is a hash, a link or the sender of a file.
type analysisValue struct {
	AnalysisID string
	value.Value
}

// Cases returns some of a tenant's analyses, each with the indicators that cover its values.
func (q *Queries) Cases(ctx context.Context, tenant string, ids []string) ([]analysis.Case, error) {
	return read(ctx, q, tenant, func(v view) ([]analysis.Case, error) {
		records, err := all[analysis.Record](ctx, v, `SELECT `+analysisColumns+` FROM analysis a
			WHERE id`+withIDs+` AND tenant = $2 ORDER BY sequence`, ids, tenant)
		if err != nil {
			return nil, err
		}
		held, err := all[analysisValue](ctx, v, `SELECT analysis::text, kind, text, '' FROM analysis_value
			WHERE analysis`+withIDs+` ORDER BY sequence, place`, ids)
		if err != nil {
			return nil, err
		}
		known, err := q.knownValues(ctx, v, tenant, records, held)
		cases := make([]analysis.Case, len(records))
		for i, r := range records {
			cases[i] = analysis.Case{Record: r, Known: known[r.ID]}
		}
		return cases, err
	})
}

// knownValues gives, by analysis, an indicator for each value that one covers: the nearest that is live, or else
// the one on record if it has only aged. A link does not become harmless when a feed moves on.
func (q *Queries) knownValues(
	ctx context.Context, v view, tenant string, records []analysis.Record, held []analysisValue,
) (map[string][]analysis.Known, error) {
	type subject struct{ analysisID, text string }
	onRecord := map[subject]string{}
	for _, r := range records {
		for _, reason := range r.Judging.Own {
			onRecord[subject{r.ID, reason.Value}] = reason.IndicatorID
		}
	}
	values := make([]value.Value, len(held))
	for i, h := range held {
		values[i] = h.Value
	}
	covering, err := q.liveIndicatorsWhere(ctx, v, tenant, values, isActionable+" AND "+notFromAnalysis)
	if err != nil {
		return nil, err
	}
	known := map[string][]analysis.Known{}
	for i, h := range held {
		var found []analysis.Known
		if len(covering[i]) > 0 {
			by := covering[i][0]
			found = []analysis.Known{{Seen: h.Value, Indicated: by.Value, IndicatorID: by.ID, Since: by.KnownSince, TLP: by.TLP}}
		} else if id := onRecord[subject{h.AnalysisID, h.Text}]; id != "" {
			if found, err = q.agedIndicator(ctx, v, tenant, h.Value, id); err != nil {
				return nil, err
			}
		}
		known[h.AnalysisID] = append(known[h.AnalysisID], found...)
	}
	return known, nil
}

// agedIndicator returns the indicator if it covers a value, and would be live had it not expired or left its list.
func (q *Queries) agedIndicator(ctx context.Context, v view, tenant string, seen value.Value, id string) ([]analysis.Known, error) {
	answers, err := q.lookup(ctx, v, tenant, []value.Value{seen})
	if err != nil || answers[0].Allowed {
		return nil, err
	}
	for _, by := range answers[0].Indicators {
		if by.ID == id && by.Relation != relatedRelation && (by.Reason == value.Expired || by.Reason == value.Withdrawn) {
			return []analysis.Known{{Seen: seen, Indicated: value.Parse(by.Value), IndicatorID: id, Since: by.KnownSince, TLP: by.TLP}}, nil
		}
	}
	return nil, nil
}

// relative is a file that an analysis holds, or else itself or one that holds it.
type relative struct {
	analysis.Member
	Held, Quarantined bool
	Format, TLP       string
}

// Tree returns all that an analysis holds, but for what is quarantined, and the marking of its results.
// That is its upload's, or else amber if it is a mail, is in one or holds one.
func (q *Queries) Tree(ctx context.Context, id string) (held []analysis.Member, level stix.TLP, _ error) {
	relatives, err := read(ctx, q, anyTenant, func(v view) ([]relative, error) {
		return all[relative](ctx, v, `
			WITH RECURSIVE above AS (
				SELECT id, parent FROM analysis WHERE id = $1
				UNION ALL SELECT a.id, a.parent FROM above, LATERAL (SELECT id, parent FROM analysis WHERE id = above.parent OFFSET 0) a
			), below AS (
				SELECT id FROM analysis WHERE parent = $1
				UNION ALL SELECT a.id FROM below, LATERAL (SELECT id FROM analysis WHERE parent = below.id OFFSET 0) a
			)
			SELECT a.id::text, coalesce(parent::text, ''), sha256, sha1, md5, ssdeep, tlsh, name, mime, size, held, hold IS NOT NULL, format, tlp
			FROM (SELECT id, false FROM above UNION ALL SELECT id, true FROM below) AS r (wanted, held),
				LATERAL (SELECT * FROM analysis WHERE id = r.wanted OFFSET 0) a ORDER BY sequence`, id)
	})
	for _, r := range relatives {
		given, _ := stix.ParseTLP("tlp", r.TLP) // without one, it is none
		level = max(level, given)
		if r.Held && !r.Quarantined {
			held = append(held, r.Member)
		}
	}
	isMail := func(r relative) bool { return r.Format == document.FormatEML || r.Format == document.FormatMSG }
	if level == stix.NoTLP && slices.ContainsFunc(relatives, isMail) {
		level = stix.Amber
	}
	return held, level, err
}
