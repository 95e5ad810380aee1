package projections

import (
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/samples/analysis"
	"github.com/custody/custody/internal/samples/similarity"
)

func (b *batch) analysis(e event) {
	// The id is $1.
	update := func(id, set string, args ...any) {
		b.exec(`UPDATE analysis SET `+set+` WHERE id = $1`, append([]any{id}, args...)...)
	}
	switch d := e.Event.(type) {
	case events.SampleAccepted:
		b.exec(`INSERT INTO analysis (id, sequence, submitted_at, tenant, sha256, sha1, md5, size, name, mime, decision, priority, timeout, submitter,
				parent, notes, verdict, detections, engines, last_seen, signatures, alarming, stages, lower_name, tlp, upload)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14,
				nullif($15, '')::uuid, nullif($16, ''), $17, $18, $19, $20, $21, $22, $23::jsonb || $24::jsonb, $25, $26, nullif($27, '')::uuid)`,
			d.AnalysisID, e.Sequence, e.Time, e.Tenant, d.SHA256, d.SHA1, d.MD5, d.Size, d.Name, d.MIME, d.Decision, d.Priority, d.TimeoutSeconds, d.Submitter,
			d.ParentID, d.Notes, d.Reputation.Verdict, d.Reputation.Detections, d.Reputation.Engines, d.Reputation.LastSeen, d.Signatures.Rules, d.Signatures.Alarming,
			stage(analysis.SignatureStage, d.Signatures.Stage), stage(analysis.ReputationStage, d.Reputation.Stage), lowered(&d.Name), d.TLP, d.UploadID)
	case events.SampleOpened:
		// By its first bytes, many a mail is plain text.
		update(d.AnalysisID, `opened = true, content_blob = $2, format = $3, findings = $4, not_opened = $5,
			mime = CASE WHEN $3 = 'eml' AND mime LIKE 'text/%' THEN 'message/rfc822' ELSE mime END`,
			d.Content, d.Format, d.Findings, d.NotOpened)
	case events.SampleTagged:
		b.exec(`INSERT INTO analysis_tag VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (analysis, investigation_id) DO UPDATE
			SET sequence = $3, link_type = $4, tenant_label = $5, only_own_of = $6`,
			d.AnalysisID, d.InvestigationID, e.Sequence, d.LinkType, d.TenantLabel, d.OnlyOwnOf)
	case events.SampleQuarantined:
		update(d.AnalysisID, `hold = $2`, d.Reason)
	case events.SampleReleased:
		update(d.AnalysisID, `hold = NULL`)
	case events.AnalysisRequested:
		update(d.AnalysisID, `job = $2, state = 'queued'`, d.JobID)
	case events.AnalysisStarted:
		update(d.AnalysisID, `state = 'running', started_at = coalesce(started_at, $2)`, e.Time)
	case events.ArchiveUnpacked:
		update(d.AnalysisID, `unpacked = true, notes = nullif($2, '')`, d.Notes)
	case events.StaticAnalysed:
		stages := stage(analysis.StaticStage, d.Stage)
		if d.Deep.Status == analysis.StageFailed {
			stages[analysis.DeepSignatureStage] = analysis.Stage(d.Deep.Stage)
		}
		update(d.AnalysisID, `stages = stages || $2, static_at = CASE WHEN $3 <> '' THEN $4::timestamptz END, static_blob = $3,
			imphash = $5, ssdeep = $6, tlsh = $7, deep_signatures = $8, alarming = alarming OR $9`,
			stages, d.Report, e.Time, d.Imphash, d.SSDeep, d.TLSH, d.Deep.Rules, d.Deep.Alarming)
		b.similarity(e, d.AnalysisID, similarity.Sketches{Byte: d.ByteSketch, Opcode: d.OpcodeSketch})
	case events.NearDuplicateFound:
		b.exec(`UPDATE analysis SET near_duplicate_of = $2, near_duplicate_score = $3 WHERE id = $1 AND coalesce(near_duplicate_score, 0) < $3`,
			d.AnalysisID, d.Of, d.Score)
	case events.Detonated:
		update(d.AnalysisID, `stages = stages || $2, ended_at = $3, behaviour_blob = $4, network_isolation = $5, evasion_observed = $6`,
			stage(analysis.DetonationStage, d.Stage), e.Time, d.Behaviour, d.NetworkIsolation, d.EvasionObserved)
	case events.AnalysisCompleted:
		update(d.AnalysisID, `state = 'completed', completed_at = $2`, e.Time)
	case events.ErasureMade:
		if len(d.AnalysisIDs) > 0 {
			b.exec(`UPDATE analysis SET erasure = $2, erased_sequence = $3, erased_at = $4 WHERE id = ANY ($1) AND erasure IS NULL`,
				d.AnalysisIDs, d.ErasureID, e.Sequence, e.Time)
		}
	case events.JobEnded:
		if d.Status == events.JobFailed {
			b.exec(`UPDATE analysis SET state = 'failed', completed_at = $2, notes = concat_ws(' ', notes, $3::text) WHERE job = $1`,
				d.JobID, e.Time, "The analysis failed: "+stix.Printable(d.Error))
		}
	}
	b.verdict(e)
}

func stage(name string, outcome events.Stage) map[string]analysis.Stage {
	return map[string]analysis.Stage{name: analysis.Stage(outcome)}
}
