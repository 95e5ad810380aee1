package job

import (
	"fmt"
	"time"

	"github.com/custody/custody/events"
)

// maxAttempts keeps a job that kills its process from killing every process in turn, for ever.
const maxAttempts = 3

// Claim gives the job to a worker, or fails it if it has had its attempts.
// There are no events for a job that has ended or is leased.
func (s State) Claim(worker string, now time.Time, lease time.Duration) []events.Event {
	switch {
	case s.Status != "" || now.Before(s.LeaseUntil):
		return nil
	case s.Attempts >= maxAttempts:
		return s.Fail(fmt.Sprintf("%d attempts in a row stopped without progress; the server's log may have the cause", s.Attempts))
	}
	return []events.Event{events.JobClaimed{JobID: s.ID, Worker: worker, LeaseUntil: now.Add(lease)}}
}

// Fail ends the job with a reason that its owner may read.
func (s State) Fail(reason string) []events.Event {
	return []events.Event{
		events.JobErrored{JobID: s.ID, Error: reason},
		events.JobEnded{JobID: s.ID, Status: events.JobFailed, Error: reason},
	}
}
