package investigation

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
)

const (
	id     = "5b1f6c0e-8a52-4f0b-9c55-0d6f3f1a7e11"
	object = "indicator--1"
)

func user(n int, role auth.Role) auth.Principal {
	actor := auth.Actor{Kind: auth.KindUser, ID: fmt.Sprintf("abcdef00-0000-4000-8000-%012d", n)}
	return auth.Principal{Actor: actor, Tenant: "acme", Role: role}
}

var (
	owner    = user(1, auth.Analyst)
	member   = user(2, auth.Analyst)
	viewer   = user(3, auth.Viewer)
	stranger = user(4, auth.Analyst)
	senior   = user(5, auth.SeniorAnalyst)
	admin    = user(6, auth.Admin)
	key      = auth.Principal{Actor: auth.Actor{Kind: auth.KindKey, ID: "feed"}, Tenant: "acme"}

	created = events.InvestigationCreated{InvestigationID: id, Title: "Beacon", OwnerID: owner.ID}
	shared  = events.InvestigationUpdated{InvestigationID: id, Members: &[]string{member.ID, viewer.ID}}
	deleted = events.InvestigationDeleted{InvestigationID: id}
	filed   = events.EvidenceFiled{InvestigationID: id, ObjectID: object, Origin: "external"}
	demoted = events.EvidenceRelinked{InvestigationID: id, ObjectID: object, LinkType: "suggested"}
	unfiled = events.EvidenceUnfiled{InvestigationID: id, ObjectID: object}
)

func given(history ...events.Event) (i Investigation) {
	for n, e := range history {
		i = i.Evolve(events.Recorded{Stored: events.Stored{Revision: int64(n)}, Envelope: events.Envelope{Tenant: "acme"}, Event: e})
	}
	return i
}

type outcome struct {
	batch []events.Event
	err   error
}

func when(batch []events.Event, err error) outcome { return outcome{batch, err} }

func (o outcome) then(t *testing.T, want ...events.Event) {
	t.Helper()
	if o.err != nil || !reflect.DeepEqual(o.batch, want) {
		t.Errorf("got %+v, %v; want %+v", o.batch, o.err, want)
	}
}

func (o outcome) thenRefused(t *testing.T, kind fault.Kind, naming string) {
	t.Helper()
	if o.batch != nil || fault.KindOf(o.err) != kind || !strings.Contains(fault.Message(o.err), naming) {
		t.Errorf("got %+v, %v; want a fault of kind %d that names %q", o.batch, o.err, kind, naming)
	}
}

func TestCreate(t *testing.T) {
	when(given().Create(owner, id, " Beacon\n", "")).then(t, created)
	when(given().Create(viewer, id, "Beacon", "")).thenRefused(t, fault.KindForbidden, "investigation.create")
	when(given().Create(owner, id, " ", "")).thenRefused(t, fault.KindInvalid, "title")
	when(given().Create(owner, id, "a\x00", "")).thenRefused(t, fault.KindInvalid, "NUL")
	when(given().Create(owner, id, "Beacon", strings.Repeat("é", maxDescription+1))).thenRefused(t, fault.KindInvalid, "description")
	when(given(created, deleted).Create(owner, id, "Beacon", "")).thenRefused(t, fault.KindConflict, "exists")
}

func TestWhoMayUpdate(t *testing.T) {
	i := given(created, shared)
	for _, by := range []auth.Principal{owner, member, senior, key} {
		when(nil, i.MayUpdate(by)).then(t)
		when(nil, i.MayUpdate(by.In("globex"))).thenRefused(t, fault.KindNotFound, "investigation")
		when(nil, given().MayUpdate(by)).thenRefused(t, fault.KindNotFound, "investigation")
		when(nil, given(created, shared, deleted).MayUpdate(by)).thenRefused(t, fault.KindNotFound, "investigation")
	}
	when(nil, i.MayUpdate(viewer)).thenRefused(t, fault.KindForbidden, "update.own")
	when(nil, i.MayUpdate(stranger)).thenRefused(t, fault.KindForbidden, "update.any")
}

func TestUpdateRecordsOnlyWhatDiffers(t *testing.T) {
	whole := Edit{Title: new("Beacon "), Description: new(""), Status: new("OPEN"), Members: shared.Members, CampaignIDs: &[]string{}}
	when(given(created, shared).Update(member, whole, nil)).then(t)

	whole.Status, whole.CampaignIDs = new(" Closed"), &[]string{"winter ", "winter"}
	when(given(created, shared).Update(member, whole, nil)).
		then(t, events.InvestigationUpdated{InvestigationID: id, Status: new(Closed), CampaignIDs: &[]string{"winter"}})

	when(given(created).Update(owner, Edit{Status: new("done")}, nil)).thenRefused(t, fault.KindInvalid, "status")
	when(given(created).Update(owner, Edit{CampaignIDs: &[]string{"a", ""}}, nil)).thenRefused(t, fault.KindInvalid, "campaign_ids.1")
	when(given(created).Update(stranger, Edit{Title: new("")}, nil)).thenRefused(t, fault.KindForbidden, "update.any")
}

