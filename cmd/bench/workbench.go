package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/google/uuid"
)

const (
	smallInvestigation = 100
	largeInvestigation = 100_000
	// The first rounds are not counted: they pay for plans and connections that later ones share.
	workbenchWarmUp = 10
	workbenchRounds = 101
	investigations  = "/api/analysis/investigations"
)

// benchWorkbench times an analyst's everyday requests in a large investigation and in a small one of the
// same installation. The two take turns, so whatever else the machine does weighs on both.
func benchWorkbench(ctx context.Context, binary string) (lines []line, err error) {
	err = withInstallation(ctx, binary, nil, func(r installation) error {
		small, err := fillInvestigation(ctx, r, smallInvestigation, indicatorList)
		if err != nil {
			return err
		}
		large, err := fillInvestigation(ctx, r, largeInvestigation, indicatorList)
		if err != nil {
			return err
		}
		size, baseline := fmt.Sprintf(", with %d filed objects", largeInvestigation), fmt.Sprint("with ", smallInvestigation)
		for _, request := range []struct {
			work, method, path string
			body               any
			status             int
		}{
			{"Open an investigation", http.MethodGet, "", nil, http.StatusOK},
			{"First page of evidence", http.MethodGet, "/evidence", nil, http.StatusOK},
			{"Take a note", http.MethodPost, "/notes", map[string]string{"content": "Seen again."}, http.StatusCreated},
		} {
			medians, err := interleavedMedians([]string{small, large}, func(path string) error {
				return r.admin.Call(ctx, request.method, path+request.path, request.body, request.status, nil)
			})
			if err != nil {
				return err
			}
			lines = append(lines, timeRatio(request.work+size, medians[1], baseline, medians[0], 2))
		}

		draft := func(path string, objects int) error {
			_, err := draftReport(ctx, r, path, nil, objects)
			return err
		}
		base, err := timed(func() error { return draft(small, smallInvestigation) })
		if err != nil {
			return err
		}
		drafted, err := timed(func() error { return draft(large, largeInvestigation) })
		lines = append(lines, timeRatio("Draft a report"+size, drafted, baseline, base, noTarget))
		return err
	})
	return lines, err
}

// interleavedMedians returns the median time of a request for each path.
func interleavedMedians(paths []string, request func(path string) error) (medians []time.Duration, err error) {
	times := make([][]time.Duration, len(paths))
	for range workbenchWarmUp + workbenchRounds {
		for i, path := range paths {
			took, err := timed(func() error { return request(path) })
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], took)
		}
	}
	for _, taken := range times {
		medians = append(medians, median(taken[workbenchWarmUp:]))
	}
	return medians, nil
}

// fillInvestigation opens an investigation, files indicators in it, and returns its path.
func fillInvestigation(
	ctx context.Context, r installation, count int, list func(zone string, from, to int) []byte,
) (string, error) {
	const atOnce = 20_000 // few enough that an ingest answers with its receipt
	id, err := openInvestigation(ctx, r)
	if err != nil {
		return "", err
	}
	for from := 0; from < count; from += atOnce {
		body := list(id, from, min(from+atOnce, count))
		if err := r.admin.Call(ctx, http.MethodPost, "/ingest?investigation_id="+id, body, http.StatusOK, nil); err != nil {
			return "", err
		}
	}
	path := investigations + "/" + id
	var opened struct {
		EvidenceCount int `json:"evidence_count"`
	}
	if err := r.admin.Call(ctx, http.MethodGet, path, nil, http.StatusOK, &opened); err != nil {
		return "", err
	}
	if opened.EvidenceCount != count {
		return "", fmt.Errorf("the investigation holds %d of %d objects", opened.EvidenceCount, count)
	}
	return path, nil
}

func indicatorList(zone string, from, to int) []byte {
	var objects [][]byte
	for n := from; n < to; n++ {
		objects = append(objects, fmt.Appendf(nil, `{"type":"indicator","spec_version":"2.1","id":"indicator--%s","name":"Host %d",`+
			`"created":%[3]q,"modified":%[3]q,"valid_from":%[3]q,"pattern_type":"stix","pattern":"[domain-name:value = 'host-%[2]d.%[4]s.example']"}`,
			uuid.New(), n, "2024-01-01T00:00:00.000Z", zone))
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(objects, []byte(",")))
}

// draftReport returns its id once the client has the job's result, which must list so many objects.
func draftReport(ctx context.Context, r installation, path string, request any, objects int) (string, error) {
	var job struct {
		ID            string `json:"job_id"`
		Status, Error string
		Result        struct {
			ID       string `json:"report_id"`
			Sections struct{ Evidence struct{ Items []struct{} } }
		}
	}
	if err := r.admin.Call(ctx, http.MethodPost, path+"/report-draft", request, http.StatusAccepted, &job); err != nil {
		return "", err
	}
	for job.Status == "" || job.Status == "pending" || job.Status == "running" {
		time.Sleep(10 * time.Millisecond)
		if err := r.admin.Call(ctx, http.MethodGet, "/api/jobs/"+job.ID, nil, http.StatusOK, &job); err != nil {
			return "", err
		}
	}
	if listed := len(job.Result.Sections.Evidence.Items); listed != objects {
		return "", fmt.Errorf("the draft lists %d of %d objects: %s %s", listed, objects, job.Status, job.Error)
	}
	return job.Result.ID, nil
}
