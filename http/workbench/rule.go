package workbench

import (
	"net/http"
	"strings"
	"time"

	"github.com/custody/custody/internal/intel/attack"
	"github.com/custody/custody/internal/platform/etag"
	"github.com/custody/custody/internal/platform/fault"

	"github.com/custody/custody/commands/rule"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/queries"
)

// Rules holds what the routes of detection rules call.
type Rules struct {
	Queries *queries.Queries
	Rules   *rule.Commands
	// FixtureBytes limits the request of a test.
	FixtureBytes input.Size
}

// Mount adds the routes.
func (r *Rules) Mount(a *api.API) {
	route := func(method, path string, status int, need auth.Permission, summary string) api.Route {
		return api.Route{Method: method, Path: "/rules" + path, Status: status, Need: need, Tag: "Rules", Summary: summary}
	}
	api.Handle(a, route(http.MethodGet, "", http.StatusOK, auth.RuleRead, "List rules"), r.list)
	api.Handle(a, route(http.MethodPost, "", http.StatusCreated, auth.RuleCreate,
		"Save a draft; one that does not compile has diagnostics"), r.create)
	api.Handle(a, route(http.MethodGet, "/{id}", http.StatusOK, auth.RuleRead, "Read a rule and its audit trail"), r.read)
	api.Handle(a, route(http.MethodPatch, "/{id}", http.StatusOK, auth.RuleUpdateOwn,
		"Save a new version; the active one keeps running"), r.update)
	api.Handle(a, route(http.MethodDelete, "/{id}", http.StatusNoContent, auth.RuleUpdateOwn, "Delete a rule"), r.delete)
	api.Handle(a, route(http.MethodPost, "/{id}/promote", http.StatusOK, auth.RulePublish, "Put a version to work"), r.promote)
	api.Handle(a, route(http.MethodPost, "/{id}/disable", http.StatusOK, auth.RulePublish,
		"Stop a rule; it and its hits stay"), r.disable)
	api.Handle(a, route(http.MethodGet, "/{id}/versions", http.StatusOK, auth.RuleRead, "Page a rule's versions"), r.versions)
	api.Handle(a, route(http.MethodGet, "/{id}/audit", http.StatusOK, auth.RuleRead, "Page a rule's audit trail"), r.audit)
	api.Handle(a, route(http.MethodGet, "/{id}/hits", http.StatusOK, auth.RuleRead, "Page the ingests or samples that a rule matched"), r.hits)
	api.Handle(a, route(http.MethodPost, "/{id}/hunt", http.StatusAccepted, auth.RuleTest,
		"Replay the newest version over past ingests, or a YARA rule over the stored samples"), r.hunt)

	test := route(http.MethodPost, "/{id}/test", http.StatusAccepted, auth.RuleTest,
		"Run the newest version, or unsaved text, on a fixture or a sample")
	test.BodyBytes, test.BodySetting = r.FixtureBytes, "--max-fixture-size"
	api.Handle(a, test, r.test)

	check := route(http.MethodPost, "/check", http.StatusOK, auth.RuleTest, "Compile a body without saving it")
	check.OnlyReads = true
	api.Handle(a, check, r.check)

	imports := route(http.MethodPost, "/import", http.StatusAccepted, auth.RuleCreate,
		"Save the Sigma and YARA rules in a zip or a tar.gz")
	imports.Consumes, imports.Unhurried, imports.Load = []string{"application/zip", "application/gzip"}, true, api.Upload
	api.Handle(a, imports, r.importSet)
}

