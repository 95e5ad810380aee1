package projections

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/intel/stix"
)

// naming says which members of an event's data hold the id and the name of the thing that it makes or changes.
type naming struct {
	id, name string
	changes  bool
}

var namings = map[string]naming{
	"tenant.created":        {"tenant_id", "name", false},
	"user.created":          {"user_id", "username", false},
	"user.access_changed":   {"user_id", "username", true},
	"user.role_mapped":      {"user_id", "username", true},
	"key.created":           {"key_id", "name", false},
	"token.created":         {"token_id", "name", false},
	"investigation.created": {"investigation_id", "title", false},
	"investigation.updated": {"investigation_id", "title", true},
	"hypothesis.added":      {"hypothesis_id", "title", false},
	"hypothesis.updated":    {"hypothesis_id", "title", true},
	"task.added":            {"task_id", "title", false},
	"task.updated":          {"task_id", "title", true},
	"report.drafted":        {"report_id", "title", false},
	"report.edited":         {"report_id", "title", true},
	"rule.created":          {"rule_id", "name", false},
	"rule.updated":          {"rule_id", "name", true},
	"scenario.created":      {"scenario_id", "name", false},
	"scenario.updated":      {"scenario_id", "name", true},
	"feed.ingested":         {"feed_id", "name", false},
	"run.queued":            {"run_id", "scenario_name", false},
	"sample.accepted":       {"analysis_id", "name", false},
	"sample.rejected":       {"submission_id", "name", false},
	"source.created":        {"source_id", "name", false},
	"source.updated":        {"source_id", "name", true},
	"webhook.created":       {"webhook_id", "host", false},
	"webhook.updated":       {"webhook_id", "host", true},
	"siem.added":            {"siem_id", "name", false},
	"retraction.made":       {"retraction_id", "reason", false},
	"alert.opened":          {"alert_id", "title", false},
	"allowlist.added":       {"entry_id", "reason", false},
}

// quotedFields have short values, which a detail gives. Of any other field it gives only the name.
var quotedFields = map[string]bool{
	"role": true, "active": true, "status": true, "severity": true, "engine": true, "resolution": true,
	"visibility": true, "done": true, "group": true, "enabled": true,
}

// describeActivity keeps the name of what an event is about, and says what the event changed.
func (b *batch) describeActivity(e event) {
	detail := func(text string) { b.exec(`INSERT INTO activity_detail VALUES ($1, $2)`, e.Sequence, text) }
	switch d := e.Event.(type) {
	case events.UserCreated:
		detail("role: " + stix.Printable(d.Role))
	case events.PasswordChanged:
		detail("password")
	case events.AlertUpdated:
		detail(describeAlertUpdate(d))
	case events.AnalysisJudged:
		detail("verdict: " + stix.Printable(d.Level))
	case events.RulePromoted:
		detail(fmt.Sprint("version ", d.Version))
	case events.RuleDisabled:
		detail(fmt.Sprint("version ", d.Version))
	}
	naming, named := namings[e.action()]
	var members map[string]jsontext.Value
	if !named || json.Unmarshal(e.Data, &members) != nil {
		return
	}
	var name *string
	if members[naming.name].Kind() == '"' {
		name = new(plainText(members[naming.name]))
	}
	tenant, id, fields := stix.Printable(e.Tenant), plainText(members[naming.id]), e.fields(members, naming)
	if naming.changes {
		b.exec(`INSERT INTO activity_detail
			SELECT $1, string_agg(CASE WHEN value LIKE '#%' THEN key
			                           ELSE key || ': ' || concat_ws(' → ', t.fields ->> key, value) END, ', ' ORDER BY key COLLATE "C")
			FROM jsonb_each_text($4) LEFT JOIN activity_target t ON t.tenant = $2 AND t.id = $3
			WHERE value IS DISTINCT FROM t.fields ->> key`, e.Sequence, tenant, id, fields)
	}
	b.exec(`INSERT INTO activity_target AS t VALUES ($1, $2, $3, $4)
		ON CONFLICT (tenant, id) DO UPDATE SET name = coalesce(excluded.name, t.name), fields = t.fields || excluded.fields`,
		tenant, id, name, fields)
}

// fields returns what a person can set of a thing. A value that is not to be quoted is a # and its digest.
func (e event) fields(members map[string]jsontext.Value, naming naming) map[string]string {
	members = maps.Clone(members)
	switch d := e.Event.(type) {
	case events.UserCreated:
		members["is_active"] = jsontext.Value("true")
	case events.RoleMapped:
		if d.Role == "" {
			members["role"], members["group"] = jsontext.Value(`"none"`), jsontext.Value(`"none"`)
		}
	case events.SourceCreated:
		addSettings(members, d.SourceSettings)
	case events.SourceUpdated:
		addSettings(members, d.SourceSettings)
	case events.ScenarioCreated:
		members["status"] = jsontext.Value(`"active"`)
	case events.ReportEdited:
		for section, text := range d.Texts {
			members[section] = jsontext.Value(text)
		}
	}
	for _, derived := range []string{
		naming.id, "investigation_id", "credential", "digest", "texts", "version", "changes", "techniques", "diagnostics", "author",
		"next_poll_at",
	} {
		delete(members, derived)
	}
	fields := map[string]string{}
	for member, value := range members {
		label := strings.TrimSuffix(strings.TrimPrefix(member, "is_"), "_id")
		label = stix.Printable(strings.NewReplacer("_ids", "s", "_", " ").Replace(label))
		if quotedFields[label] {
			fields[label] = plainText(value)
		} else {
			sum := sha256.Sum256(value)
			fields[label] = fmt.Sprintf("#%x", sum[:8])
		}
	}
	return fields
}

// addSettings gives a member to each setting that a source's event leaves out, so that clearing one is a change.
func addSettings(members map[string]jsontext.Value, s events.SourceSettings) {
	for _, optional := range []string{"tlp", "reliability", "expire_after_days", "column"} {
		if members[optional] == nil {
			members[optional] = jsontext.Value(`""`)
		}
	}
	// The member named credential is never described. This is the name of its salted blob, which tells nothing.
	members["secret"] = jsontext.Value(s.Credential)
}

// plainText is a string without its quotes, and any other value as it is written.
func plainText(value jsontext.Value) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		text = string(value)
	}
	if text == "" {
		return "none"
	}
	return stix.Printable(text)
}
