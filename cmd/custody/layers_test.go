package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const module = "github.com/custody/custody/"

// foundations are the groups of internal that every subject may import.
const foundations = "platform|storage|intel|access"

// Each rule names some packages, and what they must not import. Tests are free to.
var layers = []struct{ packages, never, except, because string }{
	{`^internal/`, `^(cmd|commands|events|features|http|projections|queries)\b`, ``, "internal knows nothing of events"},
	{`^internal/platform/`, `^internal/`, `^internal/platform/`, "the platform is the lowest layer"},
	{`^internal/storage/`, `^internal/`, `^internal/(storage|platform)/`, "storage stands on the platform alone"},
	{`^internal/intel/`, `^internal/`, `^internal/(intel|platform)/`, "intel stands on the platform alone"},
	{`^internal/access/`, `^internal/`, `^internal/(access|storage|platform)/`, "access stands on storage and the platform"},
	{`^internal/casework/`, `^internal/`, `^internal/(casework|` + foundations + `)/`, "a subject knows no other"},
	{`^internal/samples/`, `^internal/`, `^internal/(samples|` + foundations + `)/`, "a subject knows no other"},
	{`^internal/detection/`, `^internal/`, `^internal/(detection|` + foundations + `)/`, "a subject knows no other"},
	{`^internal/redteam/`, `^internal/`, `^internal/(redteam|` + foundations + `)/`, "a subject knows no other"},
	{`^internal/cli/`, `^internal/`, `^internal/(cli|intel|platform)/`, "the command line is a client like any other"},
	{`^(cmd/custody|commands|events|http|projections|queries)\b`, `^internal/testkit/`, ``, "the test kit is not shipped"},
	{`^events\b`, `^(cmd|commands|http|internal|projections|queries)\b`, ``, "no refactor may change what is stored"},
	{`^events$`, `^events/|pgx|grpc`, ``, "events are plain data"},
	{`^commands\b`, `^(cmd|http|projections|queries|events/embedded)\b|jackc/pgx|go-chi`, ``, "guards read the log"},
	{`^projections\b`, `^(cmd|commands|http|queries|events/embedded)\b|^math/rand|^crypto/rand|^net$|^net/http`, ``, "a rebuild must give the same tables"},
	{`^queries\b`, `^(cmd|commands|http|projections|events/embedded)\b`, ``, "the read side cannot write"},
	{`^http\b`, `^(cmd|events|projections)\b|jackc/pgx`, ``, "routes go through commands and queries"},
	{`^http/`, `^http\b`, `^http/(api|internal/wire)$`, "an API knows no sibling"},
	{`^(cmd|commands|http|internal|projections|queries|events$|events/embedded)`, `EventStore-Client-Go/v4/esdb`, ``, "only eventlog meets the client's traps"},
}

func TestImportsKeepTheirDirection(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.ReplaceAll(string(out), module, "")
	for _, rule := range layers {
		packages, never, judged := regexp.MustCompile(rule.packages), regexp.MustCompile(rule.never), 0
		for line := range strings.Lines(listed) {
			names := strings.Fields(line)
			if !packages.MatchString(names[0]) {
				continue
			}
			judged++
			for _, imported := range names[1:] {
				if never.MatchString(imported) && (rule.except == "" || !regexp.MustCompile(rule.except).MatchString(imported)) {
					t.Errorf("%s imports %s, but %s", names[0], imported, rule.because)
				}
			}
		}
		if judged == 0 {
			t.Errorf("no package matches %s", rule.packages)
		}
	}
}

// A package outside these groups would escape the rules above.
func TestInternalHoldsOnlyItsGroups(t *testing.T) {
	entries, err := os.ReadDir("../../internal")
	if err != nil {
		t.Fatal(err)
	}
	group := regexp.MustCompile(`^(` + foundations + `|casework|samples|detection|redteam|cli|testkit)$`)
	for _, entry := range entries {
		if !group.MatchString(entry.Name()) {
			t.Errorf("internal/%s is no group: move it into one", entry.Name())
		}
		if loose, _ := filepath.Glob("../../internal/" + entry.Name() + "/*.go"); len(loose) > 0 {
			t.Errorf("a group holds packages, not code: %v", loose)
		}
	}
}
