package events

import "time"

// SampleStream holds the analyses of one content in one tenant, with their tags and holds, so that of
// any number of identical uploads exactly one is new. What the engines find is on the jobs' streams.
func SampleStream(tenant, sha256 string) string {
	return StreamPrefix + "sample-" + tenant + "-" + sha256
}

// SubmissionStream holds one duplicate, rejection or download, so that a popular sample neither grows nor contends.
func SubmissionStream(id string) string { return StreamPrefix + "submission-" + id }

var sampleEvents = []Event{
	SampleAccepted{}, SampleOpened{}, SampleTagged{}, SampleQuarantined{}, SampleReleased{},
	SampleDuplicate{}, SampleRejected{}, SampleDownloaded{},
}

// File is an upload. Its name is only ever metadata.
type File struct {
	SHA256 string `json:"sha256"`
	SHA1   string `json:"sha1"`
	MD5    string `json:"md5"`
	Size   int64  `json:"size"`
	Name   string `json:"name"`
	MIME   string `json:"mime_type"`
}

// Stage says whether an engine ran: done, skipped or failed, and if it was not done, why.
type Stage struct {
	Status string `json:"status"`
	Reason string `json:"reason,omitempty"`
}

// Signatures is the outcome of a YARA scan.
type Signatures struct {
	Stage
	Rules []string `json:"rules,omitempty"`
	// Alarming is set if one of them is evidence of malice.
	Alarming bool `json:"alarming,omitzero"`
}

// SampleRuleHit is the version of a YARA rule that matched a new sample.
type SampleRuleHit struct {
	RuleID  string `json:"rule_id"`
	Version int    `json:"version"`
}

// Reputation is the outcome of a look-up by hash.
type Reputation struct {
	Stage
	Verdict    string     `json:"verdict"`
	Detections *int       `json:"detections,omitzero"`
	Engines    *int       `json:"engines,omitzero"`
	LastSeen   *time.Time `json:"last_seen,omitzero"`
}

// SampleAccepted starts an analysis. [AnalysisRequested] follows in the same append.
type SampleAccepted struct {
	AnalysisID string `json:"analysis_id"`
	File
	// Decision is queued or prioritized.
	Decision       string     `json:"decision"`
	Priority       int        `json:"priority"`
	TimeoutSeconds int        `json:"timeout_seconds"`
	Submitter      string     `json:"submitter,omitempty"`
	Signatures     Signatures `json:"signatures"`
	Reputation     Reputation `json:"reputation"`
	// RuleHits are the tenant's active rules behind the signatures.
	RuleHits []SampleRuleHit `json:"rule_hits,omitzero"`
	// Password is the secret blob of the password to try on an archive.
	Password string `json:"password_blob,omitempty"`
	// ParentID is the analysis of the archive that held it, and Notes what unpacking it in turn came to.
	ParentID string `json:"parent_id,omitempty"`
	Notes    string `json:"notes,omitempty"`
	// UploadID is the analysis at the top of a child's tree. A child is accepted before its parent, which a hold may keep from ever being.
	UploadID string `json:"upload_id,omitempty"`
	// TLP marks its results. A child has that of its upload, or else amber if it is inside a mail.
	TLP string `json:"tlp,omitempty"`
}

// Type implements [Event].
func (SampleAccepted) Type() string { return "sample.accepted.v1" }

// Subjects implements [Event].
func (e SampleAccepted) Subjects() []string { return []string{e.AnalysisID, e.SHA256, e.ParentID} }

// Blobs implements [BlobNamer].
func (e SampleAccepted) Blobs() []Blob {
	return named(Blob{Sample, e.SHA256}, Blob{Secret, e.Password})
}

