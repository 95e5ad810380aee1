package emulate

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/internal/platform/fault"
)

func TestPlan(t *testing.T) {
	runnable, unsupported := Plan([]string{"T1041", "T9999", "T1059", "T1059.001", "T1518.001", "T1518", "T9999", Drill})
	if want := []string{Drill, "T1059.004", "T1518", "T1041"}; !slices.Equal(runnable, want) {
		t.Errorf("runnable = %v, want %v", runnable, want)
	}
	if want := []string{"T1059.001", "T9999"}; !slices.Equal(unsupported, want) {
		t.Errorf("unsupported = %v, want %v", unsupported, want)
	}
	for id, want := range map[string]string{"T1087": "T1087.001", "T1016.001": "T1016", "T1087.002": "", "": ""} {
		if got := strings.Join(StandIns(id), " "); got != want {
			t.Errorf("StandIns(%q) = %q, want %q", id, got, want)
		}
	}
}

func TestSettings(t *testing.T) {
	drill, _ := Find(Drill)
	for suggested, want := range map[string]int{
		``: 168, `null`: 168, `{"open_hours": null}`: 168, `{"open_hours": 720, "command": "other"}`: 720,
	} {
		got, err := drill.Settings(jsontext.Value(suggested))
		if err != nil || !maps.Equal(got, map[string]int{"open_hours": want}) {
			t.Errorf("%s gives %v, %v", suggested, got, err)
		}
	}
	for _, value := range []string{`0`, `721`, `"2"`, `1.5`, `[]`, `1e99`} {
		_, err := drill.Settings(jsontext.Value(`{"open_hours": ` + value + `}`))
		if fault.KindOf(err) != fault.KindInvalid || !strings.Contains(err.Error(), "suggested_params.open_hours") {
			t.Errorf("%s gives %v", value, err)
		}
	}
	if _, err := drill.Settings(jsontext.Value(`[]`)); fault.KindOf(err) != fault.KindInvalid {
		t.Errorf("a list gives %v", err)
	}
}

func TestDocsListTheCatalogue(t *testing.T) {
	content, err := os.ReadFile("../../../docs/techniques.md")
	if err != nil {
		t.Fatal(err)
	}
	page := string(content)
	rows := slices.DeleteFunc(strings.Split(page, "\n"), func(line string) bool { return !strings.HasPrefix(line, "| T1") })
	if len(rows) != len(Catalogue()) {
		t.Fatalf("the page has %d techniques, and the catalogue %d", len(rows), len(Catalogue()))
	}
	for i, technique := range Catalogue() {
		phase := 1
		if technique.Gated {
			phase = 2
		}
		wanted := []string{fmt.Sprintf("| %s | %s | %d |", technique.ID, technique.Name, phase)}
		for _, c := range technique.commands {
			wanted = append(wanted, "`"+c.String()+"`")
		}
		for _, p := range technique.Params {
			wanted = append(wanted, "`"+p.Name+"`")
			if bounds := fmt.Sprintf("| `%s` | %d | %d to %d |", p.Name, p.Default, p.Min,
				p.Max); !strings.Contains(page, bounds) {
				t.Errorf("the page lacks %s", bounds)
			}
		}
		for _, want := range wanted {
			if !strings.Contains(rows[i], want) {
				t.Errorf("%s\nlacks %s", rows[i], want)
			}
		}
	}
}
