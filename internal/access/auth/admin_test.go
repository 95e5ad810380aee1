package auth_test

import (
	"testing"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

func TestWhichTenantsAnAdminManages(t *testing.T) {
	for _, c := range []struct {
		role             auth.Role
		own, named, want string
		refusal          fault.Kind
	}{
		{role: auth.Admin, own: "default", want: "default"},
		{role: auth.Admin, own: "default", named: " ACME ", want: "acme"},
		{role: auth.Admin, own: "acme", want: "acme"},
		{role: auth.Admin, own: "acme", named: "default", refusal: fault.KindNotFound},
		{role: auth.SeniorAnalyst, own: "default", refusal: fault.KindForbidden},
	} {
		got, err := auth.Principal{Role: c.role, Tenant: c.own}.Managed(c.named)
		if got != c.want || fault.KindOf(err) != c.refusal {
			t.Errorf("%s of %s naming %q: got %q, %v", c.role, c.own, c.named, got, err)
		}
	}
}
