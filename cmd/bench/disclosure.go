package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/custody/custody/internal/testkit/harness"
)

const (
	// One object in redEvery is red, and the name of the next one tells its value.
	redEvery         = 100
	disclosureRounds = 3
)

// benchDisclosure drafts the same green report with this program and with the first release, in turn.
func benchDisclosure(ctx context.Context, binary string) (lines []line, err error) {
	release, err := harness.BuildRelease(ctx, harness.FirstRelease)
	if err != nil {
		return nil, err
	}
	err = withInstallation(ctx, binary, nil, func(now installation) error {
		return withInstallation(ctx, release, nil, func(then installation) error {
			medians, err := timeGreenDrafts(ctx, now, then)
			work := fmt.Sprintf("Draft a green report on %d filed objects, 1 in %d red", largeInvestigation, redEvery)
			lines = []line{timeRatio(work, medians[0], "the first release", medians[1], 1.33)}
			return err
		})
	})
	return lines, err
}

func timeGreenDrafts(ctx context.Context, now, then installation) (medians [2]time.Duration, err error) {
	var (
		both           = [2]installation{now, then}
		paths, reports [2]string
		times          [2][]time.Duration
	)
	for i, r := range both {
		if paths[i], err = fillWithSecrets(ctx, r); err != nil {
			return medians, err
		}
	}
	for range disclosureRounds {
		for i, r := range both {
			start := time.Now()
			reports[i], err = draftReport(ctx, r, paths[i], map[string]string{"tlp": "green"},
				largeInvestigation-largeInvestigation/redEvery)
			if err != nil {
				return medians, err
			}
			times[i] = append(times[i], time.Since(start))
		}
	}
	return [2]time.Duration{median(times[0]), median(times[1])}, checkWithheld(ctx, now, reports[0])
}

// fillWithSecrets returns the path of an investigation whose text tells red values, plain and defanged.
func fillWithSecrets(ctx context.Context, r installation) (string, error) {
	path, err := fillInvestigation(ctx, r, largeInvestigation, markedIndicators)
	if err != nil {
		return "", err
	}
	hypothesis := map[string]string{
		"title": "One operator", "description": fmt.Sprintf("See host-0.red.example and hxxps://host-%d[.]red[.]example/a.", redEvery),
	}
	return path, r.admin.Call(ctx, http.MethodPost, path+"/hypotheses", hypothesis, http.StatusCreated, nil)
}

func markedIndicators(_ string, from, to int) []byte {
	const (
		green = "marking-definition--34098fce-860f-48ae-8e50-ebd3cc5e41da"
		red   = "marking-definition--5e57c739-391a-4eb3-b6be-7d15ca92d5ed"
	)
	var objects [][]byte
	for n := from; n < to; n++ {
		name, zone, marking := fmt.Sprint("Host ", n), "green", green
		switch n % redEvery {
		case 0:
			zone, marking = "red", red
		case 1:
			name += fmt.Sprintf(", beside host-%d[.]red[.]example", n-1)
		}
		objects = append(objects, fmt.Appendf(nil, `{"type":"indicator","spec_version":"2.1","id":"indicator--%s","name":%q,`+
			`"created":%[3]q,"modified":%[3]q,"valid_from":%[3]q,"object_marking_refs":[%[4]q],`+
			`"pattern_type":"stix","pattern":"[domain-name:value = 'host-%[5]d.%[6]s.example']"}`,
			uuid.New(), name, "2024-01-01T00:00:00.000Z", marking, n, zone))
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(objects, []byte(",")))
}

// checkWithheld makes sure that the time is that of a check which did its work.
func checkWithheld(ctx context.Context, r installation, id string) error {
	report, err := r.admin.Do(ctx, http.MethodGet, "/api/analysis/reports/"+id, nil)
	if err != nil {
		return err
	}
	has := func(text string) bool { return bytes.Contains(report.Body, []byte(text)) }
	if has("red.example") || has("red[.]example") || !has("[withheld]") {
		return errors.New("the green draft does not withhold the red values")
	}
	return nil
}