func TestMembersAreTheOwnersToChoose(t *testing.T) {
	users := []string{member.ID, viewer.ID}
	typed := Edit{Members: &[]string{strings.ToUpper(member.ID), viewer.ID, member.ID}}
	when(given(created).Update(owner, typed, users)).then(t, shared)
	when(given(created).Update(senior, typed, users)).then(t, shared)
	when(given(created).Update(owner, typed, users[:1])).thenRefused(t, fault.KindInvalid, viewer.ID)

	nobody := Edit{Members: &[]string{}}
	when(given(created, shared).Update(member, nobody, nil)).thenRefused(t, fault.KindForbidden, "members")
	when(given(created, shared).Update(owner, nobody, nil)).then(t, events.InvestigationUpdated{InvestigationID: id, Members: &[]string{}})
}

func TestTheLargestUpdateFitsAnAppend(t *testing.T) {
	escaped := func(n int) string { return strings.Repeat("\x01", n) }
	var members, campaigns []string
	for n := range maxMembers {
		members = append(members, user(n, auth.Analyst).ID)
	}
	for n := range maxCampaigns {
		campaigns = append(campaigns, fmt.Sprintf("%s%03d", escaped(maxCampaignID-3), n))
	}
	edit := Edit{Title: new(escaped(maxTitle)), Description: new(escaped(maxDescription)), Members: &members, CampaignIDs: &campaigns}
	batch, err := given(created).Update(owner, edit, members)
	if err != nil {
		t.Fatal(err)
	}
	if data, err := events.Marshal(batch[0]); err != nil || len(data) > 1000<<10 {
		t.Errorf("the event takes %d bytes (%v)", len(data), err)
	}
	edit.CampaignIDs = new(slices.Concat(campaigns, []string{"one more"}))
	when(given(created).Update(owner, edit, members)).thenRefused(t, fault.KindInvalid, "at most 200")
}

func TestDelete(t *testing.T) {
	when(given(created).Delete(owner)).then(t, deleted)
	when(given(created).Delete(admin)).then(t, deleted)
	when(given(created, shared).Delete(member)).thenRefused(t, fault.KindForbidden, "delete.any")
	when(given(created).Delete(senior)).thenRefused(t, fault.KindForbidden, "delete.any")
	when(given(created).Delete(admin.In("globex"))).thenRefused(t, fault.KindNotFound, "investigation")
	when(given(created, deleted).Delete(owner)).thenRefused(t, fault.KindNotFound, "investigation")
}

func TestFile(t *testing.T) {
	plain := Candidate{ID: object, Exists: true}
	when(given(created).File(owner, plain)).then(t, filed)
	when(given(created, filed).File(owner, plain)).then(t)
	when(given(created, demoted).File(owner, plain)).then(t, filed)
	when(given(created, filed, unfiled).File(owner, plain)).then(t, filed)
	when(given(created).File(owner, Candidate{ID: object, Exists: true, Origin: stix.Sensor})).
		then(t, events.EvidenceFiled{InvestigationID: id, ObjectID: object, Origin: "sensor"})
	when(given(created).File(owner, Candidate{ID: object})).thenRefused(t, fault.KindNotFound, "object_id")
	when(given(created).File(owner, Candidate{})).thenRefused(t, fault.KindInvalid, "object_id")
	when(given(created).File(stranger, plain)).thenRefused(t, fault.KindForbidden, "update.any")
}

func TestRelink(t *testing.T) {
	when(given(created).Relink(owner, object, true, " Suggested")).then(t, demoted)
	when(given(created, demoted).Relink(owner, object, true, "suggested")).then(t)
	when(given(created).Relink(owner, object, true, "")).thenRefused(t, fault.KindInvalid, "link_type")
	when(given(created).Relink(owner, object, false, "confirmed")).thenRefused(t, fault.KindNotFound, "filed")
}

func TestTheStreamOverrulesWhatTheReadModelsSaid(t *testing.T) {
	when(given(created).Unfile(owner, object, true)).then(t, unfiled)
	when(given(created, filed).Unfile(owner, object, false)).then(t, unfiled)
	when(given(created, unfiled).Unfile(owner, object, true)).thenRefused(t, fault.KindNotFound, "filed")
	when(given(created, unfiled).Relink(owner, object, true, "confirmed")).thenRefused(t, fault.KindNotFound, "filed")
}

func TestAStaleRevisionIsRefused(t *testing.T) {
	i := given(created, shared)
	when(nil, Target{}.check(i)).then(t)
	when(nil, Target{IfRevision: []int64{0, 1}}.check(i)).then(t)
	when(nil, Target{IfRevision: []int64{0}}.check(i)).thenRefused(t, fault.KindStale, "If-Match")
	when(nil, Target{IfRevision: []int64{}}.check(i)).thenRefused(t, fault.KindStale, "If-Match")
}

func TestEvolveLeavesASharedStateAlone(t *testing.T) {
	before := given(created, filed)
	after := before.Evolve(events.Recorded{Event: unfiled})
	if linkType, _ := before.Decided(object); linkType != stix.Confirmed {
		t.Errorf("the earlier state now says %q", linkType)
	}
	if linkType, decided := after.Decided(object); linkType != "" || !decided {
		t.Errorf("the later state says %q, %t", linkType, decided)
	}
}
