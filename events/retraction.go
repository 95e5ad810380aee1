package events

// RetractionStream holds one retraction and its undoing.
func RetractionStream(id string) string { return StreamPrefix + "retraction-" + id }

// KindRetraction is the kind of job that carries a retraction, or its undoing, through to the objects.
const KindRetraction = "retraction"

var retractionEvents = []Event{RetractionMade{}, RetractionUndone{}, RetractionApplied{}}

// RetractionMade says that one ingest, or every past and future ingest of a source, counts as if it had not come.
type RetractionMade struct {
	RetractionID string `json:"retraction_id"`
	JobID        string `json:"job_id"`
	// Exactly one of SourceID and IngestID is set.
	SourceID string `json:"source_id,omitempty"`
	IngestID string `json:"ingest_id,omitempty"`
	Reason   string `json:"reason"`
	RetractionImpact
}

// RetractionImpact is what a retraction changes, as it was reckoned beforehand.
type RetractionImpact struct {
	// Objects are those that its ingests brought. Nothing else brought ObjectsRetracted of them,
	// and ObjectsReverted fall back to another version.
	Objects          int `json:"objects"`
	ObjectsRetracted int `json:"objects_retracted,omitzero"`
	ObjectsReverted  int `json:"objects_reverted,omitzero"`
	// ValuesLost stop being live. ValuesRegained become live, since the ingests had withdrawn, revoked or replaced them.
	ValuesLost     int `json:"values_lost"`
	ValuesRegained int `json:"values_regained,omitzero"`
}

// Type implements [Event].
func (RetractionMade) Type() string { return "retraction.made.v1" }

// Subjects implements [Event].
func (e RetractionMade) Subjects() []string {
	return []string{e.RetractionID, e.SourceID, e.IngestID, e.JobID}
}

// Job implements [JobRequester].
func (e RetractionMade) Job() JobRequest { return JobRequest{ID: e.JobID, Kind: KindRetraction} }

// RetractionUndone lets the ingests count again, unless another retraction covers them.
type RetractionUndone struct {
	RetractionID string `json:"retraction_id"`
	JobID        string `json:"job_id"`
}

// Type implements [Event].
func (RetractionUndone) Type() string { return "retraction.undone.v1" }

// Subjects implements [Event].
func (e RetractionUndone) Subjects() []string { return []string{e.RetractionID, e.JobID} }

// Job implements [JobRequester].
func (e RetractionUndone) Job() JobRequest { return JobRequest{ID: e.JobID, Kind: KindRetraction} }

// RetractionApplied is one step of that job. The objects that the retraction's ingests brought or withdrew between
// two sequences, inclusive, are judged anew by the retractions that stand at this event. So steps may repeat,
// and those of several jobs may come in any order.
type RetractionApplied struct {
	RetractionID string `json:"retraction_id"`
	First        int64  `json:"first"`
	Last         int64  `json:"last"`
}

// Type implements [Event].
func (RetractionApplied) Type() string { return "retraction.applied.v1" }

// Subjects implements [Event].
func (e RetractionApplied) Subjects() []string { return []string{e.RetractionID} }
