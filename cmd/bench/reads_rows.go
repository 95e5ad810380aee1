package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// How many rows of each kind the reads choose among.
const (
	readObjects        = 40_000
	readAlerts         = 500
	readInvestigations = 100
	readAnalyses       = 100
)

// readRows name what there is to read.
type readRows struct{ objects, values, investigations, analyses []string }

// fillForReads ends with the large ingest, and returns as soon as that can be read.
func fillForReads(ctx context.Context, r installation) (rows readRows, err error) {
	if rows.analyses, err = submitTexts(ctx, r, readAnalyses); err != nil {
		return rows, err
	}
	for range readInvestigations {
		id, err := addWorkedInvestigation(ctx, r)
		if err != nil {
			return rows, err
		}
		rows.investigations = append(rows.investigations, id)
	}
	const atOnce = 20_000 // few enough that an ingest answers with its receipt
	for from := 0; from < readObjects; from += atOnce {
		body := indicatorList("reads", from, from+atOnce)
		var objects []struct{ ID string }
		if err := json.Unmarshal(body, &objects); err != nil {
			return rows, err
		}
		for n, object := range objects {
			rows.objects = append(rows.objects, object.ID)
			rows.values = append(rows.values, fmt.Sprintf("host-%d.reads.example", from+n))
		}
		if err := r.admin.Call(ctx, http.MethodPost, "/ingest", body, http.StatusOK, nil); err != nil {
			return rows, err
		}
	}
	var found struct{ Total int }
	err = r.admin.Call(ctx, http.MethodGet, "/api/objects?value="+rows.values[readObjects-1], nil, http.StatusOK, &found)
	if err == nil && found.Total != 1 {
		err = fmt.Errorf("a value search finds %d objects instead of one", found.Total)
	}
	return rows, err
}

// addWorkedInvestigation opens one with 20 filed indicators, 3 notes and a hypothesis.
func addWorkedInvestigation(ctx context.Context, r installation) (string, error) {
	id, err := openInvestigation(ctx, r)
	if err != nil {
		return "", err
	}
	if err := r.admin.Call(ctx, http.MethodPost, "/ingest?investigation_id="+id, indicatorList(id, 0, 20), http.StatusOK, nil); err != nil {
		return "", err
	}
	path := investigations + "/" + id
	for range 3 {
		note := map[string]string{"content": "Checked the proxy logs for this host; nothing since Tuesday."}
		if err := r.admin.Call(ctx, http.MethodPost, path+"/notes", note, http.StatusCreated, nil); err != nil {
			return "", err
		}
	}
	hypothesis := map[string]string{"title": "One operator runs all of these hosts"}
	return id, r.admin.Call(ctx, http.MethodPost, path+"/hypotheses", hypothesis, http.StatusCreated, nil)
}

// raiseAlerts sends a log record for each live value, and returns the ids of the alerts.
func raiseAlerts(ctx context.Context, r installation, values []string) (ids []string, err error) {
	const pageSize = 100
	var records []byte
	for _, value := range values {
		records = fmt.Appendf(records, `{"ts":%q,"query":%q}`+"\n", time.Now().UTC().Format(time.RFC3339), value)
	}
	if err := r.admin.Call(ctx, http.MethodPost, "/logs", records, http.StatusOK, nil); err != nil {
		return nil, err
	}
	for wanted := range slices.Chunk(values, pageSize) {
		var page struct{ Items []struct{ ID string } }
		path := fmt.Sprintf("/api/alerts?page_size=%d&page=%d", pageSize, len(ids)/pageSize+1)
		if err := r.admin.Call(ctx, http.MethodGet, path, nil, http.StatusOK, &page); err != nil {
			return nil, err
		} else if len(page.Items) != len(wanted) {
			return nil, fmt.Errorf("%d live values raised %d alerts", len(values), len(ids)+len(page.Items))
		}
		for _, alert := range page.Items {
			ids = append(ids, alert.ID)
		}
	}
	return ids, nil
}
