package events

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// SourceStream holds a source's settings, and puts its polls and editions in one order.
// What a poll brings is on its job's stream.
func SourceStream(id string) string { return StreamPrefix + "source-" + id }

// KindPoll is the kind of job that fetches a source and ingests what has changed.
const KindPoll = "source_poll"

// The kinds of source.
const (
	SourceTAXII = "taxii"
	SourceMISP  = "misp"
	SourceSTIX  = "stix"
	SourceCSV   = "csv"
	SourceList  = "list"
	SourcePush  = "push"
)

var sourceEvents = []Event{
	SourceCreated{}, SourceUpdated{}, SourceDeleted{}, SourcePushed{},
	PollRequested{}, PollFetched{}, PollSucceeded{}, PollFailed{}, SourceFailing{},
}

// SourceSettings are all that can be changed of a source.
type SourceSettings struct {
	Name string `json:"name"`
	URL  string `json:"url,omitempty"`
	// Credential is a secret blob.
	Credential      string `json:"credential,omitempty"`
	IntervalMinutes int    `json:"interval_minutes,omitzero"`
	// TLP marks what arrives without a marking.
	TLP             string `json:"tlp,omitempty"`
	Reliability     string `json:"reliability,omitempty"`
	ExpireAfterDays int    `json:"expire_after_days,omitzero"`
	Column          string `json:"column,omitempty"`
	Enabled         bool   `json:"enabled"`
}

// Blobs implements [BlobNamer].
func (s SourceSettings) Blobs() []Blob { return named(Blob{Secret, s.Credential}) }

// SourceCreated is the first event of a source's stream.
type SourceCreated struct {
	SourceID string `json:"source_id"`
	Kind     string `json:"kind"`
	SourceSettings
	// NextPollAt is zero, here and in the other events, if no poll is planned.
	NextPollAt time.Time `json:"next_poll_at,omitzero"`
}

// Type implements [Event].
func (SourceCreated) Type() string { return "source.created.v1" }

// Subjects implements [Event].
func (e SourceCreated) Subjects() []string { return []string{e.SourceID} }

// SourceUpdated holds all the settings as they now are.
type SourceUpdated struct {
	SourceID string `json:"source_id"`
	SourceSettings
	NextPollAt time.Time `json:"next_poll_at,omitzero"`
}

// Type implements [Event].
func (SourceUpdated) Type() string { return "source.updated.v1" }

// Subjects implements [Event].
func (e SourceUpdated) Subjects() []string { return []string{e.SourceID} }

// SourceDeleted stops a source for good. Its objects stay.
type SourceDeleted struct {
	SourceID string `json:"source_id"`
}

// Type implements [Event].
func (SourceDeleted) Type() string { return "source.deleted.v1" }

// Subjects implements [Event].
func (e SourceDeleted) Subjects() []string { return []string{e.SourceID} }

// SourcePushed is to a source that is sent its bodies what [PollSucceeded] is to one that is fetched.
type SourcePushed struct {
	SourceID string `json:"source_id"`
}

// Type implements [Event].
func (SourcePushed) Type() string { return "source.pushed.v1" }

// Subjects implements [Event].
func (e SourcePushed) Subjects() []string { return []string{e.SourceID} }

// PollRequested gives the source's turn to a job.
type PollRequested struct {
	SourceID string `json:"source_id"`
	JobID    string `json:"job_id"`
	// Force takes an edition that the guards would refuse.
	Force bool `json:"force,omitzero"`
	// NextPollAt holds if the poll is cancelled.
	NextPollAt time.Time `json:"next_poll_at"`
}

// Type implements [Event].
func (PollRequested) Type() string { return "source.poll_requested.v1" }

// Subjects implements [Event].
func (e PollRequested) Subjects() []string { return []string{e.SourceID, e.JobID} }

// Job implements [JobRequester].
func (e PollRequested) Job() JobRequest { return JobRequest{ID: e.JobID, Kind: KindPoll} }

// PollPlace is where the next poll starts. Its shape belongs to the kind of source. It is zero if it has not moved.
type PollPlace struct {
	Place jsontext.Value `json:"place,omitzero"`
	// PlaceBlob holds the place instead, when that is large.
	PlaceBlob string `json:"place_blob,omitempty"`
}

// Blobs implements [BlobNamer].
func (p PollPlace) Blobs() []Blob { return named(Blob{Evidence, p.PlaceBlob}) }

// PollFetched comes just before the [IngestRequested] of a poll that found something new, in the same append to the
// job's stream. Its place counts only once the ingest is done, when [PollSucceeded] repeats it.
type PollFetched struct {
	SourceID string `json:"source_id"`
	JobID    string `json:"job_id"`
	PollPlace
	// More is set if the server had more than one poll takes.
	More bool `json:"more,omitzero"`
}

// Type implements [Event].
func (PollFetched) Type() string { return "source.poll_fetched.v1" }

// Subjects implements [Event].
func (e PollFetched) Subjects() []string { return []string{e.SourceID, e.JobID} }

// PollResult counts what a poll found. IngestID is empty if it found nothing new.
type PollResult struct {
	IngestID  string `json:"ingest_id,omitempty"`
	Added     int    `json:"added"`
	Changed   int    `json:"changed"`
	Unchanged int    `json:"unchanged"`
	Withdrawn int    `json:"withdrawn"`
}

// PollSucceeded says that all which a poll fetched has been decided.
type PollSucceeded struct {
	SourceID string `json:"source_id"`
	JobID    string `json:"job_id"`
	PollResult
	PollPlace
	NextPollAt time.Time `json:"next_poll_at,omitzero"`
}

// Type implements [Event].
func (PollSucceeded) Type() string { return "source.poll_succeeded.v1" }

// Subjects implements [Event].
func (e PollSucceeded) Subjects() []string { return []string{e.SourceID, e.JobID, e.IngestID} }

// PollFailed leaves the source's place where it was.
type PollFailed struct {
	SourceID   string    `json:"source_id"`
	JobID      string    `json:"job_id"`
	Error      string    `json:"error"`
	NextPollAt time.Time `json:"next_poll_at,omitzero"`
}

// Type implements [Event].
func (PollFailed) Type() string { return "source.poll_failed.v1" }

// Subjects implements [Event].
func (e PollFailed) Subjects() []string { return []string{e.SourceID, e.JobID} }

// SourceFailing follows the first [PollFailed] of a run of them, in the same append.
type SourceFailing struct {
	SourceID string `json:"source_id"`
	Name     string `json:"name"`
	Error    string `json:"error"`
}

// Type implements [Event].
func (SourceFailing) Type() string { return "source.failing.v1" }

// Subjects implements [Event].
func (e SourceFailing) Subjects() []string { return []string{e.SourceID} }
