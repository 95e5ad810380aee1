package user

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/access/credential"
	"github.com/custody/custody/internal/platform/fault"
)

var (
	ann     = ID("ann")
	created = events.UserCreated{UserID: ann, Username: "Ann", Role: "analyst", Credential: "first"}
)

func given(history ...events.Event) (u User) {
	for _, event := range history {
		u = u.Evolve(events.Recorded{Event: event})
	}
	return u
}

type outcome struct {
	events []events.Event
	err    error
}

func when(decided []events.Event, err error) outcome { return outcome{decided, err} }

func (o outcome) then(t *testing.T, want ...events.Event) {
	t.Helper()
	if o.err != nil || !reflect.DeepEqual(o.events, want) {
		t.Errorf("got %+v, %v; want %+v", o.events, o.err, want)
	}
}

func (o outcome) refused(t *testing.T, want fault.Kind) {
	t.Helper()
	if fault.KindOf(o.err) != want || len(o.events) > 0 {
		t.Errorf("got %+v, %v; want a fault of kind %d", o.events, o.err, want)
	}
}

func TestAnIDNeverChanges(t *testing.T) {
	if got := ID(" Admin "); got != "63f5a2ed-9888-5448-8141-a2477a4e3c99" {
		t.Errorf("the id of admin is %s; stored streams are named after the old one", got)
	}
}

func TestANameIsTakenOnce(t *testing.T) {
	when(given().Create("Ann", auth.Analyst, "first")).then(t, created)
	when(given(created).Create("ANN", auth.Viewer, "second")).refused(t, fault.KindConflict)
}

func TestAChangeOfPasswordCannotUndoAReset(t *testing.T) {
	reset := events.PasswordChanged{UserID: ann, Credential: "reset"}
	when(given(created).ChangePassword("first", "own")).then(t, events.PasswordChanged{UserID: ann, Credential: "own"})
	when(given(created, reset).ChangePassword("first", "own")).refused(t, fault.KindConflict)
}

func TestAPasswordIsMeasuredInCharacters(t *testing.T) {
	for length, allowed := range map[int]bool{0: false, 7: false, 8: true, 1024: true, 1025: false} {
		if err := (Policy{MinPasswordLength: 8}).check("password", strings.Repeat("é", length)); (err == nil) != allowed {
			t.Errorf("%d characters gave %v", length, err)
		}
	}
}

func TestTheLastActiveAdminStays(t *testing.T) {
	demote, deactivate := Change{Role: new(" Viewer")}, Change{IsActive: new(false)}
	last := accessState{userID: ann, role: auth.Admin, active: true, activeAdmins: 1}
	when(last.change(demote)).refused(t, fault.KindConflict)
	when(last.change(deactivate)).refused(t, fault.KindConflict)
	when(last.change(Change{Role: new("admin"), IsActive: new(true)})).then(t)

	oneOfTwo := accessState{userID: ann, role: auth.Admin, active: true, activeAdmins: 2}
	when(oneOfTwo.change(demote)).then(t, events.AccessChanged{UserID: ann, Role: "viewer", IsActive: true})
	when(oneOfTwo.change(deactivate)).then(t, events.AccessChanged{UserID: ann, Role: "admin"})
	when(oneOfTwo.change(Change{Role: new("owner")})).refused(t, fault.KindInvalid)

	inactive := accessState{userID: ann, role: auth.Admin, activeAdmins: 1}
	when(inactive.change(demote)).then(t, events.AccessChanged{UserID: ann, Role: "viewer"})
}

func TestATokenIsRevokedOnce(t *testing.T) {
	issued, revoked := events.TokenCreated{TokenID: "t", UserID: ann}, events.TokenRevoked{TokenID: "t", UserID: ann}
	holder := given(created, issued)
	when(holder.Evolve(events.Recorded{Event: revoked}).RevokeToken("t")).refused(t, fault.KindNotFound)
	when(holder.RevokeToken("another's")).refused(t, fault.KindNotFound)
	when(holder.RevokeToken("t")).then(t, revoked)
}

func TestATokenExpiresOnlyIfAsked(t *testing.T) {
	now := time.Date(2026, 1, 31, 9, 0, 0, 0, time.UTC)
	if got, err := (TokenDraft{Name: "ci"}).issue(credential.Credential{}, now); err != nil || !got.ExpiresAt.IsZero() {
		t.Errorf("without days: %v, %v", got.ExpiresAt, err)
	}
	if got, err := (TokenDraft{"ci", new(2)}).issue(credential.Credential{}, now); err != nil || got.ExpiresAt.Sub(now) != 48*time.Hour {
		t.Errorf("with two days: %v, %v", got.ExpiresAt, err)
	}
	for _, draft := range []TokenDraft{{"", nil}, {"ci", new(0)}, {"ci", new(maxTokenDays + 1)}} {
		if _, err := draft.issue(credential.Credential{}, now); fault.KindOf(err) != fault.KindInvalid {
			t.Errorf("%+v gave %v", draft, err)
		}
	}
}
