package events

import "time"

// RuleStream holds a detection rule's versions, promotions and tombstone. Its hits are the output of the jobs that found them.
func RuleStream(id string) string { return StreamPrefix + "rule-" + id }

// KindRuleImport is the kind of job that saves the rules in an archive.
const KindRuleImport = "import_rules"

// The kinds of job that run rules.
const (
	KindRuleTest = "test_rule"
	KindHunt     = "hunt"
	KindMatch    = "match_rules"
)

var ruleEvents = []Event{
	RuleCreated{}, RuleUpdated{}, RulePromoted{}, RuleDisabled{}, RuleDeleted{},
	RuleTestRequested{}, HuntRequested{}, MatchRequested{}, RuleHit{}, RuleFailed{}, RuleImportRequested{},
}

// RuleVersion is a whole rule, with what compiling it showed.
type RuleVersion struct {
	Version     int          `json:"version"`
	Name        string       `json:"name"`
	Description string       `json:"description"`
	Engine      string       `json:"engine"`
	Body        string       `json:"body"`
	Severity    string       `json:"severity"`
	Tags        []string     `json:"tags"`
	Techniques  []string     `json:"techniques"`
	Author      string       `json:"author,omitempty"`
	Diagnostics []Diagnostic `json:"diagnostics"`
}

// Diagnostic is why a version cannot run.
type Diagnostic struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// RuleCreated saves the first version, as a draft. The actor owns the rule.
type RuleCreated struct {
	RuleID string `json:"rule_id"`
	RuleVersion
}

// Type implements [Event].
func (RuleCreated) Type() string { return "rule.created.v1" }

// Subjects implements [Event].
func (e RuleCreated) Subjects() []string { return []string{e.RuleID} }

// RuleUpdated saves a new version. The active one keeps running.
type RuleUpdated struct {
	RuleID string `json:"rule_id"`
	RuleVersion
	// Changes names the fields that differ from the version before.
	Changes []string `json:"changes"`
}

// Type implements [Event].
func (RuleUpdated) Type() string { return "rule.updated.v1" }

// Subjects implements [Event].
func (e RuleUpdated) Subjects() []string { return []string{e.RuleID} }

// RulePromoted puts a version to work on every later ingest.
type RulePromoted struct {
	RuleID  string `json:"rule_id"`
	Version int    `json:"version"`
}

// Type implements [Event].
func (RulePromoted) Type() string { return "rule.promoted.v1" }

// Subjects implements [Event].
func (e RulePromoted) Subjects() []string { return []string{e.RuleID} }

// RuleDisabled takes the active version off every later ingest. The rule and its hits stay.
type RuleDisabled struct {
	RuleID  string `json:"rule_id"`
	Version int    `json:"version"`
}

// Type implements [Event].
func (RuleDisabled) Type() string { return "rule.disabled.v1" }

// Subjects implements [Event].
func (e RuleDisabled) Subjects() []string { return []string{e.RuleID} }

// RuleDeleted is a tombstone.
type RuleDeleted struct {
	RuleID string `json:"rule_id"`
}

// Type implements [Event].
func (RuleDeleted) Type() string { return "rule.deleted.v1" }

// Subjects implements [Event].
func (e RuleDeleted) Subjects() []string { return []string{e.RuleID} }

// RuleTestRequested asks for a version to judge a fixture, on the job's stream.
type RuleTestRequested struct {
	RuleID  string `json:"rule_id"`
	JobID   string `json:"job_id"`
	Version int    `json:"version"`
	// Fixture is the blob of the fixture as it was sent.
	Fixture string `json:"fixture"`
	// Engine, if it is set, has the unsaved Body run in place of a version.
	Engine string `json:"engine,omitzero"`
	Body   string `json:"body,omitzero"`
	// AnalysisID names the sample that a YARA rule scans. There is then no fixture.
	AnalysisID string `json:"analysis_id,omitzero"`
}

