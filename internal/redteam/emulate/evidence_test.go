package emulate

import (
	"errors"
	"testing"

	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/detection/rules/sigma"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/testkit/corpus"
	"github.com/custody/custody/internal/testkit/schematest"
)

func TestEvidenceMeetsTheSchemas(t *testing.T) {
	for _, technique := range Catalogue() {
		for _, object := range newHost(t).Run(t.Context(), step(technique.ID)).Evidence {
			if err := schematest.Check(object.JSON()); errors.Is(err, corpus.ErrUnset) {
				t.Skip(err)
			} else if err != nil {
				t.Errorf("%s: %s: %v", technique.ID, object.JSON(), err)
			}
		}
	}
}

func TestSigmaRulesMatchTheEvidence(t *testing.T) {
	uname := wrap(t, "uname", "echo Linux", 0o700)
	for _, c := range []struct {
		id, category, selection string
		matches                 int
	}{
		{
			"T1082", "process_creation",
			`{Image: '` + uname + `', CommandLine: uname -a, User: '*', CurrentDirectory|contains: /step-}`, 1,
		},
		{"T1033", "process_creation", `{Image|endswith: /uname}`, 0},
		{"T1033", "process_creation", `{Image|endswith: /bin/id}`, 1},
		{"T1560.001", "file_event", `{TargetFilename|endswith: .tar}`, 1},
		{"T1071.001", "network_connection", `{DestinationIp: 127.0.0.1, Protocol: http}`, 3},
	} {
		rule, diagnostics := sigma.Compile("logsource: {product: linux, category: " + c.category + "}\n" +
			"detection:\n  s: " + c.selection + "\n  condition: s\n")
		if diagnostics != nil {
			t.Fatalf("%s: %+v", c.selection, diagnostics)
		}
		var objects []*stix.Object
		for _, written := range newHost(t).Run(t.Context(), step(c.id)).Evidence {
			object, err := stix.Parse(written.JSON())
			if err != nil {
				t.Fatal(err)
			}
			objects = append(objects, object)
		}
		if got := rule.Judge(sigma.EventsOf(facts.New(facts.Marked(objects)))).ObjectIDs; len(got) != c.matches {
			t.Errorf("%s on %s matches %v, want %d", c.selection, c.id, got, c.matches)
		}
	}
}
