package tenant

import (
	"testing"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

func TestCreate(t *testing.T) {
	operator := auth.Principal{Role: auth.Admin, Tenant: auth.DefaultTenant}
	created := events.TenantCreated{TenantID: ID("ACME"), Name: "Acme"}
	if got, err := (Tenant{}).Create(operator, " Acme "); err != nil || len(got) != 1 || got[0] != created {
		t.Fatalf("got %v, %v", got, err)
	}
	for why, c := range map[string]struct {
		given Tenant
		by    auth.Principal
		name  string
		want  fault.Kind
	}{
		"a taken name":           {Tenant{}.Evolve(events.Recorded{Event: created}), operator, "acme", fault.KindConflict},
		"the built-in name":      {Tenant{}, operator, "Default", fault.KindConflict},
		"no name":                {Tenant{}, operator, " ", fault.KindInvalid},
		"another tenant's admin": {Tenant{}, operator.In(created.TenantID), "Globex", fault.KindForbidden},
	} {
		if _, err := c.given.Create(c.by, c.name); fault.KindOf(err) != c.want {
			t.Errorf("%s gave %v", why, err)
		}
	}
}
