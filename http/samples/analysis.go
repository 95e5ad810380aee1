package samples

import (
	"regexp"
	"strings"
	"time"

	"github.com/custody/custody/commands/sample"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/samples/analysis"
	"github.com/custody/custody/internal/storage/blob"
	"github.com/custody/custody/queries"
)

type analysisJSON struct {
	ID                 string               `json:"id" format:"uuid"`
	SHA256             string               `json:"sample_hash_sha256"`
	MD5                string               `json:"sample_hash_md5"`
	SHA1               string               `json:"sample_hash_sha1"`
	Size               int64                `json:"sample_size_bytes"`
	Name               string               `json:"sample_name"`
	MIME               string               `json:"sample_mime_type"`
	Status             string               `json:"status" enum:"queued,running,completed,failed,quarantined"`
	Judged             *verdictJSON         `json:"verdict" doc:"Null until it and all that it holds have ended"`
	SubmittedAt        string               `json:"submitted_at" format:"date-time"`
	StartedAt          *string              `json:"started_at" format:"date-time"`
	CompletedAt        *string              `json:"completed_at" format:"date-time"`
	StaticCompletedAt  *string              `json:"static_completed_at" format:"date-time"`
	DurationSeconds    int                  `json:"duration_seconds"`
	TimeoutSeconds     int                  `json:"timeout_seconds"`
	Priority           int                  `json:"priority"`
	Submitter          string               `json:"submitter"`
	IntakeSource       string               `json:"intake_source"`
	IntakeDecision     string               `json:"intake_decision"`
	IntakeNotes        *string              `json:"intake_notes"`
	Verdict            string               `json:"vt_verdict"`
	Detections         *int                 `json:"vt_detection_count"`
	Engines            *int                 `json:"vt_total_engines"`
	LastSeen           *string              `json:"vt_last_seen" format:"date-time"`
	Signatures         []string             `json:"yara_matches"`
	Imphash            string               `json:"imphash"`
	SSDeep             string               `json:"ssdeep"`
	TLSH               string               `json:"tlsh"`
	NearDuplicateOf    *string              `json:"near_duplicate_of"`
	NearDuplicateScore *float64             `json:"near_duplicate_score"`
	QuarantinePath     string               `json:"quarantine_path" doc:"The sample's key in the blob store"`
	QuarantineReason   *string              `json:"quarantine_reason"`
	EvasionObserved    bool                 `json:"evasion_observed"`
	NetworkIsolation   bool                 `json:"network_isolation"`
	ParentID           *string              `json:"parent_id"`
	Stages             map[string]stageJSON `json:"stages" doc:"signatures, reputation, static and detonation, as each ends"`
	InvestigationID    *string              `json:"investigation_id"`
	InvestigationLabel *string              `json:"investigation_tenant_id"`
	InvestigationLink  *string              `json:"investigation_link_type"`
	Investigations     []tagJSON            `json:"investigations"`
	Erased             bool                 `json:"erased" doc:"Its bytes and findings answer 410. This record stays"`
	ErasedAt           *string              `json:"erased_at" format:"date-time"`
	ErasureID          *string              `json:"erasure_id" format:"uuid"`
}

type stageJSON struct {
	Status string  `json:"status" enum:"done,skipped,failed"`
	Reason *string `json:"reason"`
}

type tagJSON struct {
	InvestigationID string  `json:"investigation_id"`
	LinkType        string  `json:"link_type,omitempty" enum:"confirmed,inferred,suggested" byHandler:"enum"`
	TenantID        *string `json:"tenant_id" required:"false" doc:"A label, which grants nothing"`
}

func analysisOf(r analysis.Record) analysisJSON {
	newest, _ := r.Tag("")
	out := analysisJSON{
		ID: r.ID, SHA256: r.SHA256, MD5: r.MD5, SHA1: r.SHA1, Size: r.Size, Name: r.Name, MIME: r.MIME, Status: r.Status,
		SubmittedAt: formatTime(r.SubmittedAt), StartedAt: optionalTime(r.StartedAt),
		CompletedAt: optionalTime(r.CompletedAt), StaticCompletedAt: optionalTime(r.StaticAt),
		TimeoutSeconds: r.TimeoutSeconds, Priority: r.Priority, Submitter: r.Submitter, IntakeSource: "http",
		IntakeDecision: r.Decision, IntakeNotes: r.Notes,
		Verdict: r.Verdict, Detections: r.Detections, Engines: r.Engines, LastSeen: optionalTime(r.LastSeen),
		Signatures: r.Signatures,
		Imphash:    r.Imphash, SSDeep: r.SSDeep, TLSH: r.TLSH, NearDuplicateOf: r.NearDuplicateOf,
		NearDuplicateScore: r.NearDuplicateScore,
		QuarantinePath:     blob.Key(r.SHA256), QuarantineReason: r.Hold, EvasionObserved: r.EvasionObserved,
		NetworkIsolation: r.NetworkIsolation,
		ParentID:         r.ParentID, Stages: map[string]stageJSON{}, Judged: verdictOf(r.Judged),
		Erased: r.ErasedAt != nil, ErasedAt: optionalTime(r.ErasedAt), ErasureID: r.ErasureID,
		InvestigationID: api.OrNull(newest.InvestigationID), InvestigationLabel: api.OrNull(newest.TenantLabel),
		InvestigationLink: api.OrNull(newest.LinkType),
		Investigations: api.Map(r.Tags, func(t analysis.Tag) tagJSON {
			return tagJSON{t.InvestigationID, t.LinkType, api.OrNull(t.TenantLabel)}
		}),
	}
	if r.StartedAt != nil && r.CompletedAt != nil {
		out.DurationSeconds = max(0, int(r.CompletedAt.Sub(*r.StartedAt).Seconds()))
	}
	for name, stage := range r.Stages {
		out.Stages[name] = stageJSON{stage.Status, api.OrNull(stage.Reason)}
	}
	return out
}

func formatTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000000-07:00") }

func optionalTime(t *time.Time) *string {
	if t == nil {
		return nil
	}
	return new(formatTime(*t))
}

type analysisPath struct {
	ID string `path:"id" format:"uuid"`
}

func (s *Samples) read(c *api.Call, in analysisPath) (analysisJSON, error) {
	r, err := s.Queries.Analysis(c, c.By.Tenant, in.ID)
	if err != nil {
		return analysisJSON{}, err
	}
	return analysisOf(r), nil
}

type analysesJSON struct {
	Items  []analysisJSON `json:"items"`
	Limit  int            `json:"limit"`
	Offset int            `json:"offset"`
	Count  int            `json:"count" doc:"Of this page, not of all"`
}

var sha256Pattern = regexp.MustCompile(`^[0-9a-f]{64}$`)

func (s *Samples) list(c *api.Call, in struct {
	SHA256          string     `query:"sha256" doc:"Exactly 64 lower-case hex characters"`
	SHA1            string     `query:"sha1"`
	MD5             string     `query:"md5"`
	Name            string     `query:"name"`
	NamePart        string     `query:"q" doc:"Part of the name, in any letter case"`
	Status          string     `query:"status" enum:"queued,running,completed,failed,quarantined"`
	Verdict         string     `query:"verdict" enum:"malicious,suspicious,incomplete,nothing_found"`
	ParentID        string     `query:"parent_id" format:"uuid"`
	AncestorID      string     `query:"ancestor_id" format:"uuid" doc:"All that this analysis holds, at any depth"`
	InvestigationID string     `query:"investigation_id"`
	Tagged          *bool      `query:"has_investigation"`
	Since           *time.Time `query:"since" doc:"Inclusive"`
	Limit           int        `query:"limit" default:"50" minimum:"1" maximum:"200"`
	Offset          int        `query:"offset" minimum:"0"`
},
) (analysesJSON, error) {
	if in.SHA256 != "" && !sha256Pattern.MatchString(in.SHA256) {
		return analysesJSON{}, fault.Invalid("sha256 must be exactly 64 lower-case hex characters")
	}
	normalise := func(text string) string { return strings.ToLower(strings.TrimSpace(text)) }
	records, err := s.Queries.Analyses(c, c.By.Tenant, queries.AnalysisFilter{
		SHA256: in.SHA256, SHA1: normalise(in.SHA1), MD5: normalise(in.MD5), Name: strings.TrimSpace(in.Name),
		NamePart: strings.TrimSpace(in.NamePart), Status: in.Status, ParentID: in.ParentID, Verdict: in.Verdict,
		InvestigationID: normalise(in.InvestigationID), Since: in.Since, Tagged: in.Tagged, Offset: in.Offset, Limit: in.Limit,
		AncestorID: in.AncestorID,
	})
	return analysesJSON{Items: api.Map(records, analysisOf), Limit: in.Limit, Offset: in.Offset, Count: len(records)}, err
}

// unerased returns an analysis whose bytes and findings have not been given up.
func (s *Samples) unerased(c *api.Call, id string) (analysis.Record, error) {
	r, err := s.Queries.Analysis(c, c.By.Tenant, id)
	if err == nil && r.ErasedAt != nil {
		return analysis.Record{}, analysis.ErrErased
	}
	return r, err
}

// runCommand runs a command on an analysis, and answers with the analysis after it.
func (s *Samples) runCommand(c *api.Call, in analysisPath, command func(sample.Ref) error) (analysisJSON, error) {
	r, err := s.Queries.Analysis(c, c.By.Tenant, in.ID)
	if err == nil {
		err = command(sample.Ref{ID: r.ID, SHA256: r.SHA256})
	}
	if err != nil {
		return analysisJSON{}, err
	}
	return s.read(c, in)
}

func (s *Samples) tag(c *api.Call, in struct {
	analysisPath
	Body tagJSON
},
) (analysisJSON, error) {
	typed := sample.TypedTag{InvestigationID: in.Body.InvestigationID, LinkType: in.Body.LinkType}
	if in.Body.TenantID != nil {
		typed.TenantLabel = *in.Body.TenantID
	}
	return s.runCommand(c, in.analysisPath, func(ref sample.Ref) error { return s.Samples.Tag(c, c.By, ref, typed) })
}

type holdJSON struct {
	Reason string `json:"reason"`
}

func (s *Samples) quarantine(c *api.Call, in struct {
	analysisPath
	Body holdJSON
},
) (analysisJSON, error) {
	return s.runCommand(c, in.analysisPath, func(ref sample.Ref) error {
		return s.Samples.Quarantine(c, c.By, ref, in.Body.Reason)
	})
}

func (s *Samples) release(c *api.Call, in analysisPath) (api.None, error) {
	_, err := s.runCommand(c, in, func(ref sample.Ref) error { return s.Samples.Release(c, c.By, ref) })
	return api.None{}, err
}
