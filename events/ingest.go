package events

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// IngestStream holds the requests for one body. The key is a hash of the sender, the
// target and the bytes, so that a repeat meets the first. Decisions are on the job's stream.
func IngestStream(key string) string { return StreamPrefix + "ingest-" + key }

// RefusalStream holds one refused request.
func RefusalStream(id string) string { return StreamPrefix + "refusal-" + id }

// KindIngest is the kind of job that decides the objects of a body.
const KindIngest = "ingest"

// The outcomes of an ingest decision.
const (
	Filed    = "filed"
	Unfiled  = "unfiled"
	Rejected = "rejected"
)

var ingestEvents = []Event{IngestRequested{}, IngestRepeated{}, IngestRefused{}, IngestDecided{}, IngestWithdrawn{}}

// IngestRequested asks for a body to be ingested. It holds all that the decisions depend on
// but the investigations, so every attempt, in any process, judges alike.
type IngestRequested struct {
	IngestID string `json:"ingest_id"`
	JobID    string `json:"job_id"`
	// Decided is what earlier jobs of this ingest did before they failed or were cancelled.
	Decided Tally `json:"decided,omitzero"`

	// Body is the blob of the bytes as they were sent. It is empty for an edition that changes nothing.
	Body    string `json:"body"`
	Bytes   int64  `json:"bytes"`
	Form    string `json:"form"`
	Entries int    `json:"entries"`
	// ObjectLimit is the size in bytes above which an entry is rejected.
	ObjectLimit int64 `json:"object_limit"`

	// InvestigationID receives the objects that name no investigation themselves.
	InvestigationID string `json:"investigation_id,omitempty"`
	Producer        string `json:"producer"`
	// OnlyOwnOf is the sending user, if they may update only their own investigations.
	OnlyOwnOf string `json:"only_own_of,omitempty"`
	// Typed is set if the body is one object that a user wrote by hand.
	Typed bool `json:"typed,omitzero"`
	// AlertID is set if the body is the evidence of that alert, which no rule judges and which raises no other.
	AlertID string `json:"alert_id,omitempty"`

	// SourceID names the body's carrier. Without one, the carrier is the actor of this event.
	SourceID string `json:"source_id,omitempty"`
	// Edition says that the body is all that the source lists, so each decision lists its object.
	Edition bool `json:"edition,omitzero"`
	// Force says that the edition was to be taken however much it lacks.
	Force bool `json:"force,omitzero"`

	// These say how the body is read. Sender is what ids are derived from, and TLP marks what has no marking.
	Column     string `json:"column,omitempty"`
	Indicators bool   `json:"indicators,omitzero"`
	TLP        string `json:"tlp,omitempty"`
	Sender     string `json:"sender,omitempty"`

	// Changes is set if the body was compared with what its carrier had brought before. Plan is then the blob
	// that says which entries to pass over and what to withdraw, or empty if there is nothing of either.
	Changes *Changes `json:"changes,omitzero"`
	Plan    string   `json:"plan,omitempty"`
	// PassedOver counts the entries that get no decision, because they change nothing.
	PassedOver int `json:"passed_over,omitzero"`
}

// Changes counts the objects of a body against what its carrier had brought before.
type Changes struct {
	Added     int `json:"added"`
	Changed   int `json:"changed"`
	Unchanged int `json:"unchanged"`
	Withdrawn int `json:"withdrawn"`
}

// Type implements [Event].
func (IngestRequested) Type() string { return "ingest.requested.v1" }

// Subjects implements [Event].
func (e IngestRequested) Subjects() []string {
	return []string{e.IngestID, e.JobID, e.InvestigationID, e.SourceID}
}

// Blobs implements [BlobNamer].
func (e IngestRequested) Blobs() []Blob { return named(Blob{Evidence, e.Body}, Blob{Evidence, e.Plan}) }

// Job implements [JobRequester].
func (e IngestRequested) Job() JobRequest { return JobRequest{ID: e.JobID, Kind: KindIngest} }

// Tally counts the decisions of an ingest so far. Entries are decided in order, so it also says where to resume.
type Tally struct {
	Filed    int `json:"filed"`
	Unfiled  int `json:"unfiled"`
	Rejected int `json:"rejected"`
}

// Received is the number of entries decided, and so the index of the next.
func (t Tally) Received() int { return t.Filed + t.Unfiled + t.Rejected }

