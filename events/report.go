package events

import "time"

// ReportStream holds what people did to a report once it was drafted. The draft itself is its job's output.
func ReportStream(id string) string { return StreamPrefix + "report-" + id }

var reportEvents = []Event{ReportRequested{}, ReportDrafted{}, ReportEdited{}, ReportPublished{}}

// ReportRequested asks for a draft, as the first event of the job's stream. Its actor is the author.
type ReportRequested struct {
	ReportID        string `json:"report_id"`
	InvestigationID string `json:"investigation_id"`
	JobID           string `json:"job_id"`
	ReportType      string `json:"report_type"`
	TLP             string `json:"tlp"`
}

// Type implements [Event].
func (ReportRequested) Type() string { return "report.requested.v1" }

// Subjects implements [Event].
func (e ReportRequested) Subjects() []string { return []string{e.ReportID, e.InvestigationID, e.JobID} }

// Job implements [JobRequester].
func (e ReportRequested) Job() JobRequest { return JobRequest{ID: e.JobID, Kind: KindReport} }

// ReportDrafted is the job's final output. It holds all that the report shows, so later evidence cannot change it.
type ReportDrafted struct {
	ReportID        string `json:"report_id"`
	InvestigationID string `json:"investigation_id"`
	Title           string `json:"title"`
	ReportType      string `json:"report_type"`
	TLP             string `json:"tlp"`
	// Sequence is that of the last event that the draft rests on.
	Sequence int64 `json:"sequence"`
	// SectionsBlob is the sections as one JSON object, and ObjectsBlob a series of JSON values:
	// the list of the ids that the report refers to, then each STIX object.
	SectionsBlob string `json:"sections_blob"`
	ObjectsBlob  string `json:"objects_blob"`
}

// Type implements [Event].
func (ReportDrafted) Type() string { return "report.drafted.v1" }

// Subjects implements [Event].
func (e ReportDrafted) Subjects() []string { return []string{e.ReportID, e.InvestigationID} }

// Blobs implements [BlobNamer].
func (e ReportDrafted) Blobs() []Blob {
	return []Blob{{Evidence, e.SectionsBlob}, {Evidence, e.ObjectsBlob}}
}

// ReportEdited holds the new value of each text that changed.
type ReportEdited struct {
	ReportID        string  `json:"report_id"`
	InvestigationID string  `json:"investigation_id"`
	Title           *string `json:"title,omitzero"`
	// Texts are by the name of their section.
	Texts map[string]string `json:"texts,omitempty"`
}

// Type implements [Event].
func (ReportEdited) Type() string { return "report.edited.v1" }

// Subjects implements [Event].
func (e ReportEdited) Subjects() []string { return []string{e.ReportID, e.InvestigationID} }

// ReportPublished is the last event of a report's stream.
type ReportPublished struct {
	ReportID        string `json:"report_id"`
	InvestigationID string `json:"investigation_id"`
	// SHA256 names the blob that holds the report as Markdown.
	SHA256 string `json:"sha256"`
	// PublishedAt is the time that the Markdown states, which is written before the event is.
	PublishedAt time.Time `json:"published_at"`
}

// Type implements [Event].
func (ReportPublished) Type() string { return "report.published.v1" }

// Subjects implements [Event].
func (e ReportPublished) Subjects() []string { return []string{e.ReportID, e.InvestigationID} }

// Blobs implements [BlobNamer].
func (e ReportPublished) Blobs() []Blob { return []Blob{{Evidence, e.SHA256}} }
