package events

// UserStream holds a user's creation, passwords and tokens. The id is derived from
// the lower-cased name, which makes names unique, or for a provider's user from issuer and subject.
func UserStream(userID string) string { return StreamPrefix + "user-" + userID }

// AccessStream orders a tenant's role and activation changes, so that two admins cannot demote each other.
func AccessStream(tenantID string) string { return StreamPrefix + "access-" + tenantID }

var userEvents = []Event{UserCreated{}, PasswordChanged{}, AccessChanged{}, UsernameReserved{}, RoleMapped{}}

// UserCreated adds an active user to the envelope's tenant.
type UserCreated struct {
	UserID   string `json:"user_id"`
	Username string `json:"username"`
	Role     string `json:"role"`
	// Credential is the secret blob that holds the password's hash. A provider's user has none.
	Credential string `json:"credential"`
	// Issuer and Subject say who a sign-on provider's user is.
	Issuer  string `json:"issuer,omitzero"`
	Subject string `json:"subject,omitzero"`
}

// Type implements [Event].
func (UserCreated) Type() string { return "user.created.v1" }

func (UserCreated) changesAccess() {}

// Subjects implements [Event].
func (e UserCreated) Subjects() []string { return []string{e.UserID} }

// Blobs implements [BlobNamer].
func (e UserCreated) Blobs() []Blob {
	if e.Issuer != "" {
		return nil
	}
	return []Blob{{Secret, e.Credential}}
}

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

// UsernameReserved keeps a name for a provider's user. It is on the stream that a local user of that name would have.
type UsernameReserved struct {
	UserID   string `json:"user_id"`
	Username string `json:"username"`
}

// Type implements [Event].
func (UsernameReserved) Type() string { return "user.name_reserved.v1" }

func (UsernameReserved) changesAccess() {}

// Subjects implements [Event].
func (e UsernameReserved) Subjects() []string { return []string{e.UserID} }

// RoleMapped gives a provider's user the role of a group, on the access stream. With no role and no group,
// the user may not act until the next such event. It leaves activation as it is.
type RoleMapped struct {
	UserID string `json:"user_id"`
	Role   string `json:"role"`
	Group  string `json:"group"`
}

// Type implements [Event].
func (RoleMapped) Type() string { return "user.role_mapped.v1" }

func (RoleMapped) changesAccess() {}

// Subjects implements [Event].
func (e RoleMapped) Subjects() []string { return []string{e.UserID} }
