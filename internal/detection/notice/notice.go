// Package notice words and signs the messages of webhooks.
//
// What is marked above a webhook's ceiling is told only by its id and a link. In a chat, text that came from a
// user, a feed or a log stays text: it links to nothing, and calls nobody.
package notice

import (
	"maps"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/custody/custody/internal/intel/stix"
)

// The events that a webhook can be told of, which are named as in the history. Test is sent only on request.
const (
	AlertOpened      = "alert.opened"
	SourceFailing    = "source.failing"
	ReportPublished  = "report.published"
	RetractionMade   = "retraction.made"
	EngagementKilled = "engagement.killed"
	Test             = "webhook.test"
)

// The formats.
const (
	Standard = "standard"
	Slack    = "slack"
	Teams    = "teams"
)

// Notice is one event, as a webhook is told of it.
type Notice struct {
	Event string
	Time  time.Time
	// Data has the members of a standard message's data, but for its link.
	Data map[string]any
}

func (n Notice) text(member string) string {
	text, _ := n.Data[member].(string)
	return text
}

// Message is what one call delivers.
type Message struct {
	// ID is the same in every attempt.
	ID string
	// Count is more than 1 for a summary, whose Notices are then only the gravest few. All are of one event.
	Count   int
	Notices []Notice
}

// Audience is whom messages are written for.
type Audience struct {
	Format string
	MaxTLP stix.TLP
	// Origin is where their browsers reach the UI.
	Origin string
}

// Body returns a message as JSON. Only a chat is given summaries.
func (a Audience) Body(m Message) ([]byte, error) {
	var body any
	switch a.Format {
	case Slack:
		body = slackBody(a.lines(m))
	case Teams:
		body = teamsBody(a.lines(m))
	default:
		body = a.standardBody(m.Notices[0])
	}
	return json.Marshal(body, json.Deterministic(true))
}

func (a Audience) standardBody(n Notice) any {
	data := map[string]any{"url": a.link(n)}
	if a.withholds(n) {
		data["id"] = n.text("id")
	} else {
		maps.Copy(data, n.Data)
	}
	return struct {
		Type      string         `json:"type"`
		Timestamp time.Time      `json:"timestamp"`
		Data      map[string]any `json:"data"`
	}{n.Event, n.Time.UTC(), data}
}

// withholds also holds for a marking that it cannot read.
func (a Audience) withholds(n Notice) bool {
	if n.text("tlp") == "" {
		return false
	}
	level, err := stix.ParseTLP("tlp", n.text("tlp"))
	return err != nil || level > a.MaxTLP
}

func (a Audience) link(n Notice) string {
	w := wordings[n.Event]
	if w.page == "" {
		return a.Origin + w.list
	}
	return a.Origin + w.page + n.text("id")
}
