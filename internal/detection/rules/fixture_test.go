package rules_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/testkit/golden"
)

// A fixture is stored as it was sent, and read again by whichever release runs its job.
func TestEveryStoredFormOfAFixtureIsRead(t *testing.T) {
	const want = `{"id":"malware--0","type":"malware","name":"Toy"}`
	for fixture := range bytes.Lines(golden.File(t, "fixtures.jsonl")) {
		objects, err := rules.ReadFixture(fixture)
		if err != nil || len(objects) != 1 {
			t.Errorf("%s: %d objects, %v", fixture, len(objects), err)
		} else if got := string(objects[0].Raw()); got != want {
			t.Errorf("%s is read as %s", fixture, got)
		}
	}
}

func TestABadFixtureIsRefusedByItsPlace(t *testing.T) {
	for fixture, want := range map[string]string{
		``:                               "fixture must be a bundle",
		`"text"`:                         "fixture must be a bundle",
		`{"type":"bundle",`:              "fixture must be a bundle",
		`{"type":"bundle","objects":{}}`: "fixture.objects must be a list",
		`{"type":"bundle","Objects":[{"type":"malware"}]}`: "fixture.objects must be a list",
		`[{"type":"bundle","objects":7}]`:                  "fixture.objects must be a list",
		`[[[[[[[[[]]]]]]]]]`:                               "fixture has lists or bundles more than 8 deep",
		`[{"type":"malware"},7]`:                           "fixture.objects.1: ",
	} {
		_, err := rules.ReadFixture([]byte(fixture))
		if fault.KindOf(err) != fault.KindInvalid || !strings.HasPrefix(fault.Message(err), want) {
			t.Errorf("%s: got %v, want %q", fixture, err, want)
		}
	}
}

func TestAWrappedFixtureIsReadAsTheCleanOne(t *testing.T) {
	const toy = `{"type":"malware","name":"Toy"}`
	const bundle = `{"type":"bundle","id":"bundle--1","objects":[` + toy + `]}`
	for _, fixture := range []string{
		`[` + bundle + `]`, `[[` + toy + `]]`, `[{"type":"bundle"},` + bundle + `]`, `[{"objects":[` + toy + `]}]`,
		`{"type":"bundle","objects":[` + bundle + `]}`, `{"type":"Bundle","objects":[` + toy + `]}`,
	} {
		objects, err := rules.ReadFixture([]byte(fixture))
		if err != nil || len(objects) != 1 || objects[0].ID() != "malware--0" {
			t.Errorf("%s: %v, %v", fixture, objects, err)
		}
	}
}
