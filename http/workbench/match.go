package workbench

import (
	"time"

	"github.com/custody/custody/internal/detection/rules/facts"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/queries"
)

type hitJSON struct {
	IngestID   string    `json:"ingest_id" doc:"Empty for a YARA rule"`
	Version    int       `json:"rule_version"`
	ObjectIDs  []string  `json:"object_ids" doc:"Up to 1,000"`
	Time       time.Time `json:"matched_at"`
	Author     string    `json:"author,omitempty" doc:"A Sigma body's own"`
	AnalysisID string    `json:"analysis_id,omitempty" doc:"The sample that a YARA rule matched"`
}

func (r *Rules) hits(c *api.Call, in rulePage) (api.Page[hitJSON], error) {
	page, err := r.Queries.RuleHits(c, c.By.Tenant, in.ID, in.Query())
	return api.PageOf(in.Paging, page, func(h queries.RuleHit) hitJSON { return hitJSON(h) }), err
}

type ruleTestJSON struct {
	Fixture    jsontext.Value `json:"fixture,omitzero" doc:"A bundle, for any engine but yara. Its objects need no timestamps, and any id will do."`
	AnalysisID string         `json:"analysis_id,omitempty" doc:"The sample for a YARA rule to scan"`
	Engine     *string        `json:"engine,omitempty" enum:"yaml,hy,prolog,yara" byHandler:"enum" doc:"In place of the newest version's"`
	Body       *string        `json:"body,omitempty" doc:"Unsaved text, in place of the newest version's"`
}

func (r *Rules) test(c *api.Call, in struct {
	rulePath
	Body ruleTestJSON
},
) (out startedJSON, err error) {
	if in.Body.AnalysisID != "" {
		out.JobID, err = r.Rules.TestOnSample(c, c.By, in.ID, in.Body.Engine, in.Body.Body, in.Body.AnalysisID, r.Queries)
		return out, err
	}
	out.JobID, err = r.Rules.TestUnsaved(c, c.By, in.ID, in.Body.Engine, in.Body.Body, in.Body.Fixture)
	return out, err
}

type ruleTextJSON struct {
	Engine string `json:"engine" enum:"yaml,hy,prolog,yara" byHandler:"enum"`
	Body   string `json:"body"`
}

type checkedRuleJSON struct {
	Diagnostics []facts.Diagnostic `json:"diagnostics"`
}

func (r *Rules) check(c *api.Call, in struct{ Body ruleTextJSON }) (out checkedRuleJSON, err error) {
	out.Diagnostics, err = r.Rules.Check(c, in.Body.Engine, in.Body.Body)
	return out, err
}

type huntJSON struct {
	Since string `json:"since,omitempty" doc:"A time; inclusive, by arrival"`
	Logs  bool   `json:"logs,omitzero" doc:"Also judge the kept batches of logs, which only a Sigma rule can"`
}

func (r *Rules) hunt(c *api.Call, in struct {
	rulePath
	Body huntJSON
},
) (out startedJSON, err error) {
	since, err := optionalTime("since", in.Body.Since)
	if err != nil {
		return out, err
	}
	out.JobID, err = r.Rules.HuntWithLogs(c, c.By, in.ID, since, in.Body.Logs)
	return out, err
}
