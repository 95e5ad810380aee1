package events

// KeyStream holds one service key.
func KeyStream(keyID string) string { return StreamPrefix + "key-" + keyID }

var keyEvents = []Event{KeyCreated{}, KeyRevoked{}}

// KeyCreated issues a service key for the envelope's tenant.
type KeyCreated struct {
	KeyID    string   `json:"key_id"`
	Name     string   `json:"name"`
	Scopes   []string `json:"scopes"`
	Producer string   `json:"producer"`
	MaxTLP   string   `json:"max_tlp"`
	// Digest is the SHA-256 of a key with 256 random bits, so it gives nothing away.
	Digest string `json:"digest"`
}

// Type implements [Event].
func (KeyCreated) Type() string { return "key.created.v1" }

func (KeyCreated) changesAccess() {}

// Subjects implements [Event].
func (e KeyCreated) Subjects() []string { return []string{e.KeyID} }

// KeyRevoked ends a service key.
type KeyRevoked struct {
	KeyID string `json:"key_id"`
}

// Type implements [Event].
func (KeyRevoked) Type() string { return "key.revoked.v1" }

func (KeyRevoked) changesAccess() {}

// Subjects implements [Event].
func (e KeyRevoked) Subjects() []string { return []string{e.KeyID} }
