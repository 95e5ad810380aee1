// Package queue describes the part of a tenant's alerts that one decision rests on.
package queue

import "time"

// Subject is what an alert is of: a value or a rule. With neither, it is the overflow.
type Subject struct{ Value, RuleID string }

// Match names a subject in one segment of a batch of logs, or in one ingest.
type Match struct {
	Subject
	// OriginID is the batch's or the ingest's.
	OriginID string
	Segment  int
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
