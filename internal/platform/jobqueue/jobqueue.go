// Package jobqueue is the vocabulary that workers and the read side share, since neither imports the other.
package jobqueue

import "time"

// Demand asks for the jobs that are next in line.
type Demand struct {
	// Free is the number of jobs wanted of each kind.
	Free map[string]int
	// Now decides which leases have run out.
	Now time.Time
	// Except lists the jobs not to suggest.
	Except []string
}

// Entry suggests a job. It may be out of date: only the job's stream says whether it is free.
type Entry struct {
	JobID, Kind string
	// RequestStream and RequestRevision locate the event that asked for the job.
	RequestStream   string
	RequestRevision int64
}

// Unfinished is a job that has not ended.
type Unfinished struct{ JobID, Tenant string }
