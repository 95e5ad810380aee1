package report

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/casework/report"
	"github.com/custody/custody/internal/platform/fault"
)

func user(id string, role auth.Role) auth.Principal {
	return auth.Principal{Actor: auth.Actor{Kind: auth.KindUser, ID: id}, Tenant: "acme", Role: role}
}

func draft() Draft {
	return Draft{
		Report:   report.Report{ID: "r", InvestigationID: "i", Title: "Nightjar", Sections: report.Sections{Judgements: "drafted"}},
		AuthorID: "author", Investigation: investigation.Investigation{ID: "i", Tenant: "acme", OwnerID: "owner"},
	}
}

func given(history ...events.Event) (c Changes) {
	for _, e := range history {
		c = c.Evolve(events.Recorded{Event: e})
	}
	return c
}

func judged(text string) events.ReportEdited {
	return events.ReportEdited{ReportID: "r", InvestigationID: "i", Texts: map[string]string{"judgements": text}}
}

func TestAnEditRecordsOnlyWhatDiffers(t *testing.T) {
	whole := Edit{Title: new(" Nightjar "), Texts: map[string]string{"judgements": "drafted", "key_findings": ""}}
	for _, c := range []struct {
		changes Changes
		want    []events.Event
	}{
		{given(), nil},
		{given(judged("edited")), []events.Event{judged("drafted")}},
	} {
		if got, err := c.changes.Edit(user("author", auth.Analyst), draft(), whole); err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("after %v: got %v, %v, want %v", c.changes, got, err, c.want)
		}
	}
}

func TestAnEditIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		changes Changes
		by      auth.Principal
		text    string
		want    fault.Kind
	}{
		"to a stranger":       {given(), user("other", auth.Analyst), "x", fault.KindForbidden},
		"to a demoted author": {given(), user("author", auth.Auditor), "x", fault.KindForbidden},
		"when too long":       {given(), user("owner", auth.Analyst), strings.Repeat("x", maxText+1), fault.KindInvalid},
		"after publishing":    {given(events.ReportPublished{}), user("owner", auth.Analyst), "drafted", fault.KindConflict},
	} {
		if _, err := c.changes.Edit(c.by, draft(), Edit{Texts: judged(c.text).Texts}); fault.KindOf(err) != c.want {
			t.Errorf("%s: got %v, want kind %v", name, err, c.want)
		}
	}
}

func TestPublishingNeedsAProofWithEveryEdit(t *testing.T) {
	senior, edited := user("senior", auth.SeniorAnalyst), given(judged("edited"))
	if _, err := edited.Publish(senior, draft(), Proof{Of: given(), SHA256: "old"}); !errors.Is(err, errEditedMeanwhile) {
		t.Errorf("a proof from before the edit: got %v", err)
	}
	want := []events.Event{events.ReportPublished{ReportID: "r", InvestigationID: "i", SHA256: "new"}}
	if got, err := edited.Publish(senior, draft(), Proof{Of: edited, SHA256: "new"}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
}
