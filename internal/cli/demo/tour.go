package demo

import (
	"fmt"
	"net/url"
	"strings"
)

// Tour says how to log in to a demo, and what to look at.
type Tour struct {
	url, password                            string
	investigation, report, sample, rule, run string
	group, source, alert, mail, erased       string
	// doubted is the investigation whose evidence is retracted.
	doubted string
	// beforeDeletion is the last event at which the deleted investigation exists.
	beforeDeletion int64
}

// String is the tour, for a terminal.
func (t Tour) String() string {
	var values []string
	for _, lookup := range lookups {
		values = append(values, lookup.input)
	}
	return fmt.Sprintf(`
The demo is ready at %[1]s
Users:    senior (start here), analyst, auditor, admin
Password: %[2]s

The story is fiction: the group Tallow Moth has poisoned a plug-in, and a build server has run it.

  The overview, with what is assigned to senior, and a task that is overdue
    %[1]s/overview
  The alerts from last night's logs, and one that an indicator raised after its log had come
    %[1]s/alerts
    %[1]s/alerts/%[13]s
  The graph, grown from one domain, with suggested links left for you to review
    %[1]s/investigations/%[3]s
  The published report, which withholds what is TLP:RED
    %[1]s/reports/%[4]s
  A sample and its near twin (harmless copies of this host's true and false)
    %[1]s/samples/%[5]s
  A reported mail, whose attachment links to a page that the team knows
    %[1]s/samples/%[14]s
  A Sigma rule, and its hit on what the sensor sent
    %[1]s/rules/%[6]s/hits
  The campaign, emulated, with three gaps; a new rule and a probe have since closed one
    %[1]s/redteam/runs/%[7]s
  A look-up: of four values one is live, one allowed, one expired and one revoked
    %[1]s/lookup?value=%[9]s
  The group, and which of its techniques a rule covers
    %[1]s/objects/%[10]s
  A source, with what it is worth and what its last edition changed
    %[1]s/sources/%[12]s
  A hypothesis whose evidence has been retracted; undo the retraction, and it is whole again
    %[1]s/investigations/%[11]s
  As auditor, the past, with an investigation that has since been deleted
    %[1]s/investigations?as_of=%[8]d
  As auditor, "Extract" proves offline when the retracted value came, where it was seen and who closed its alert
    %[1]s/values?value=%[15]s
  A private mail that the admin has erased; Audit lists the erasure
    %[1]s/samples/%[16]s

Ctrl-C stops the demo and removes all its data.
`, t.url+"/ui", t.password, t.investigation, t.report, t.sample, t.rule, t.run, t.beforeDeletion,
		url.QueryEscape(strings.Join(values, "\n")), t.group, t.doubted, t.source, t.alert, t.mail, rumouredDomain, t.erased)
}
