// Package queue is what the write side and the read side of alerts share: the part of a tenant's queue that one
// decision rests on, what an ingest holds that deserves an alert, and an alert's evidence as STIX.
package queue

import (
	"strconv"
	"time"

	"github.com/custody/custody/internal/storage/rowkey"
)

// Subject is what an alert is of: a value, a rule, or a sample by its SHA-256. With none, it is the overflow.
type Subject struct{ Value, RuleID, Sample string }

// Key is what the read models find the subject's alerts by.
func (s Subject) Key(tenant string) rowkey.Key {
	return rowkey.Of(tenant, s.RuleID+s.Sample+" "+s.Value)
}

// Match names a subject in one segment of a batch of logs, in one ingest, or in one upload.
type Match struct {
	Subject
	// OriginID is the batch's, the ingest's or the analysis's.
	OriginID string
	Segment  int
}

// Key is what the read models know a match by once it is counted.
func (m Match) Key(tenant string) rowkey.Key {
	return rowkey.Of(tenant, m.OriginID+" "+strconv.Itoa(m.Segment)+" "+m.RuleID+" "+m.Value)
}

// Part says what a decision needs.
type Part struct {
	// AlertIDs asks for those alerts, and for the open ones of the same subjects.
	AlertIDs []string
	// Matches asks whether those are counted, and for the open alerts of their subjects and of the overflow.
	Matches []Match
	// Since is when [State.Opened] starts to count.
	Since time.Time
}

// Alert is what decisions need of one.
type Alert struct {
	Subject
	ID, Status, Resolution, AssigneeID string
	// Revision is that of the last event by which an analyst changed it, or else of its first.
	Revision int64
	// Examples is how many records it holds.
	Examples int
}

// State is a [Part] as it is at one revision of the tenant's stream, which is -1 before its first event.
type State struct {
	Revision int64
	Alerts   []Alert
	// Counted gives the alert that holds each match which has been raised before.
	Counted map[Match]string
	// Opened counts the new alerts, but for the overflow.
	Opened int
}
