package demo

import (
	"context"
	"net/http"
	"time"

	"github.com/custody/custody/internal/cli/client"
)

// shareWork gives the senior, with whom the tour starts, and the analyst something to do on their overviews.
func (s *story) shareWork(ctx context.Context) {
	senior, analyst := s.idOf(ctx, s.senior), s.idOf(ctx, s.analyst)
	due := func(wait time.Duration) time.Time { return s.exampleData.now.Add(wait).Truncate(time.Hour) }
	phishing := investigations + "/" + s.phishingCase
	s.patch(ctx, s.analyst, phishing, object{
		"assignee_id": senior, "severity": "medium", "due_at": due(5 * day), "tags": []string{"phishing"},
	})
	s.patch(ctx, s.analyst, s.record(), object{
		"assignee_id": senior, "severity": "critical", "due_at": due(day), "tags": []string{"supply-chain"}, "visibility": "team",
	})
	for _, task := range []struct {
		record, title, assignee string
		wait                    time.Duration
	}{
		{s.record(), "Have the release signing key rotated", senior, -2 * time.Hour},
		{s.record(), "Review and publish the strategic report", senior, day},
		{s.record(), "Review the suggested links", analyst, day},
		{phishing, "Ask who opened the login page", senior, 3 * day},
	} {
		s.post(ctx, s.analyst, task.record+"/tasks", object{"title": task.title, "assignee_id": task.assignee, "due_at": due(task.wait)})
	}

	var overview struct {
		Assigned []object `json:"assigned"`
		Tasks    []object `json:"tasks"`
	}
	s.call(ctx, s.senior, http.MethodGet, "/api/overview", nil, &overview)
	s.require(len(overview.Assigned) == 2 && len(overview.Tasks) == 3,
		"the senior has %d investigations and %d tasks, and should have 2 and 3", len(overview.Assigned), len(overview.Tasks))
}

func (s *story) idOf(ctx context.Context, user client.Client) string {
	var me object
	s.call(ctx, user, http.MethodGet, "/api/auth/me", nil, &me)
	return me.text("user_id")
}
