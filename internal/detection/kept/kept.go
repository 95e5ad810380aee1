// Package kept describes the logs that are kept, and how far they have been searched for the values that became live.
package kept

import "time"

// Segment is a part of a batch that is kept and not erased.
type Segment struct {
	BatchID string
	Number  int
	// Sequence and Received say when the batch arrived.
	Sequence int64
	Received time.Time
	// Product, Service and Category are the logsource that the sender stated.
	Product, Service, Category string

	Blob  string
	Bytes int64
	// Filter is empty until the batch's own job has matched the segment.
	Filter string
	// First and Last span the records' times. They are nil without a filter, or without records.
	First, Last *time.Time
}

// Point is the end of an append, and a time no later than that of the next. Values become live by either.
type Point struct {
	Sequence int64
	Time     time.Time
}

// Later returns whichever point is.
func (p Point) Later(other Point) Point {
	if other.Sequence > p.Sequence || (other.Sequence == p.Sequence && other.Time.After(p.Time)) {
		return other
	}
	return p
}

// Window is the history after one point, and up to another.
type Window struct{ After, UpTo Point }

// Tenant is one that has kept logs.
type Tenant struct {
	ID string
	// Oldest is when its first kept batch arrived. What was live by then has met every batch as it came.
	Oldest Point
	// JobID, Status and Window are those of its newest look back, if it has had one.
	JobID, Status string
	Window        Window
}

// Change says which values may have become live in a window.
type Change int

// The changes.
const (
	NoValues Change = iota
	// NamedValues are those of the indicators that arrived, or whose valid_from came.
	NamedValues
	// AnyValues follows the rare events that do not name what they free, such as the end of an entry of the allowlist.
	AnyValues
)
