package events

// TenantStream holds one tenant. Its id is derived from its name, which makes names unique.
func TenantStream(tenantID string) string { return StreamPrefix + "tenant-" + tenantID }

var tenantEvents = []Event{TenantCreated{}}

// TenantCreated opens a tenant with an empty workspace.
type TenantCreated struct {
	TenantID string `json:"tenant_id"`
	Name     string `json:"name"`
}

// Type implements [Event].
func (TenantCreated) Type() string { return "tenant.created.v1" }

// Subjects implements [Event].
func (e TenantCreated) Subjects() []string { return []string{e.TenantID} }