// RuleJSON is exported because the OpenAPI generator skips an embedded type that is not.
type RuleJSON struct {
	ID            string             `json:"id" format:"uuid"`
	Name          string             `json:"name"`
	Description   string             `json:"description"`
	Body          string             `json:"body"`
	Engine        string             `json:"engine" enum:"yaml,hy,prolog,yara"`
	Severity      string             `json:"severity" enum:"informational,low,medium,high,critical"`
	Tags          []string           `json:"tags"`
	Techniques    []string           `json:"techniques"`
	Author        string             `json:"author,omitempty" doc:"A Sigma body's own"`
	Status        string             `json:"status" enum:"draft,active,disabled"`
	Version       int                `json:"version"`
	ActiveVersion *int               `json:"active_version"`
	Diagnostics   []facts.Diagnostic `json:"diagnostics"`
	LastFailure   *ruleFailureJSON   `json:"last_failure,omitempty" doc:"The latest ingest on which the active version gave no verdict"`
	OwnerID       string             `json:"owner_id"`
	CreatedAt     time.Time          `json:"created_at"`
	UpdatedAt     time.Time          `json:"updated_at"`
	HitCount      int                `json:"hit_count"`
	ETag          string             `json:"etag"`
}

type ruleFailureJSON struct {
	IngestID string    `json:"ingest_id"`
	Error    string    `json:"error"`
	FailedAt time.Time `json:"failed_at"`
}

func ruleOf(r queries.Rule) RuleJSON {
	out := RuleJSON{
		ID: r.ID, Name: r.Name, Description: r.Description, Body: r.Body, Engine: r.Engine, Severity: r.Severity,
		Tags: r.Tags, Techniques: r.Techniques,
		Author: r.Author, Status: r.Status, Version: r.Version, ActiveVersion: r.ActiveVersion, Diagnostics: r.Diagnostics,
		OwnerID: r.OwnerID, CreatedAt: r.CreatedAt, UpdatedAt: r.UpdatedAt, HitCount: r.HitCount, ETag: etag.Of(r.Revision),
	}
	if r.Failure != nil {
		out.LastFailure = &ruleFailureJSON{IngestID: *r.FailedIngest, Error: *r.Failure, FailedAt: *r.FailedAt}
	}
	return out
}

type auditedRuleJSON struct {
	RuleJSON
	AuditTrail []ruleChangeJSON `json:"audit_trail" doc:"Oldest first"`
}

type ruleChangeJSON struct {
	Time    time.Time `json:"timestamp"`
	Action  string    `json:"action" enum:"created,updated,promoted,disabled"`
	UserID  string    `json:"user_id"`
	Version int       `json:"version"`
	Changes []string  `json:"changes" doc:"The names of the fields that changed"`
}

func ruleChangeOf(c queries.RuleChange) ruleChangeJSON { return ruleChangeJSON(c) }

type rulePath struct {
	ID string `path:"id" format:"uuid"`
}

type ruleWrite struct {
	rulePath
	api.Precondition
}

func (r *Rules) list(c *api.Call, in struct {
	api.Paging
	Status    string `query:"status" enum:"draft,active,disabled"`
	Engine    string `query:"engine" enum:"yaml,hy,prolog,yara"`
	Severity  string `query:"severity" enum:"informational,low,medium,high,critical"`
	Technique string `query:"technique" doc:"An ATT&CK id, with its sub-techniques"`
	Text      string `query:"q" doc:"Part of the name, the description, a tag or a technique, in any letter case"`
},
) (api.Page[RuleJSON], error) {
	filter := queries.RuleFilter{Status: in.Status, Engine: in.Engine, Severity: in.Severity, Text: in.Text}
	if in.Technique != "" {
		var ok bool
		if filter.Technique, ok = attack.ParseID(strings.TrimSpace(in.Technique)); !ok {
			return api.Page[RuleJSON]{}, fault.Invalid("technique must be an id such as T1082 or T1059.004")
		}
	}
	page, err := r.Queries.Rules(c, c.By.Tenant, filter, in.Query())
	return api.PageOf(in.Paging, page, ruleOf), err
}

func (r *Rules) read(c *api.Call, in rulePath) (auditedRuleJSON, error) {
	found, trail, err := r.Queries.Rule(c, c.By.Tenant, in.ID)
	c.SetETag(etag.Of(found.Revision))
	return auditedRuleJSON{RuleJSON: ruleOf(found), AuditTrail: api.Map(trail, ruleChangeOf)}, err
}

