package events

// FormatVersion is the version of the envelope, the leaf and the stream names.
const FormatVersion = 1

// LogStream holds what concerns the log as a whole.
const LogStream = StreamPrefix + "log"

var logEvents = []Event{LogCreated{}, LogSealed{}, LogRestored{}}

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

// LogSealed keeps a signed checkpoint of the events before it, which every rebuild must reproduce.
type LogSealed struct {
	// Size repeats the checkpoint's, for a reader of the history.
	Size       int64  `json:"size"`
	Checkpoint string `json:"checkpoint"`
}

// Type implements [Event].
func (LogSealed) Type() string { return "log.sealed.v1" }

// Subjects implements [Event].
func (LogSealed) Subjects() []string { return nil }

// LogRestored ends a restore from a backup of Size events. The restore's [EngagementKilled] comes just before it.
type LogRestored struct {
	Size int64  `json:"size"`
	Root string `json:"root"`
}

// Type implements [Event].
func (LogRestored) Type() string { return "log.restored.v1" }

// Subjects implements [Event].
func (LogRestored) Subjects() []string { return nil }
