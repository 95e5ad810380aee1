package events

import "time"

// EngagementStream orders all that a kill must count or exclude: tokens, kills, drills, and the
// queueing, start, steps and end of every run. The order of this one stream is the proof.
const EngagementStream = StreamPrefix + "engagement"

// GatesStream holds the settings that processes have started with. No step is checked against it.
const GatesStream = StreamPrefix + "gates"

var engagementEvents = []Event{
	GatesSet{}, EngagementAuthorized{}, EngagementRevoked{}, EngagementKilled{}, EngagementLifted{}, StepAuthorized{},
}

// GatesSet says that a process started with other settings than the one before it.
type GatesSet struct {
	// Flag and Unlock are gates 1 and 2.
	Flag            bool `json:"flag"`
	Unlock          bool `json:"unlock"`
	KillKeyRequired bool `json:"kill_key_required"`
}

// Type implements [Event].
func (GatesSet) Type() string { return "engagement.gates_set.v1" }

// Subjects implements [Event].
func (GatesSet) Subjects() []string { return nil }

// EngagementAuthorized opens the third gate, and replaces any earlier token. The token is a record, not a secret.
type EngagementAuthorized struct {
	TokenID   string    `json:"token_id"`
	Operator  string    `json:"operator"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Type implements [Event].
func (EngagementAuthorized) Type() string { return "engagement.authorized.v1" }

// Subjects implements [Event].
func (e EngagementAuthorized) Subjects() []string { return []string{e.TokenID} }

// EngagementRevoked ends a token before its time.
type EngagementRevoked struct {
	TokenID string `json:"token_id"`
}

// Type implements [Event].
func (EngagementRevoked) Type() string { return "engagement.revoked.v1" }

// Subjects implements [Event].
func (e EngagementRevoked) Subjects() []string { return []string{e.TokenID} }

// EngagementKilled is by itself the end of the token, of every live run and of every open drill.
type EngagementKilled struct {
	Reason   string `json:"reason"`
	Operator string `json:"operator"`
}

// Type implements [Event].
func (EngagementKilled) Type() string { return "engagement.killed.v1" }

// Subjects implements [Event].
func (EngagementKilled) Subjects() []string { return nil }

// EngagementLifted allows new runs and tokens. It revives nothing.
type EngagementLifted struct{}

// Type implements [Event].
func (EngagementLifted) Type() string { return "engagement.lifted.v1" }

// Subjects implements [Event].
func (EngagementLifted) Subjects() []string { return nil }

// StepAuthorized says that all three gates were open for a gated step. [StepStarted] follows in the same append.
type StepAuthorized struct {
	RunID       string `json:"run_id"`
	TechniqueID string `json:"technique_id"`
	TokenID     string `json:"token_id"`
	// CheckedAt is the time that was compared with the token's expiry. The envelope's is a moment later.
	CheckedAt time.Time `json:"checked_at"`
}

// Type implements [Event].
func (StepAuthorized) Type() string { return "engagement.step_authorized.v1" }

// Subjects implements [Event].
func (e StepAuthorized) Subjects() []string { return []string{e.RunID, e.TokenID} }