// readAfterChange answers with the rule once a command has changed it.
func (r *Rules) readAfterChange(c *api.Call, id string, err error) (auditedRuleJSON, error) {
	if err != nil {
		return auditedRuleJSON{}, err
	}
	return r.read(c, rulePath{id})
}

type ruleEditJSON struct {
	Name        *string   `json:"name,omitempty" doc:"Required at first"`
	Description *string   `json:"description,omitempty"`
	Body        *string   `json:"body,omitempty" doc:"Required at first"`
	Engine      *string   `json:"engine,omitempty" enum:"yaml,hy,prolog,yara" byHandler:"enum" doc:"Required at first"`
	Severity    *string   `json:"severity,omitempty" enum:"informational,low,medium,high,critical" byHandler:"enum"`
	Tags        *[]string `json:"tags,omitempty"`
}

func (r *Rules) create(c *api.Call, in struct{ Body ruleEditJSON }) (auditedRuleJSON, error) {
	id, err := r.Rules.Create(c, c.By, rule.Edit(in.Body))
	return r.readAfterChange(c, id, err)
}

func (r *Rules) update(c *api.Call, in struct {
	ruleWrite
	Body ruleEditJSON
},
) (auditedRuleJSON, error) {
	return r.readAfterChange(c, in.ID, r.Rules.Update(c, c.By, in.ID, rule.Edit(in.Body)))
}

func (r *Rules) importSet(c *api.Call, in struct {
	Promote bool `query:"promote" doc:"Also put each new version to work, unless its rule is disabled. It needs rule.publish"`
},
) (startedJSON, error) {
	id, err := r.Rules.Import(c, c.By, c.Body(rule.MaxImportBytes, "for a rule set"), in.Promote)
	return startedJSON{JobID: id}, err
}

type promotionJSON struct {
	Version *int `json:"version,omitempty" doc:"The newest, unless it is sent"`
}

func (r *Rules) promote(c *api.Call, in struct {
	ruleWrite
	Body promotionJSON
},
) (auditedRuleJSON, error) {
	return r.readAfterChange(c, in.ID, r.Rules.PromoteVersion(c, c.By, in.ID, in.Body.Version))
}

func (r *Rules) disable(c *api.Call, in ruleWrite) (auditedRuleJSON, error) {
	return r.readAfterChange(c, in.ID, r.Rules.Disable(c, c.By, in.ID))
}

func (r *Rules) delete(c *api.Call, in ruleWrite) (api.None, error) {
	return api.None{}, r.Rules.Delete(c, c.By, in.ID)
}

type rulePage struct {
	rulePath
	api.Paging
}

func (r *Rules) audit(c *api.Call, in rulePage) (api.Page[ruleChangeJSON], error) {
	page, err := r.Queries.RuleAudit(c, c.By.Tenant, in.ID, in.Query())
	return api.PageOf(in.Paging, page, ruleChangeOf), err
}

type ruleVersionJSON struct {
	Version     int                `json:"version"`
	Name        string             `json:"name"`
	Description string             `json:"description"`
	Engine      string             `json:"engine" enum:"yaml,hy,prolog,yara"`
	Body        string             `json:"body"`
	Severity    string             `json:"severity" enum:"informational,low,medium,high,critical"`
	Tags        []string           `json:"tags"`
	Diagnostics []facts.Diagnostic `json:"diagnostics"`
	UserID      string             `json:"user_id"`
	CreatedAt   time.Time          `json:"created_at"`
}

func (r *Rules) versions(c *api.Call, in rulePage) (api.Page[ruleVersionJSON], error) {
	page, err := r.Queries.RuleVersions(c, c.By.Tenant, in.ID, in.Query())
	return api.PageOf(in.Paging, page, func(v queries.SavedRule) ruleVersionJSON { return ruleVersionJSON(v) }), err
}
