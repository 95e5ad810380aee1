package events

// The kinds of job of the sample API.
const (
	KindAnalysis = "analysis"
	KindFiling   = "analysis_filing"
)

var analysisEvents = []Event{
	AnalysisRequested{}, AnalysisSuspended{}, DetonationStarted{}, FilingRequested{},
	AnalysisStarted{}, ArchiveUnpacked{}, StaticAnalysed{}, NearDuplicateFound{}, Detonated{}, AnalysisCompleted{},
}

// AnalysisRequested queues an analysis, on the sample's stream. One that a hold suspended is requested again on release.
type AnalysisRequested struct {
	AnalysisID string `json:"analysis_id"`
	JobID      string `json:"job_id"`
	SHA256     string `json:"sha256"`
	Priority   int    `json:"priority"`
}

// Type implements [Event].
func (AnalysisRequested) Type() string { return "analysis.requested.v1" }

// Subjects implements [Event].
func (e AnalysisRequested) Subjects() []string { return []string{e.AnalysisID, e.JobID} }

// Job implements [JobRequester].
func (e AnalysisRequested) Job() JobRequest {
	return JobRequest{ID: e.JobID, Kind: KindAnalysis, Priority: e.Priority}
}

// AnalysisSuspended says that a job met a hold and left. It is on the sample's stream,
// so a release either comes before it and the job goes on, or after it and asks for another.
type AnalysisSuspended struct {
	AnalysisID string `json:"analysis_id"`
}

// Type implements [Event].
func (AnalysisSuspended) Type() string { return "analysis.suspended.v1" }

// Subjects implements [Event].
func (e AnalysisSuspended) Subjects() []string { return []string{e.AnalysisID} }

// DetonationStarted comes before a sample runs. It is on the sample's stream, so the
// log proves that none was started under a hold, and none twice.
type DetonationStarted struct {
	AnalysisID string `json:"analysis_id"`
	Sandbox    string `json:"sandbox"`
}

// Type implements [Event].
func (DetonationStarted) Type() string { return "analysis.detonation_started.v1" }

// Subjects implements [Event].
func (e DetonationStarted) Subjects() []string { return []string{e.AnalysisID} }

// FilingRequested asks for a completed analysis's results to be ingested for each tag that lacks them. It is
// appended with every tag and release and with the completion, so whichever comes last does the work.
type FilingRequested struct {
	AnalysisID string `json:"analysis_id"`
	JobID      string `json:"job_id"`
}

// Type implements [Event].
func (FilingRequested) Type() string { return "analysis.filing_requested.v1" }

// Subjects implements [Event].
func (e FilingRequested) Subjects() []string { return []string{e.AnalysisID, e.JobID} }

// Job implements [JobRequester].
func (e FilingRequested) Job() JobRequest { return JobRequest{ID: e.JobID, Kind: KindFiling} }

// AnalysisStarted is the first output of a job that is not held.
type AnalysisStarted struct {
	AnalysisID string `json:"analysis_id"`
}

// Type implements [Event].
func (AnalysisStarted) Type() string { return "analysis.started.v1" }

// Subjects implements [Event].
func (e AnalysisStarted) Subjects() []string { return []string{e.AnalysisID} }

// ArchiveUnpacked says that each member that could be read has an analysis of its own.
type ArchiveUnpacked struct {
	AnalysisID string `json:"analysis_id"`
	Notes      string `json:"notes"`
}

// Type implements [Event].
func (ArchiveUnpacked) Type() string { return "analysis.unpacked.v1" }

// Subjects implements [Event].
func (e ArchiveUnpacked) Subjects() []string { return []string{e.AnalysisID} }

// StaticAnalysed is the outcome of the static stage.
type StaticAnalysed struct {
	AnalysisID string `json:"analysis_id"`
	Stage
	// Report is the blob of the whole static-analysis record.
	Report       string     `json:"report,omitempty"`
	Imphash      string     `json:"imphash,omitempty"`
	SSDeep       string     `json:"ssdeep,omitempty"`
	TLSH         string     `json:"tlsh,omitempty"`
	ByteSketch   []byte     `json:"byte_sketch,omitempty"`
	OpcodeSketch []byte     `json:"opcode_sketch,omitempty"`
	Deep         Signatures `json:"deep_signatures,omitzero"`
}

// Type implements [Event].
func (StaticAnalysed) Type() string { return "analysis.static_done.v1" }

// Subjects implements [Event].
func (e StaticAnalysed) Subjects() []string { return []string{e.AnalysisID} }

// Blobs implements [BlobNamer].
func (e StaticAnalysed) Blobs() []Blob { return named(Blob{Evidence, e.Report}) }

// NearDuplicateFound says that an analysis is much like an earlier one. The job of either may find that.
type NearDuplicateFound struct {
	AnalysisID string  `json:"analysis_id"`
	Of         string  `json:"of"`
	Score      float64 `json:"score"`
}

// Type implements [Event].
func (NearDuplicateFound) Type() string { return "analysis.near_duplicate.v1" }

// Subjects implements [Event].
func (e NearDuplicateFound) Subjects() []string { return []string{e.AnalysisID, e.Of} }

// Detonated is the outcome of the detonation stage, which is the last.
type Detonated struct {
	AnalysisID string `json:"analysis_id"`
	Stage
	// Behaviour is the blob of what was seen.
	Behaviour        string `json:"behaviour,omitempty"`
	NetworkIsolation bool   `json:"network_isolation,omitzero"`
	EvasionObserved  bool   `json:"evasion_observed,omitzero"`
}

// Type implements [Event].
func (Detonated) Type() string { return "analysis.detonation_done.v1" }

// Subjects implements [Event].
func (e Detonated) Subjects() []string { return []string{e.AnalysisID} }

// Blobs implements [BlobNamer].
func (e Detonated) Blobs() []Blob { return named(Blob{Evidence, e.Behaviour}) }

// AnalysisCompleted is the last output of an analysis.
type AnalysisCompleted struct {
	AnalysisID string `json:"analysis_id"`
}

// Type implements [Event].
func (AnalysisCompleted) Type() string { return "analysis.completed.v1" }

// Subjects implements [Event].
func (e AnalysisCompleted) Subjects() []string { return []string{e.AnalysisID} }