// Count adds one decision.
func (t *Tally) Count(outcome string) {
	switch outcome {
	case Filed:
		t.Filed++
	case Unfiled:
		t.Unfiled++
	case Rejected:
		t.Rejected++
	}
}

// IngestRepeated records that the same bytes came again.
type IngestRepeated struct {
	IngestID string `json:"ingest_id"`
}

// Type implements [Event].
func (IngestRepeated) Type() string { return "ingest.repeated.v1" }

// Subjects implements [Event].
func (e IngestRepeated) Subjects() []string { return []string{e.IngestID} }

// IngestRefused records a body that was malformed or past a limit. Nothing of the body is kept.
type IngestRefused struct {
	Reason          string `json:"reason"`
	InvestigationID string `json:"investigation_id,omitempty"`
}

// Type implements [Event].
func (IngestRefused) Type() string { return "ingest.refused.v1" }

// Subjects implements [Event].
func (e IngestRefused) Subjects() []string { return []string{e.InvestigationID} }

// IngestDecided is the one decision on one entry of a body.
//
// What it quotes from the object is cut at 1 KiB, so that it cannot outgrow an append.
// The object is whole: in Object, or in ObjectBlob when it is large or is JSON that
// the log refuses, or at SameAs. A rejected entry has none of them, and is kept in the request's body.
type IngestDecided struct {
	IngestID string `json:"ingest_id"`
	Index    int    `json:"index"`
	ObjectID string `json:"object_id,omitempty"`
	Outcome  string `json:"outcome"`
	// Link is set when the outcome is [Filed]. It counts only while its investigation lives.
	Link     *Link     `json:"link,omitzero"`
	Claimed  *Claims   `json:"claimed,omitzero"`
	Stripped []string  `json:"stripped,omitempty"`
	Warnings []Warning `json:"warnings,omitempty"`
	// OtherTenant owns the investigation that was claimed. The sender must not learn that it exists.
	OtherTenant string `json:"other_tenant,omitempty"`

	Object     jsontext.Value `json:"object,omitzero"`
	ObjectBlob string         `json:"object_blob,omitempty"`
	// SameAs is the sequence of an earlier decision that holds the same content. ObjectID is then whole.
	SameAs int64 `json:"same_as,omitzero"`

	// Part is the piece of the body that is an edition of its own, such as a MISP event. The decision lists its object there.
	Part string `json:"part,omitempty"`
	// PartModified dates that version of the part.
	PartModified time.Time `json:"part_modified,omitzero"`
	// Fingerprint is a hash of the entry as the body spells it, set if the body was compared.
	// The listing keeps it, so that the next edition can pass over the same entry without making an object of it.
	Fingerprint int64 `json:"fingerprint,omitzero,string"`
}

// Claims are an object's context properties as they arrived: a string as it is, any other value as JSON text.
type Claims struct {
	InvestigationID string `json:"investigation_id,omitempty"`
	Origin          string `json:"origin,omitempty"`
	LinkType        string `json:"link_type,omitempty"`
	Confidence      string `json:"confidence,omitempty"`
}

// Warning is one reason why an entry was not taken as it was sent.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Type implements [Event].
func (IngestDecided) Type() string { return "ingest.decided.v1" }

// Subjects implements [Event]. An investigation that was claimed in vain is one too.
func (e IngestDecided) Subjects() []string {
	subjects := []string{e.ObjectID, e.IngestID}
	if e.Link != nil {
		subjects = append(subjects, e.Link.InvestigationID)
	}
	if e.Claimed != nil {
		subjects = append(subjects, e.Claimed.InvestigationID)
	}
	return slices.Compact(subjects)
}

// Blobs implements [BlobNamer].
func (e IngestDecided) Blobs() []Blob { return named(Blob{Evidence, e.ObjectBlob}) }

// Redacted implements [Confidential].
func (e IngestDecided) Redacted() Event {
	e.OtherTenant = ""
	return e
}

// IngestWithdrawn ends the listings of objects that an edition, or one part of a body, lacks.
// There are as many as it takes, after the ingest's last decision.
type IngestWithdrawn struct {
	IngestID  string   `json:"ingest_id"`
	Part      string   `json:"part,omitempty"`
	ObjectIDs []string `json:"object_ids"`
}

// Type implements [Event].
func (IngestWithdrawn) Type() string { return "ingest.withdrawn.v1" }

// Subjects implements [Event].
func (e IngestWithdrawn) Subjects() []string { return append([]string{e.IngestID}, e.ObjectIDs...) }
