package alert

import (
	"time"

	"github.com/custody/custody/internal/intel/stix"
)

// What an alert keeps of its records. A finding need not bring more.
const (
	MaxExamples     = 10
	MaxExampleBytes = 2 << 10
)

// Finding is what one segment of a batch of logs, or one ingest, holds of one live value or of one rule.
// It counts once, however often and by whomever it is raised.
type Finding struct {
	// BatchID and Segment, or IngestID, say where it was found.
	BatchID  string
	Segment  int
	IngestID string

	// Value is the indicator's, in its canonical form, and has been live since KnownSince.
	Value       string
	IndicatorID string
	KnownSince  time.Time
	// Retroactive says that the records had come before the value was live.
	Retroactive bool

	// RuleID is set in place of Value. An informational rule raises nothing.
	RuleID      string
	RuleVersion int
	RuleName    string
	Severity    string

	// Sample, a SHA-256, is set in place of Value for a malicious upload, with its analysis and its name.
	Sample, AnalysisID, SampleName string

	TLP stix.TLP
	// Count is the number of records, whose own times are from FirstSeen to LastSeen.
	Count               int
	FirstSeen, LastSeen time.Time
	// Examples are the first records, which may be any bytes.
	Examples []string
	// objectIDs has the id of each, if they are objects of an ingest.
	objectIDs []string
}
