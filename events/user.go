package events

// UserStream holds a user's creation, passwords and tokens. The id is derived from
// the lower-cased name, which makes names unique.
func UserStream(userID string) string { return StreamPrefix + "user-" + userID }

// AccessStream orders a tenant's role and activation changes, so that two admins cannot demote each other.
func AccessStream(tenantID string) string { return StreamPrefix + "access-" + tenantID }

var userEvents = []Event{UserCreated{}, PasswordChanged{}, AccessChanged{}}

// UserCreated adds an active user to the envelope's tenant.
type UserCreated struct {
	UserID   string `json:"user_id"`
	Username string `json:"username"`
	Role     string `json:"role"`
	// Credential is the secret blob that holds the password's hash.
	Credential string `json:"credential"`
}

// Type implements [Event].
func (UserCreated) Type() string { return "user.created.v1" }

func (UserCreated) changesAccess() {}

// Subjects implements [Event].
func (e UserCreated) Subjects() []string { return []string{e.UserID} }

// Blobs implements [BlobNamer].
func (e UserCreated) Blobs() []Blob { return []Blob{{Secret, e.Credential}} }

// PasswordChanged replaces a user's credential. The actor tells a change from a reset.
type PasswordChanged struct {
	UserID     string `json:"user_id"`
	Credential string `json:"credential"`
}

// Type implements [Event].
func (PasswordChanged) Type() string { return "user.password_changed.v1" }

func (PasswordChanged) changesAccess() {}

// Subjects implements [Event].
func (e PasswordChanged) Subjects() []string { return []string{e.UserID} }

// Blobs implements [BlobNamer].
func (e PasswordChanged) Blobs() []Blob { return []Blob{{Secret, e.Credential}} }

// AccessChanged gives a user's role and activation as they are from now on.
type AccessChanged struct {
	UserID   string `json:"user_id"`
	Role     string `json:"role"`
	IsActive bool   `json:"is_active"`
}

// Type implements [Event].
func (AccessChanged) Type() string { return "user.access_changed.v1" }

func (AccessChanged) changesAccess() {}

// Subjects implements [Event].
func (e AccessChanged) Subjects() []string { return []string{e.UserID} }
