package notice

import (
	"fmt"
	"strings"

	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/truncate"
)

// maxLine keeps a summary within what both chats take.
const maxLine = 300

// wording is how a chat is told of one event, and where the web UI shows one or all of its kind.
type wording struct {
	one, many  string
	page, list string
	// members are those of the data that are shown.
	members []string
}

var wordings = map[string]wording{
	AlertOpened:      {"New alert", "%d new alerts", "/alerts/", "/alerts", []string{"severity", "title"}},
	SourceFailing:    {"A source is failing", "%d sources are failing", "/sources/", "/sources", []string{"name", "error"}},
	ReportPublished:  {"Report published", "%d reports published", "/reports/", "/investigations", []string{"title"}},
	RetractionMade:   {"Intelligence retracted", "%d retractions", "/retractions/", "/retractions", []string{"reason"}},
	EngagementKilled: {"The red team was stopped", "The red team was stopped %d times", "", "/redteam/gates", []string{"reason"}},
	Test:             {one: "A test message from Custody", list: "/admin/webhooks"},
}

// line is defanged text, and the page of Custody that it is about.
type line struct{ text, link string }

func (a Audience) lines(m Message) (lines []line) {
	w := wordings[m.Notices[0].Event]
	if m.Count > 1 {
		lines = append(lines, line{fmt.Sprintf(w.many, m.Count), a.Origin + w.list})
	}
	for _, n := range m.Notices {
		lines = append(lines, line{a.sentence(w, n), a.link(n)})
	}
	if left := m.Count - len(m.Notices); left > 0 {
		lines = append(lines, line{text: fmt.Sprintf("and %d more", left)})
	}
	return lines
}

func (a Audience) sentence(w wording, n Notice) string {
	if a.withholds(n) {
		return w.one + ": " + n.text("id")
	}
	parts := []string{w.one}
	for _, member := range w.members {
		if text := strings.Join(strings.Fields(n.text(member)), " "); text != "" {
			parts = append(parts, value.Defang(truncate.RunesThenEllipsis(text, maxLine)))
		}
	}
	return strings.Join(parts, ": ")
}

type object = map[string]any

// slackBody switches off Slack's markup. The three escapes are needed all the same, or <!channel> would call everyone.
func slackBody(lines []line) any {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = strings.TrimSpace(escape.Replace(l.text + " " + l.link))
	}
	return object{"text": strings.Join(texts, "\n"), "mrkdwn": false, "unfurl_links": false, "unfurl_media": false}
}

// teamsBody is an Adaptive Card. Unlike a TextBlock, a TextRun is not read as Markdown.
func teamsBody(lines []line) any {
	blocks := make([]object, len(lines))
	for i, l := range lines {
		runs := []object{{"type": "TextRun", "text": l.text + " "}}
		if l.link != "" {
			runs = append(runs, object{
				"type": "TextRun", "text": "Open in Custody", "selectAction": object{"type": "Action.OpenUrl", "url": l.link},
			})
		}
		blocks[i] = object{"type": "RichTextBlock", "inlines": runs}
	}
	return object{"type": "message", "attachments": []object{{
		"contentType": "application/vnd.microsoft.card.adaptive",
		"content":     object{"type": "AdaptiveCard", "version": "1.2", "body": blocks},
	}}}
}
