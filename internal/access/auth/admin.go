package auth

import (
	"cmp"
	"strings"

	"github.com/custody/custody/internal/platform/fault"
)

// RunsInstallation reports whether the caller is an admin of the default tenant.
func (p Principal) RunsInstallation() bool { return p.Can(AdminUsers) && p.Tenant == DefaultTenant }

// Manages reports whether the caller may see and change the users and keys of a tenant.
func (p Principal) Manages(tenant string) bool {
	return p.RunsInstallation() || p.Can(AdminUsers) && p.Tenant == tenant
}

// Managed returns the tenant that an admin's request names, or the admin's own if it names none.
// One that the admin does not manage is refused as if it did not exist.
func (p Principal) Managed(named string) (string, error) {
	if err := p.Need(AdminUsers); err != nil {
		return "", err
	}
	tenant := cmp.Or(strings.ToLower(strings.TrimSpace(named)), p.Tenant)
	if !p.Manages(tenant) {
		return "", fault.NotFound("no such tenant")
	}
	return tenant, nil
}
