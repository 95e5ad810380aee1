package workbench

import (
	"net/http"
	"time"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/queries"
)

func (w *Workbench) mountOverview(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/overview", Need: api.AnyUser,
		Tag: "Overview", Summary: "Read what is yours to do, and what has happened lately",
	}, w.readOverview)
}

type overviewJSON struct {
	Since    time.Time                  `json:"since"`
	Assigned []InvestigationSummaryJSON `json:"assigned" doc:"Up to 20 that are not closed, soonest due first."`
	Tasks    []openTaskJSON             `json:"tasks" doc:"Up to 100 that are not done, soonest due first."`
	Alerts   overviewAlertsJSON         `json:"alerts"`
	Sources  []SourceHealthJSON         `json:"sources" doc:"Up to 20, those that fail first."`
	Samples  overviewSamplesJSON        `json:"samples"`
	Changes  overviewChangesJSON        `json:"changes"`
}

type openTaskJSON struct {
	TaskJSON
	InvestigationTitle string `json:"investigation_title"`
}

type overviewSamplesJSON struct {
	Submitted int64              `json:"submitted"`
	Recent    []recentSampleJSON `json:"recent" doc:"The newest 20 of them."`
}

type recentSampleJSON struct {
	ID          string    `json:"id" format:"uuid"`
	Name        string    `json:"name"`
	Status      string    `json:"status"`
	Verdict     *string   `json:"verdict" doc:"Its level, or null until it has one."`
	SubmittedAt time.Time `json:"submitted_at"`
}

type overviewChangesJSON struct {
	Objects        int64                      `json:"objects" doc:"Those that first arrived."`
	RuleHits       int64                      `json:"rule_hits"`
	Investigations []updatedInvestigationJSON `json:"investigations" doc:"The 20 that were updated last."`
	Daily          []dayJSON                  `json:"daily" doc:"14 days in UTC, ending with today, whatever since is."`
}

type updatedInvestigationJSON struct {
	ID        string    `json:"id" format:"uuid"`
	Title     string    `json:"title"`
	UpdatedAt time.Time `json:"updated_at"`
}

type dayJSON struct {
	Date     string `json:"date" format:"date"`
	Objects  int64  `json:"objects"`
	Samples  int64  `json:"samples"`
	RuleHits int64  `json:"rule_hits"`
}

func (w *Workbench) readOverview(c *api.Call, in struct {
	Since *time.Time `query:"since" doc:"Inclusive. Without it, 24 hours ago."`
},
) (overviewJSON, error) {
	since := queries.Now(c).Add(-24 * time.Hour).Truncate(time.Second)
	if in.Since != nil {
		since = *in.Since
	}
	o, err := w.Queries.Overview(c, c.By, since)
	return overviewJSON{
		Since: since.UTC(), Assigned: api.Map(o.Assigned, investigationSummaryOf), Tasks: api.Map(o.Tasks, openTaskOf),
		Alerts: overviewAlertsOf(o.Alerts), Sources: api.Map(o.Sources, sourceHealthOf),
		Samples: overviewSamplesJSON{Submitted: o.Arrived.Samples, Recent: api.Map(o.Samples, recentSampleOf)},
		Changes: overviewChangesJSON{
			Objects: o.Arrived.Objects, RuleHits: o.Arrived.RuleHits,
			Investigations: api.Map(o.Updated, updatedInvestigationOf), Daily: api.Map(o.Daily, dayOf),
		},
	}, err
}

func openTaskOf(t queries.OpenTask) openTaskJSON {
	return openTaskJSON{taskOf(t.Task), t.InvestigationTitle}
}

func recentSampleOf(s queries.RecentSample) recentSampleJSON {
	return recentSampleJSON{s.ID, s.Name, s.Status, s.Verdict, s.SubmittedAt.UTC()}
}

func updatedInvestigationOf(i queries.UpdatedInvestigation) updatedInvestigationJSON {
	return updatedInvestigationJSON{i.ID, i.Title, i.UpdatedAt.UTC()}
}

func dayOf(d queries.Day) dayJSON {
	return dayJSON{d.Start.Format(time.DateOnly), d.Objects, d.Samples, d.RuleHits}
}
