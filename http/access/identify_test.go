package access_test

import (
	"slices"
	"testing"

	"github.com/custody/custody/http/access"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

func TestTheBuiltInKeysNeedNoStore(t *testing.T) {
	for _, c := range []struct {
		intake, redTeam, sent, id string
		scopes                    []auth.Scope
	}{
		{"in", "red", "in", "intake", []auth.Scope{auth.ScopeIntake, auth.ScopeIngest}},
		{"in", "red", "red", "redteam", []auth.Scope{auth.ScopeRedTeam}},
		{"same", "same", "same", "intake", []auth.Scope{auth.ScopeRedTeam, auth.ScopeIntake, auth.ScopeIngest}},
	} {
		by, err := (access.Identity{Access: &access.Access{IntakeKey: c.intake, RedTeamKey: c.redTeam}}).Key(t.Context(), c.sent)
		if err != nil || by.Kind != auth.KindKey || by.ID != c.id || by.Tenant != auth.DefaultTenant ||
			!slices.Equal(by.Scopes, c.scopes) {
			t.Errorf("%q is %+v, %v", c.sent, by, err)
		}
	}
}

func TestAnUnsetBuiltInKeyOpensNothing(t *testing.T) {
	if _, err := (access.Identity{Access: &access.Access{}}).Key(t.Context(), ""); fault.KindOf(err) != fault.KindUnauthenticated {
		t.Errorf("the empty key gave %v", err)
	}
}
