package events

import "time"

var tokenEvents = []Event{TokenCreated{}, TokenRevoked{}}

// TokenCreated issues a personal token, on its user's stream.
type TokenCreated struct {
	TokenID string `json:"token_id"`
	UserID  string `json:"user_id"`
	Name    string `json:"name"`
	// Digest is the SHA-256 of a token with 256 random bits, so it gives nothing away.
	Digest    string    `json:"digest"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// Type implements [Event].
func (TokenCreated) Type() string { return "token.created.v1" }

func (TokenCreated) changesAccess() {}

// Subjects implements [Event].
func (e TokenCreated) Subjects() []string { return []string{e.TokenID, e.UserID} }

// TokenRevoked ends a personal token.
type TokenRevoked struct {
	TokenID string `json:"token_id"`
	UserID  string `json:"user_id"`
}

// Type implements [Event].
func (TokenRevoked) Type() string { return "token.revoked.v1" }

func (TokenRevoked) changesAccess() {}

// Subjects implements [Event].
func (e TokenRevoked) Subjects() []string { return []string{e.TokenID, e.UserID} }
