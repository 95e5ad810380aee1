package redteam

import (
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/access/credential"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/queries"
)

func (x *RedTeam) mountEngagement(a *api.API) {
	control := func(method, path string, status int, summary string) api.Route {
		return route(method, "/engage"+path, status, auth.EngagementControl, summary)
	}
	api.Handle(a, readRoute("/engage/status", "Read the three gates and the kill switch"), x.status)
	api.Handle(a, readRoute("/engage/history",
		"List authorisations, revocations, kills, lifts and authorised steps, oldest first"), x.history)
	api.Handle(a, control(http.MethodPost, "/authorize", http.StatusCreated, "Open gate 3 for a time"), x.authorize)
	api.Handle(a, control(http.MethodDelete, "/authorize", http.StatusNoContent, "Shut gate 3"), x.revoke)
	api.Handle(a, control(http.MethodDelete, "/kill", http.StatusNoContent, "Lift the kill switch; nothing is revived"), x.lift)

	kill := control(http.MethodPost, "/kill", http.StatusOK, "Stop every run, close every drill and refuse new ones")
	kill.Urgent, kill.Load = true, api.Vital
	api.Handle(a, kill, x.kill)
}

type engagementStatusJSON struct {
	Flag        bool       `json:"phase2_config_enabled"`
	Unlock      bool       `json:"phase2_unlock_env_set"`
	TokenActive bool       `json:"token_active"`
	ExpiresAt   *time.Time `json:"token_expires_at"`
	Remaining   int        `json:"token_remaining_seconds"`
	Killed      bool       `json:"kill_switch_active"`
	NeedsKey    bool       `json:"kill_key_required"`
	Assumed     bool       `json:"gates_assumed,omitzero" doc:"The moment is before any record of gates 1 and 2, so these are the settings of the process that answers"`
}

func (x *RedTeam) status(c *api.Call, _ api.None) (engagementStatusJSON, error) {
	found, err := x.Queries.EngagementStatus(c)
	out := engagementStatusJSON{
		Flag: x.Engagement.Gates.Flag, Unlock: x.Engagement.Gates.Unlock, Killed: found.Killed, NeedsKey: x.KillKey != "",
	}
	if now := queries.Now(c); found.ExpiresAt != nil && now.Before(*found.ExpiresAt) {
		out.TokenActive, out.ExpiresAt, out.Remaining = true, found.ExpiresAt, seconds(found.ExpiresAt.Sub(now))
	}
	if err != nil || (!queries.IsPast(c) && !x.Replay) {
		return out, err
	}
	recorded, err := x.Queries.LastGates(c)
	out.Assumed = recorded == nil
	if recorded != nil {
		out.Flag, out.Unlock, out.NeedsKey = recorded.Flag, recorded.Unlock, recorded.KillKeyRequired
	}
	return out, err
}

func seconds(d time.Duration) int { return int(math.Ceil(d.Seconds())) }

type engagementEntryJSON struct {
	Sequence    int64      `json:"sequence"`
	Time        time.Time  `json:"time"`
	Action      string     `json:"action" enum:"authorized,revoked,killed,lifted,step_authorized"`
	Actor       auth.Actor `json:"actor"`
	Operator    *string    `json:"operator" doc:"The label that was typed"`
	TokenID     *string    `json:"token_id"`
	RunID       *string    `json:"run_id"`
	TechniqueID *string    `json:"technique_id"`
	Reason      *string    `json:"reason,omitempty"`
	ExpiresAt   *time.Time `json:"expires_at,omitempty"`
}

func (x *RedTeam) history(c *api.Call, in struct {
	Window
	RunID string `query:"run_id" format:"uuid" doc:"Only this run's steps, who authorised them, and the revocations, kills and lifts since it was queued"`
},
) ([]engagementEntryJSON, error) {
	found, err := x.Queries.EngagementHistory(c, in.RunID, in.query())
	return api.Map(found, func(e queries.EngagementEntry) engagementEntryJSON { return engagementEntryJSON(e) }), err
}

type authorizeJSON struct {
	Operator string `json:"operator"`
	Minutes  int    `json:"duration_minutes" minimum:"1" maximum:"1440" byHandler:"minimum,maximum"`
}

type engagementTokenJSON struct {
	ID           string     `json:"token_id" format:"uuid"`
	Operator     string     `json:"operator"`
	AuthorizedBy auth.Actor `json:"authorized_by"`
	IssuedAt     time.Time  `json:"issued_at"`
	ExpiresAt    time.Time  `json:"expires_at"`
	Remaining    int        `json:"remaining_seconds"`
}

func (x *RedTeam) authorize(c *api.Call, in struct{ Body authorizeJSON }) (engagementTokenJSON, error) {
	t, err := x.Engagement.Authorize(c, c.By, in.Body.Operator, in.Body.Minutes)
	return engagementTokenJSON{t.ID, t.Operator, c.By.Actor, t.IssuedAt, t.ExpiresAt, seconds(t.ExpiresAt.Sub(t.IssuedAt))}, err
}

func (x *RedTeam) revoke(c *api.Call, _ api.None) (api.None, error) {
	return api.None{}, x.Engagement.Revoke(c, c.By)
}

type killKeyHeader struct {
	Key string `header:"X-Kill-Key" doc:"Needed where REDTEAM_KILL_KEY is set. It may be percent-encoded"`
}

// checkKillKey also takes the key percent-encoded, since a browser cannot put UTF-8 in a header.
func (x *RedTeam) checkKillKey(sent killKeyHeader) error {
	right := func(key string) bool { return credential.Equal(strings.TrimSpace(key), x.KillKey) }
	decoded, _ := url.PathUnescape(sent.Key) // what does not decode is empty, and so wrong
	if x.KillKey != "" && !right(sent.Key) && !right(decoded) {
		return fault.Forbidden("the header X-Kill-Key is missing or wrong")
	}
	return nil
}

type killJSON struct {
	Reason   string `json:"reason,omitempty"`
	Operator string `json:"operator,omitempty"`
}

type killSwitchJSON struct {
	Active       bool      `json:"active"`
	Reason       string    `json:"reason"`
	Operator     string    `json:"operator"`
	ActivatedAt  time.Time `json:"activated_at"`
	RunsStopped  int       `json:"runs_stopped"`
	RunsPurged   int       `json:"tasks_purged"`
	DrillsClosed int       `json:"campaigns_closed"`
}

func (x *RedTeam) kill(c *api.Call, in struct {
	killKeyHeader
	Body killJSON
},
) (killSwitchJSON, error) {
	if err := x.checkKillKey(in.killKeyHeader); err != nil {
		return killSwitchJSON{}, err
	}
	k, err := x.Engagement.Kill(c, c.By, in.Body.Reason, in.Body.Operator)
	return killSwitchJSON{true, k.Reason, k.Operator, k.At, k.RunsStopped, k.RunsPurged, k.DrillsClosed}, err
}

func (x *RedTeam) lift(c *api.Call, in killKeyHeader) (api.None, error) {
	if err := x.checkKillKey(in); err != nil {
		return api.None{}, err
	}
	return api.None{}, x.Engagement.Lift(c, c.By)
}