// Type implements [Event].
func (RuleTestRequested) Type() string { return "rule.test_requested.v1" }

// Subjects implements [Event].
func (e RuleTestRequested) Subjects() []string { return []string{e.RuleID, e.JobID} }

// Job implements [JobRequester].
func (e RuleTestRequested) Job() JobRequest { return JobRequest{ID: e.JobID, Kind: KindRuleTest} }

// Blobs implements [BlobNamer].
func (e RuleTestRequested) Blobs() []Blob { return named(Blob{Evidence, e.Fixture}) }

// HuntRequested asks for a version to judge past ingests, or for a YARA rule the stored samples, on the job's stream.
type HuntRequested struct {
	RuleID  string    `json:"rule_id"`
	JobID   string    `json:"job_id"`
	Version int       `json:"version"`
	Since   time.Time `json:"since,omitzero"`
	// Logs asks for it to judge the kept batches of logs as well.
	Logs bool `json:"logs,omitzero"`
}

// Type implements [Event].
func (HuntRequested) Type() string { return "rule.hunt_requested.v1" }

// Subjects implements [Event].
func (e HuntRequested) Subjects() []string { return []string{e.RuleID, e.JobID} }

// Job implements [JobRequester].
func (e HuntRequested) Job() JobRequest { return JobRequest{ID: e.JobID, Kind: KindHunt} }

// MatchRequested asks for the rules that were active when an ingest arrived to judge it. It is appended with that ingest's end.
type MatchRequested struct {
	IngestID string `json:"ingest_id"`
	JobID    string `json:"job_id"`
}

// Type implements [Event].
func (MatchRequested) Type() string { return "ingest.match_requested.v1" }

// Subjects implements [Event].
func (e MatchRequested) Subjects() []string { return []string{e.IngestID, e.JobID} }

// Job implements [JobRequester].
func (e MatchRequested) Job() JobRequest { return JobRequest{ID: e.JobID, Kind: KindMatch} }

// RuleHit says that an active version matched an ingest.
type RuleHit struct {
	RuleID    string   `json:"rule_id"`
	Version   int      `json:"version"`
	IngestID  string   `json:"ingest_id"`
	ObjectIDs []string `json:"object_ids"`
}

// Type implements [Event].
func (RuleHit) Type() string { return "rule.hit.v1" }

// Subjects implements [Event].
func (e RuleHit) Subjects() []string { return []string{e.RuleID, e.IngestID} }

// RuleFailed says that an active version gave no verdict on an ingest, which is not the same as a miss.
type RuleFailed struct {
	RuleID   string `json:"rule_id"`
	Version  int    `json:"version"`
	IngestID string `json:"ingest_id"`
	Error    string `json:"error"`
}

// Type implements [Event].
func (RuleFailed) Type() string { return "rule.failed.v1" }

// Subjects implements [Event].
func (e RuleFailed) Subjects() []string { return []string{e.RuleID, e.IngestID} }

// RuleImportRequested asks for the rules in an archive to be saved, on the job's stream. Each is saved on its own.
type RuleImportRequested struct {
	JobID string `json:"job_id"`
	// Archive is the blob of the zip or tar.gz as it was sent, in which Files may hold a rule.
	Archive string `json:"archive"`
	Files   int    `json:"files"`
	Promote bool   `json:"promote,omitzero"`
	// OnlyOwn is set if the caller may not edit the rules of others.
	OnlyOwn bool `json:"only_own,omitzero"`
}

// Type implements [Event].
func (RuleImportRequested) Type() string { return "rule_set.import_requested.v1" }

// Subjects implements [Event].
func (e RuleImportRequested) Subjects() []string { return []string{e.JobID} }

// Job implements [JobRequester].
func (e RuleImportRequested) Job() JobRequest { return JobRequest{ID: e.JobID, Kind: KindRuleImport} }

// Blobs implements [BlobNamer].
func (e RuleImportRequested) Blobs() []Blob { return []Blob{{Evidence, e.Archive}} }
