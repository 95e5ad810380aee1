package events

// SIEMStream holds a cluster of OpenSearch or Elasticsearch that sweeps ask.
func SIEMStream(id string) string { return StreamPrefix + "siem-" + id }

var siemEvents = []Event{SIEMAdded{}, SIEMRemoved{}}

// SIEMAdded is the first event of a SIEM's stream.
type SIEMAdded struct {
	SIEMID    string `json:"siem_id"`
	Name      string `json:"name"`
	URL       string `json:"url"`
	Index     string `json:"index"`
	TimeField string `json:"time_field"`
	// Credential is a secret blob.
	Credential string `json:"credential,omitempty"`
}

// Type implements [Event].
func (SIEMAdded) Type() string { return "siem.added.v1" }

// Subjects implements [Event].
func (e SIEMAdded) Subjects() []string { return []string{e.SIEMID} }

// Blobs implements [BlobNamer].
func (e SIEMAdded) Blobs() []Blob { return named(Blob{Secret, e.Credential}) }

// SIEMRemoved is the last event of a SIEM's stream.
type SIEMRemoved struct {
	SIEMID string `json:"siem_id"`
}

// Type implements [Event].
func (SIEMRemoved) Type() string { return "siem.removed.v1" }

// Subjects implements [Event].
func (e SIEMRemoved) Subjects() []string { return []string{e.SIEMID} }
