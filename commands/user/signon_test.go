package user

import (
	"strings"
	"testing"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/access/oidc"
	"github.com/custody/custody/internal/platform/fault"
)

func TestASignOnIDNeverChanges(t *testing.T) {
	if got := signOnID(oidc.Identity{Issuer: "https://id.example.org", Subject: "7"}); got != "dfc279fd-2beb-5d60-a886-3228222510e7" {
		t.Errorf("the id is %s; stored streams are named after the old one", got)
	}
}

func TestANameIsReservedOnce(t *testing.T) {
	reserved := events.UsernameReserved{UserID: "one", Username: "Ann"}
	when(given().reserveName("one", "Ann")).then(t, reserved)
	when(given(reserved).reserveName("one", "Ann")).then(t)
	when(given(reserved).reserveName("two", "Ann")).refused(t, fault.KindConflict)
	when(given(created).reserveName("one", "Ann")).refused(t, fault.KindConflict)
	when(given(reserved).Create("ann", auth.Viewer, "first")).refused(t, fault.KindConflict)
}

func TestEveryNameForAPersonIsValid(t *testing.T) {
	for _, offered := range []string{"", "Custody", "a\x00b", "\u202eann", strings.Repeat("é", 200), strings.Repeat("é", 201)} {
		for _, name := range namesFor(ann, oidc.Identity{Subject: "\n", Names: []string{offered}}) {
			if clean, err := auth.CleanName("name", name); clean != name || auth.IsSystemName(name) {
				t.Errorf("%q gave %q: %v", offered, name, err)
			}
		}
	}
}

func TestTheLastAdminIsOneWithAPassword(t *testing.T) {
	signsOn := accessState{userID: ann, role: auth.Admin, active: true, signsOn: true, activeAdmins: 1}
	when(signsOn.change(Change{IsActive: new(false)})).then(t, events.AccessChanged{UserID: ann, Role: "admin"})
}
