package schematest_test

import (
	"testing"

	"github.com/custody/custody/internal/testkit/corpus"
	"github.com/custody/custody/internal/testkit/schematest"
)

func TestCheck(t *testing.T) {
	corpus.Path(t, "stix", "oasis", "schemas")
	const (
		id     = "--5b1d7c0e-3f52-4a8e-9c41-7d20e6a9b3f4"
		common = `"spec_version":"2.1","created":"2026-01-01T00:00:00.000Z","modified":"2026-01-01T00:00:00.000Z"`
		note   = `{"type":"note","id":"note` + id + `",` + common + `,"content":"Seen twice"`
		bundle = `{"type":"bundle","id":"bundle` + id + `"`
	)
	for text, valid := range map[string]bool{
		bundle + `}`:                      true,
		bundle + `,"objects":[]}`:         false,
		bundle + `,"spec_version":"2.1"}`: false,
		bundle + `,"objects":[` + note + `,"object_refs":["tool` + id + `"]}]}`: true,
		bundle + `,"objects":[` + note + `}]}`:                                  false,
		note + `,"object_refs":["attack-pattern--T1046"]}`:                      false,
		`{"type":"x-finding","id":"x-finding` + id + `",` + common + `}`:        true,
		`{"type":"x-finding","id":"7",` + common + `}`:                          false,
		`[]`: false,
	} {
		if err := schematest.Check([]byte(text)); (err == nil) != valid {
			t.Errorf("%s: valid is %t, but the error is %v", text, valid, err)
		}
	}
}
