package queries

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/custody/custody/internal/casework/dossier"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/samples/analysis"
	"github.com/custody/custody/internal/storage/blob"
)

const analysisColumns = `id::text, sha256, sha1, md5, name, mime, size, status, hold, decision, submitter, priority, timeout, parent::text, notes, unpacked,
	opened, format, findings, not_opened, content_blob,
	submitted_at, started_at, static_at, ended_at, completed_at, stages, verdict, detections, engines, last_seen, signatures, deep_signatures, alarming,
	imphash, ssdeep, tlsh, near_duplicate_of::text, near_duplicate_score, network_isolation, evasion_observed, static_blob, behaviour_blob,
	erasure::text, erased_at,
	` + verdictColumns + `,
	(SELECT json_agg(t ORDER BY t.sequence) FROM analysis_tag t WHERE t.analysis = a.id)`

var analysisByKey = forEachKey("uuid", `SELECT `+analysisColumns+`
	FROM (SELECT * FROM analysis WHERE id = asked.key OFFSET 0) a WHERE tenant = $2`)

// analysisRead finds a tenant's analyses by id.
type analysisRead struct{ tenant string }

func (r analysisRead) queue(b pointBatch, keys []any, found []*analysis.Record) {
	queueEach(b, analysisByKey, []any{keys, r.tenant}, func(place int, row *analysis.Record) { found[place] = row })
}

// Analysis returns one analysis of a tenant.
func (q *Queries) Analysis(ctx context.Context, tenant, id string) (analysis.Record, error) {
	key, err := keyOf("analysis", id)
	if err != nil {
		return analysis.Record{}, err
	}
	return readShared(ctx, q, tenant, "analysis", analysisRead{tenant}, analysisRead.queue, key)
}

// AnalysisFilter narrows the list. Each part that is set must hold.
type AnalysisFilter struct {
	SHA256, SHA1, MD5, Name, Status, ParentID, InvestigationID string

	// Verdict is its level.
	Verdict string
	// AncestorID holds it, at any depth.
	AncestorID string
	// NamePart is found anywhere in the name, in any letter case.
	NamePart      string
	Since         *time.Time
	Tagged        *bool
	Offset, Limit int
}

// Analyses lists a tenant's analyses, newest first.
func (q *Queries) Analyses(ctx context.Context, tenant string, by AnalysisFilter) ([]analysis.Record, error) {
	var f filter
	f.and("tenant = ?", tenant)
	for _, equal := range [][2]string{
		{"sha256 = ?", by.SHA256}, {"sha1 = ?", by.SHA1}, {"md5 = ?", by.MD5}, {"name = ?", by.Name}, {"status = ?", by.Status}, {"parent = ?", by.ParentID},
		{"id IN (SELECT analysis FROM analysis_tag WHERE investigation_id = ?)", by.InvestigationID},
		{"id IN (SELECT analysis FROM verdict WHERE tenant = $1 AND settled AND level = ?)", by.Verdict},
	} {
		if equal[1] != "" {
			f.and(equal[0], equal[1])
		}
	}
	if by.AncestorID != "" {
		f.and(`id IN (WITH RECURSIVE held AS (SELECT id FROM analysis WHERE parent = ?
			UNION ALL SELECT child.id FROM analysis child JOIN held ON child.parent = held.id) SELECT id FROM held)`, by.AncestorID)
	}
	if by.NamePart != "" {
		f.and("strpos(lower(name), lower(?)) > 0", by.NamePart)
	}
	if by.Since != nil {
		f.and("submitted_at >= ?", *by.Since)
	}
	if by.Tagged != nil {
		f.and("EXISTS (SELECT FROM analysis_tag WHERE analysis = a.id) = ?", *by.Tagged)
	}
	limit, args := f.window(by.Offset, by.Limit)
	return read(ctx, q, tenant, func(v view) ([]analysis.Record, error) {
		return all[analysis.Record](ctx, v, "SELECT "+analysisColumns+" FROM analysis a"+f.where()+"ORDER BY sequence DESC"+limit, args...)
	})
}

// OwedTags lists an analysis's tags that a child lacks, oldest first. What was set on the child since then stands.
func (q *Queries) OwedTags(ctx context.Context, tenant, id string) ([]analysis.OwedTag, error) {
	return read(ctx, q, tenant, func(v view) ([]analysis.OwedTag, error) {
		return all[analysis.OwedTag](ctx, v, `SELECT child.id::text, child.sha256, to_json(t)
			FROM analysis child JOIN analysis_tag t ON t.analysis = child.parent
			WHERE child.tenant = $1 AND child.parent = $2 AND NOT EXISTS (SELECT FROM analysis_tag own
				WHERE own.analysis = child.id AND own.investigation_id = t.investigation_id AND own.sequence > t.sequence)
			ORDER BY t.sequence, child.sequence`, tenant, id)
	})
}

// Findings returns what an analysis's engines found. Once they are erased it refuses, also for a moment before that.
func (q *Queries) Findings(ctx context.Context, r analysis.Record) (found analysis.Findings, err error) {
	load := func(hash string, into any) error {
		if hash == "" {
			return nil
		}
		data, err := q.blobs.Get(ctx, hash)
		if err != nil {
			return err
		}
		return json.Unmarshal(data, into)
	}
	if r.Opened { // the results of the first release's analyses stay as they were
		if found.Held, found.TLP, err = q.Tree(ctx, r.ID); err != nil {
			return found, err
		}
	}
	err = errors.Join(load(r.StaticBlob, &found.Static), load(r.BehaviourBlob, &found.Behaviour), load(r.ContentBlob, &found.Content))
	// Asking last leaves no moment in which an erased blob looks lost.
	erased, errAsking := q.ErasedAnalyses(ctx, r.ID)
	if len(erased) > 0 || (q.overPack && errors.Is(err, blob.ErrNotFound)) {
		return analysis.Findings{}, analysis.ErrErased
	}
	return found, cmp.Or(errAsking, err)
}

// dossierAnalysed finds which of the filed hashes are those of a completed analysis.
func (v view) dossierAnalysed(ctx context.Context, d *dossier.Dossier) error {
	var hashes []string
	for _, item := range d.Items {
		if !bytes.Contains(item.Body, []byte("hashes")) {
			continue
		}
		if object, err := stix.Parse(item.Body); err == nil {
			hashes = append(hashes, object.FileHashes()...)
		}
	}
	analysed, err := column[string](ctx, v, `SELECT unnest(ARRAY[sha256, sha1, md5]) FROM analysis
		WHERE tenant = $1 AND state = 'completed' AND (sha256 = ANY ($2) OR sha1 = ANY ($2) OR md5 = ANY ($2))`, d.Tenant, hashes)
	d.Analysed = map[string]bool{}
	for _, hash := range analysed {
		d.Analysed[hash] = true
	}
	return err
}
