package notice

import (
	"strings"
	"testing"

	"github.com/custody/custody/internal/intel/stix"
)

func alert(id, title, tlp string) Notice {
	return Notice{Event: AlertOpened, Data: map[string]any{"id": id, "title": title, "severity": "high", "tlp": tlp}}
}

func bodyOf(t *testing.T, format string, notices ...Notice) string {
	t.Helper()
	audience := Audience{Format: format, MaxTLP: stix.Green, Origin: "https://custody.test"}
	body, err := audience.Body(Message{Count: len(notices), Notices: notices})
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

func TestWhatIsMarkedAboveTheCeilingIsOnlyLinked(t *testing.T) {
	for _, format := range []string{Standard, Slack, Teams} {
		for tlp, shown := range map[string]bool{"": true, "green": true, "amber": false, "red": false, "unheard of": false} {
			body := bodyOf(t, format, alert("a1", "Nightjar", tlp))
			if strings.Contains(body, "Nightjar") != shown || strings.Contains(body, "high") != shown ||
				!strings.Contains(body, "https://custody.test/alerts/a1") {
				t.Errorf("%s, marked %q: %s", format, tlp, body)
			}
		}
	}
}

func TestASummaryJudgesEachLine(t *testing.T) {
	for _, format := range []string{Slack, Teams} {
		body := bodyOf(t, format, alert("a1", "Heron", "clear"), alert("a2", "Nightjar", "red"))
		if !strings.Contains(body, "2 new alerts") || !strings.Contains(body, "Heron") || strings.Contains(body, "Nightjar") {
			t.Errorf("%s: %s", format, body)
		}
	}
}

func TestChatTextStaysText(t *testing.T) {
	n := alert("a1", "<!here>\n@all [open](http://bad.example)", "")
	const slack = `{"mrkdwn":false,"text":"New alert: high: &lt;!here&gt; [@]all [open](http[://]bad[.]example) ` +
		`https://custody.test/alerts/a1","unfurl_links":false,"unfurl_media":false}`
	if body := bodyOf(t, Slack, n); body != slack {
		t.Errorf("Slack: %s", body)
	}
	const run = `{"text":"New alert: high: <!here> [@]all [open](http[://]bad[.]example) ","type":"TextRun"}`
	if body := bodyOf(t, Teams, n); !strings.Contains(body, run) {
		t.Errorf("Teams: %s", body)
	}
}
