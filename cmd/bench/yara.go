package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/storage/blob"
	"github.com/custody/custody/projections"
)

const (
	huntedSamples = 10_000
	// A sample is a stretch of a system program, of up to this size.
	largestHunted = 256 << 10
	markedOneIn   = 100
	huntRounds    = 3

	huntMarker = "harmless-hunt-marker"
	huntRule   = `rule Marked {
	strings:
		$text = "` + huntMarker + `" ascii wide nocase
		$bytes = { 6A 40 68 00 30 00 00 [4-8] 8D 91 }
		$link = /https:\/\/[a-z]{8,16}\.invalid\/gate/
	condition: any of them
}`
)

// benchYARA times a hunt, from its request to its result, against yara with as many threads over the same files.
// The samples are put straight into the blob store and the read tables.
func benchYARA(ctx context.Context, binary string) (lines []line, err error) {
	if _, err := exec.LookPath("yara"); err != nil {
		fmt.Fprintln(os.Stderr, "yara: not run, since it is not installed:", err)
		return nil, nil
	}
	scale, err := benchScale()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "custody-bench")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	count, ruleFile, blobs := int(huntedSamples*scale), filepath.Join(dir, "rule.yar"), filepath.Join(dir, "blobs")
	err = withInstallation(ctx, binary, []string{"--blob-url", blobs}, func(r installation) error {
		size, err := storeSamples(ctx, r, blobs, count)
		if err := errors.Join(err, os.WriteFile(ruleFile, []byte(huntRule), 0o600)); err != nil {
			return err
		}
		var rule struct{ ID string }
		saved := map[string]string{"name": "Marked", "engine": "yara", "body": huntRule}
		if err := r.admin.Call(ctx, http.MethodPost, "/api/rules", saved, http.StatusCreated, &rule); err != nil {
			return err
		}
		var ours, theirs []time.Duration
		for range huntRounds {
			var printed []byte
			baseline, err := timed(func() (err error) {
				threads := fmt.Sprint(min(runtime.GOMAXPROCS(0), 32))
				printed, err = exec.CommandContext(ctx, "yara", "-w", "-r", "-p", threads, ruleFile, blobs).Output()
				return err
			})
			if err != nil {
				return fmt.Errorf("yara: %w", err)
			}
			measured, err := timed(func() error { return huntSamples(ctx, r, rule.ID, count, bytes.Count(printed, []byte("\n"))) })
			if err != nil {
				return err
			}
			ours, theirs = append(ours, measured), append(theirs, baseline)
		}
		work := fmt.Sprintf("YARA hunt: %d samples, %d MiB", count, size>>20)
		lines = []line{timeRatio(work, median(ours), "yara", median(theirs), 1.5)}
		return nil
	})
	return lines, err
}

func storeSamples(ctx context.Context, r installation, blobs string, count int) (size int, _ error) {
	programs, _ := regularFiles([]string{"/usr/bin/*"})
	var material []byte
	for _, path := range programs {
		content, err := os.ReadFile(path)
		if err != nil {
			return 0, err
		}
		material = append(material, content...)
	}
	if len(material) <= largestHunted {
		return 0, errors.New("there are too few programs in /usr/bin to make samples of")
	}
	random := rand.New(rand.NewPCG(1, 1))
	hashes, sizes := make([]string, count), make([]int, count)
	for n := range count {
		content := fmt.Appendf(nil, "%s %d", material[random.IntN(len(material)-largestHunted):][:random.IntN(largestHunted)], n)
		if n%markedOneIn == 0 {
			content = append(content, strings.ToUpper(huntMarker)...)
		}
		hashes[n], sizes[n], size = fmt.Sprintf("%x", sha256.Sum256(content)), len(content), size+len(content)
		path := filepath.Join(blobs, blob.Key(hashes[n]))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600)); err != nil {
			return 0, err
		}
	}
	conn, err := pgx.Connect(ctx, r.PostgresURL)
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, `SET custody.moment = 0; SET search_path = `+projections.Schema); err != nil {
		return 0, err
	}
	_, err = conn.Exec(ctx, `
		INSERT INTO analysis (_born, _since, id, tenant, sequence, sha256, state, submitted_at, size, priority, timeout,
			sha1, md5, name, lower_name, mime, decision, submitter, stages, verdict, alarming)
		SELECT 0, 0, gen_random_uuid(), $1, n, sha256, 'completed', now(), size, 5, 60,
			'', '', n::text, n::text, '', 'accepted', '', '{}', 'unknown', false
		FROM unnest($2::text[], $3::bigint[]) WITH ORDINALITY sample (sha256, size, n)`, auth.DefaultTenant, hashes, sizes)
	if err == nil {
		_, err = conn.Exec(ctx, `VACUUM ANALYZE analysis`)
	}
	return size, err
}

// huntSamples fails unless the hunt scans every sample, and finds as much as yara did.
func huntSamples(ctx context.Context, r installation, ruleID string, samples, hits int) error {
	var started struct {
		JobID string `json:"job_id"`
	}
	if err := r.admin.Call(ctx, http.MethodPost, "/api/rules/"+ruleID+"/hunt", struct{}{}, http.StatusAccepted, &started); err != nil {
		return err
	}
	for ; ; time.Sleep(20 * time.Millisecond) {
		var job struct {
			Status string
			Result struct {
				Scanned  int `json:"samples_scanned"`
				HitCount int `json:"hit_count"`
			}
		}
		switch err := r.admin.Call(ctx, http.MethodGet, "/api/jobs/"+started.JobID, nil, http.StatusOK, &job); {
		case err != nil:
			return err
		case job.Status == "pending" || job.Status == "running":
		case job.Result.Scanned != samples || job.Result.HitCount != hits:
			return fmt.Errorf("the hunt ended as %+v, but yara has %d hits in %d samples", job, hits, samples)
		default:
			return nil
		}
	}
}
