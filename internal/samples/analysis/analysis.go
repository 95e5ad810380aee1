// Package analysis is the record of one sample's analysis, the verdict on it, and that record as STIX.
package analysis

import (
	"slices"
	"time"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/samples/detonate"
	"github.com/custody/custody/internal/samples/document"
	"github.com/custody/custody/internal/samples/static"
)

// The statuses.
const (
	Queued      = "queued"
	Running     = "running"
	Completed   = "completed"
	Failed      = "failed"
	Quarantined = "quarantined"
)

// The stages, and how each can end. One that could not run never looks clean.
const (
	SignatureStage  = "signatures"
	ReputationStage = "reputation"
	StaticStage     = "static"
	DetonationStage = "detonation"
	// DeepSignatureStage is part of the static stage, and is listed only if it failed.
	DeepSignatureStage = "deep_signatures"

	StageDone    = "done"
	StageSkipped = "skipped"
	StageFailed  = "failed"
)

// Record is an analysis as it stands.
type Record struct {
	ID, SHA256, SHA1, MD5, Name, MIME string
	Size                              int64
	// Status is [Quarantined] under a hold, whose reason is Hold.
	Status                   string
	Hold                     *string
	Decision, Submitter      string
	Priority, TimeoutSeconds int
	ParentID, Notes          *string
	Unpacked                 bool

	// Opened is set once it has been offered to the readers, which the first release's analyses never were.
	Opened bool
	// Format is empty if no reader knows it. NotOpened gives the causes of the code not_opened.
	Format       string
	FindingCodes []string
	NotOpened    []string
	ContentBlob  string

	SubmittedAt                               time.Time
	StartedAt, StaticAt, EndedAt, CompletedAt *time.Time
	// Stages holds those that have ended. EndedAt is when the last one did.
	Stages map[string]Stage

	// Verdict is its reputation.
	Verdict             string
	Detections, Engines *int
	LastSeen            *time.Time

	Signatures, DeepSignatures []string
	// Alarming is set if one of the signatures is evidence of malice.
	Alarming bool

	Imphash, SSDeep, TLSH string
	NearDuplicateOf       *string
	NearDuplicateScore    *float64

	NetworkIsolation, EvasionObserved bool
	// StaticBlob and BehaviourBlob hold the [Findings]. Each is empty if its stage was not done.
	StaticBlob, BehaviourBlob string
	// ErasureID and ErasedAt are set once the sample and those findings have been given up.
	ErasureID *string
	ErasedAt  *time.Time

	// Judged is nil until it and all that it holds have ended.
	Judged  *Verdict
	Judging Judging
	// Tags are oldest first.
	Tags []Tag
}

// ErrErased answers for the bytes and the findings of an erased analysis.
var ErrErased = fault.Gone("the sample and its findings have been erased")

// Stage says whether an engine ran, and if not, why.
type Stage struct {
	Status string `json:"status"`
	Reason string `json:"reason"`
}

// Tag sends the results to an investigation.
type Tag struct {
	InvestigationID string `json:"investigation_id"`
	LinkType        string `json:"link_type"`
	TenantLabel     string `json:"tenant_label"`
	OnlyOwnOf       string `json:"only_own_of"`
}

// Findings are what the engines found. Each is zero if its stage was not done.
type Findings struct {
	Static    static.Report
	Behaviour detonate.Behaviour
	// Content is nil if no reader knows the file.
	Content *document.Content
	// Held is all that it holds, at any depth, and TLP the marking of its results.
	Held []Member
	TLP  stix.TLP
}

// Tag returns the tag for an investigation, or with "" the newest. Without one it is zero.
func (r Record) Tag(investigationID string) (Tag, bool) {
	for _, tag := range slices.Backward(r.Tags) {
		if investigationID == "" || tag.InvestigationID == investigationID {
			return tag, true
		}
	}
	return Tag{}, investigationID == ""
}

// OwedTag is a tag that has yet to reach a child.
type OwedTag struct {
	ChildID, SHA256 string
	Tag             Tag
}
