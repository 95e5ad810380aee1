package events

// FormatVersion is the version of the envelope, the leaf and the stream names.
const FormatVersion = 1

// LogStream holds what concerns the log as a whole.
const LogStream = StreamPrefix + "log"

var logEvents = []Event{LogCreated{}}

// LogCreated is event 1 of every log.
type LogCreated struct {
	Format int    `json:"format"`
	Name   string `json:"name"`
	// VerifierKey checks the log's signatures, in the form of golang.org/x/mod/sumdb/note.
	VerifierKey string `json:"verifier_key"`
}

// Type implements [Event].
func (LogCreated) Type() string { return "log.created.v1" }

// Subjects implements [Event].
func (LogCreated) Subjects() []string { return nil }