// SampleOpened says what a file's reader found. For a child it is in the append that accepts it, and for an upload it
// follows once all that the upload holds has been accepted. The first release's analyses have none.
// Of the file it quotes only the links and the sender: the rest is in a blob, which can be erased.
type SampleOpened struct {
	AnalysisID string `json:"analysis_id"`
	// Content is the blob of all that was found. It and Format are empty if no reader knows the file.
	Content string `json:"content,omitempty"`
	Format  string `json:"format,omitempty"`
	// Findings are their codes, each once. NotOpened gives the causes of the code not_opened.
	Findings  []string `json:"findings,omitempty"`
	NotOpened []string `json:"not_opened,omitempty"`
	Links     []string `json:"links,omitempty"`
	Sender    string   `json:"sender,omitempty"`
	// Encrypted is set if no password opened a part of it, at any depth.
	Encrypted bool `json:"encrypted,omitzero"`
}

// Type implements [Event].
func (SampleOpened) Type() string { return "analysis.opened.v1" }

// Subjects implements [Event].
func (e SampleOpened) Subjects() []string { return []string{e.AnalysisID} }

// Blobs implements [BlobNamer].
func (e SampleOpened) Blobs() []Blob { return named(Blob{Evidence, e.Content}) }

// Tag sends an analysis's results to an investigation. The ingest rules judge it.
type Tag struct {
	InvestigationID string `json:"investigation_id"`
	LinkType        string `json:"link_type"`
	// TenantLabel is what the caller typed. It grants nothing.
	TenantLabel string `json:"tenant_label,omitempty"`
	// OnlyOwnOf is the user who set it, if they may update only their own investigations.
	OnlyOwnOf string `json:"only_own_of,omitempty"`
}

// SampleTagged sets an analysis's tag for one investigation.
type SampleTagged struct {
	AnalysisID string `json:"analysis_id"`
	Tag
}

// Type implements [Event].
func (SampleTagged) Type() string { return "sample.tagged.v1" }

// Subjects implements [Event].
func (e SampleTagged) Subjects() []string { return []string{e.AnalysisID, e.InvestigationID} }

// SampleQuarantined holds an analysis: it is not run, downloaded or exported.
type SampleQuarantined struct {
	AnalysisID string `json:"analysis_id"`
	Reason     string `json:"reason"`
}

// Type implements [Event].
func (SampleQuarantined) Type() string { return "sample.quarantined.v1" }

// Subjects implements [Event].
func (e SampleQuarantined) Subjects() []string { return []string{e.AnalysisID} }

// SampleReleased ends a hold.
type SampleReleased struct {
	AnalysisID string `json:"analysis_id"`
}

// Type implements [Event].
func (SampleReleased) Type() string { return "sample.released.v1" }

// Subjects implements [Event].
func (e SampleReleased) Subjects() []string { return []string{e.AnalysisID} }

// SampleDuplicate records an upload that an earlier analysis answers for.
type SampleDuplicate struct {
	AnalysisID string `json:"analysis_id"`
	File
	Submitter string `json:"submitter,omitempty"`
}

// Type implements [Event].
func (SampleDuplicate) Type() string { return "sample.duplicate.v1" }

// Subjects implements [Event].
func (e SampleDuplicate) Subjects() []string { return []string{e.AnalysisID, e.SHA256} }

// SampleRejected records an upload that failed validation. Its bytes are not kept.
type SampleRejected struct {
	SubmissionID string `json:"submission_id"`
	File
	Reason    string `json:"reason"`
	Submitter string `json:"submitter,omitempty"`
}

// Type implements [Event].
func (SampleRejected) Type() string { return "sample.rejected.v1" }

// Subjects implements [Event].
func (e SampleRejected) Subjects() []string { return []string{e.SubmissionID, e.SHA256} }

// SampleDownloaded records that someone was given a sample's bytes.
type SampleDownloaded struct {
	AnalysisID string `json:"analysis_id"`
	SHA256     string `json:"sha256"`
}

// Type implements [Event].
func (SampleDownloaded) Type() string { return "sample.downloaded.v1" }

// Subjects implements [Event].
func (e SampleDownloaded) Subjects() []string { return []string{e.AnalysisID, e.SHA256} }
