package client

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// alertPage is the most alerts that the server gives at once.
const alertPage = 200

// Alert is one item of the queue.
type Alert struct {
	ID       string    `json:"id"`
	Title    string    `json:"title"`
	Severity string    `json:"severity"`
	Status   string    `json:"status"`
	Count    int64     `json:"count"`
	LastSeen time.Time `json:"last_seen"`
	// Rest holds the item's other members.
	Rest jsontext.Value `json:",embed"` //nolint:staticcheck // it does not know this option
}

// Alerts visits the alerts that pass the filter, newest first, to the end.
func (c Client) Alerts(ctx context.Context, filter url.Values, visit func(Alert) error) error {
	visited := map[string]bool{} // an alert that opens meanwhile pushes another onto the next page
	for number := 1; ; number++ {
		var page struct {
			Items []Alert `json:"items"`
		}
		path := fmt.Sprintf("/api/alerts?page=%d&page_size=%d&%s", number, alertPage, filter.Encode())
		if err := c.Call(ctx, http.MethodGet, path, nil, &page); err != nil {
			return err
		}
		for _, alert := range page.Items {
			if visited[alert.ID] {
				continue
			}
			visited[alert.ID] = true
			if err := visit(alert); err != nil {
				return err
			}
		}
		if len(page.Items) < alertPage {
			return nil
		}
	}
}

// Filing names the investigation that holds an alert's evidence.
type Filing struct {
	InvestigationID string `json:"investigation_id,omitempty"`
}

// Investigate files an alert's evidence into an investigation, or into a new one if that is "".
func (c Client) Investigate(ctx context.Context, alertID, investigationID string) (filed Filing, _ error) {
	err := c.Call(ctx, http.MethodPost, "/api/alerts/"+url.PathEscape(alertID)+"/investigate", Filing{investigationID}, &filed)
	return filed, err
}
