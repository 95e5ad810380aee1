package notice

import "time"

// Waiting is an enabled webhook that has messages to deliver, and the time from which one may be sent.
type Waiting struct {
	WebhookID, Tenant string
	At                time.Time
}

// Backlog is what a webhook has to deliver, at one revision of its rounds.
type Backlog struct {
	Revision int64
	// BusyUntil ends the lease of a round, or a pause that the receiver asked for.
	BusyUntil time.Time
	// Through is the sequence up to which its messages are known.
	Through int64
	// Bursts are the messages that no round has yet seen, by their event.
	Bursts []Burst
}

// Burst counts the new messages of one event.
type Burst struct {
	Event       string
	Count       int
	First, Last time.Time
}

// Due is a message whose time has come, and how often it has failed.
type Due struct {
	Message
	Attempts int
}
