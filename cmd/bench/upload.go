package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"mime/multipart"
	"net/http"

	"github.com/custody/custody/internal/testkit/harness"
)

const (
	mebibyte   = 1 << 20
	uploadSize = 128 * mebibyte
)

// benchUpload measures how far the largest sample raises the server's peak memory.
// It sends the built-in key to a restarted server, since the password hashing of a first start
// or a login would leave a peak high enough to hide the upload's. No worker runs, so the figure is the intake's.
func benchUpload(ctx context.Context, binary string) (lines []line, err error) {
	err = withInstallation(ctx, binary, []string{"--workers", "0"}, func(r installation) error {
		key, err := r.Secret(harness.IntakeKey)
		if err != nil {
			return err
		}
		if err := r.Restart(ctx); err != nil {
			return err
		}
		before, err := r.RSS()
		if err != nil {
			return err
		}
		took, err := timed(func() error { return uploadRandom(ctx, r.Client().WithKey(key)) })
		if err != nil {
			return err
		}
		peak, err := r.PeakRSS()
		lines = []line{{
			work:     fmt.Sprintf("Memory added by an upload of %d MiB", uploadSize/mebibyte),
			measured: fmt.Sprintf("peak %d MiB, in %s", peak/mebibyte, round(took)),
			baseline: fmt.Sprintf("idle: %d MiB", before/mebibyte),
			value:    float64(peak-before) / mebibyte, limit: 32, unit: " MiB",
		}}
		return err
	})
	return lines, err
}

func uploadRandom(ctx context.Context, client harness.Client) error {
	var frame bytes.Buffer
	form := multipart.NewWriter(&frame)
	if _, err := form.CreateFormFile("file", "noise.bin"); err != nil {
		return err
	}
	opening := frame.Len()
	if err := form.Close(); err != nil {
		return err
	}
	body := io.MultiReader(
		bytes.NewReader(frame.Bytes()[:opening]),
		io.LimitReader(rand.NewChaCha8([32]byte{}), uploadSize),
		bytes.NewReader(frame.Bytes()[opening:]),
	)
	var answer struct {
		Size int64 `json:"size_bytes"`
	}
	if err := client.With("Content-Type", form.FormDataContentType()).Call(ctx, http.MethodPost, "/submit", body,
		http.StatusAccepted, &answer); err != nil {
		return err
	}
	if answer.Size != uploadSize {
		return fmt.Errorf("the server took %d of %d bytes", answer.Size, uploadSize)
	}
	return nil
}
