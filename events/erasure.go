package events

import "slices"

// ErasureStream holds one erasure.
func ErasureStream(id string) string { return StreamPrefix + "erasure-" + id }

// KindErasure is the kind of job that deletes the blobs of an erasure.
const KindErasure = "erasure"

var erasureEvents = []Event{ErasureMade{}}

// ErasureMade gives up blobs, before any is deleted. One that another event names stays in the store, and must be there.
type ErasureMade struct {
	ErasureID string   `json:"erasure_id"`
	JobID     string   `json:"job_id"`
	Reason    string   `json:"reason"`
	BatchIDs  []string `json:"batch_ids,omitempty"`
	// AnalysisIDs are erased from now on. SHA256 is set if an admin asked for all the analyses of those bytes.
	AnalysisIDs []string `json:"analysis_ids,omitempty"`
	SHA256      string   `json:"sha256,omitempty"`
	// From now on, the events with the sequences in NamedBy no longer name the blobs with these hashes.
	Hashes  []string `json:"hashes"`
	NamedBy []int64  `json:"named_by"`
}

// Type implements [Event].
func (ErasureMade) Type() string { return "erasure.made.v1" }

// Subjects implements [Event].
func (e ErasureMade) Subjects() []string {
	return slices.Concat([]string{e.ErasureID, e.JobID}, e.BatchIDs, e.AnalysisIDs)
}

// Job implements [JobRequester].
func (e ErasureMade) Job() JobRequest { return JobRequest{ID: e.JobID, Kind: KindErasure} }

// Erasable reports whether an erasure can end the naming of a blob of some class by an event of some type.
// That holds for logs, and for an analysis's sample, password and findings. Every other blob stays named, whatever an erasure says.
func Erasable(eventType string, class BlobClass) bool {
	switch eventType {
	case SampleAccepted{}.Type(), SampleOpened{}.Type(), StaticAnalysed{}.Type(), Detonated{}.Type():
		return true
	}
	return class == Log
}
