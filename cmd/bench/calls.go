package main

import (
	"bytes"
	"context"
	"fmt"
	"mime/multipart"
	"net/http"
	"time"
)

func openInvestigation(ctx context.Context, r installation) (string, error) {
	var opened struct{ ID string }
	err := r.admin.Call(ctx, http.MethodPost, investigations, map[string]string{"title": "Benchmark"}, http.StatusCreated, &opened)
	return opened.ID, err
}

func newToken(ctx context.Context, r installation) (string, error) {
	var issued struct{ Token string }
	err := r.admin.Call(ctx, http.MethodPost, "/api/auth/tokens", map[string]string{"name": "bench"}, http.StatusCreated, &issued)
	return issued.Token, err
}

// submitTexts submits short, distinct texts, and returns the ids of their analyses once all have completed.
func submitTexts(ctx context.Context, r installation, count int) (ids []string, err error) {
	for n := range count {
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		file, _ := form.CreateFormFile("file", fmt.Sprint("text-", n)) // a buffer takes every write
		fmt.Fprintln(file, "a harmless text, number", n)
		_ = form.Close()
		var submitted struct {
			ID string `json:"analysis_id"`
		}
		if err := r.admin.With("Content-Type", form.FormDataContentType()).Call(ctx, http.MethodPost, "/submit", &body,
			http.StatusAccepted, &submitted); err != nil {
			return nil, err
		}
		ids = append(ids, submitted.ID)
	}
	for _, id := range ids {
		for record := (struct{ Status string }{}); record.Status != "completed"; time.Sleep(5 * time.Millisecond) {
			if err := r.admin.Call(ctx, http.MethodGet, "/analyses/"+id, nil, http.StatusOK, &record); err != nil {
				return nil, err
			} else if record.Status == "failed" {
				return nil, fmt.Errorf("the analysis %s failed", id)
			}
		}
	}
	return ids, nil
}

// timeGet times one read that must succeed.
func timeGet(ctx context.Context, r installation, path string) (time.Duration, error) {
	return timed(func() error { return r.admin.Call(ctx, http.MethodGet, path, nil, http.StatusOK, nil) })
}
