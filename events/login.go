package events

// LoginStream holds one login, logout or failed attempt, so that none of them grows or contends with a user's stream.
func LoginStream(id string) string { return StreamPrefix + "login-" + id }

var loginEvents = []Event{LoggedIn{}, LoginFailed{}, LoggedOut{}}

// LoggedIn records a right password.
type LoggedIn struct {
	UserID  string `json:"user_id"`
	Address string `json:"address"`
}

// Type implements [Event].
func (LoggedIn) Type() string { return "auth.login.v1" }

// Subjects implements [Event].
func (e LoggedIn) Subjects() []string { return []string{e.UserID} }

// LoginFailed never holds the name that was typed: people type passwords there.
type LoginFailed struct {
	Address string `json:"address"`
}

// Type implements [Event].
func (LoginFailed) Type() string { return "auth.login_failed.v1" }

// Subjects implements [Event].
func (LoginFailed) Subjects() []string { return nil }

// LoggedOut records the end of a login by its user.
type LoggedOut struct {
	UserID string `json:"user_id"`
}

// Type implements [Event].
func (LoggedOut) Type() string { return "auth.logout.v1" }

// Subjects implements [Event].
func (e LoggedOut) Subjects() []string { return []string{e.UserID} }
