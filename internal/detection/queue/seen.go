package queue

import (
	"time"

	"github.com/custody/custody/internal/intel/stix"
)

// Seen is a rule's hit on an ingest, or a live value in one of its objects.
type Seen struct {
	Subject
	// Time is when the ingest arrived.
	Time    time.Time
	Objects []Object

	IndicatorID string
	KnownSince  time.Time
	TLP         stix.TLP

	RuleVersion        int
	RuleName, Severity string
}

// Object is one of the workspace. It has a body only if it may become an example.
type Object struct {
	ID   string
	Body []byte
	TLP  stix.TLP
}
