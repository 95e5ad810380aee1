package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/intel/feed"
	"github.com/custody/custody/internal/intel/stix"
)

const (
	editionValues = 200_000
	// editionChange is how many values the next edition drops, and how many it gains.
	editionChange = editionValues / 100
)

// editionCost is what an ingest took, until its receipt.
type editionCost struct {
	time time.Duration
	disk int64
}

// benchEditions sends a list as an edition and then its next edition; and to an installation each, the list and its STIX as plain ingests.
func benchEditions(ctx context.Context, binary string) ([]line, error) {
	var first, next, asList, asSTIX editionCost
	list := hostList(false)
	err := withInstallation(ctx, binary, nil, func(r installation) error {
		path, err := editionsPath(ctx, r)
		if err != nil {
			return err
		}
		if first, err = ingestCost(ctx, r, path+"&format=list", list, editionValues); err != nil {
			return err
		}
		next, err = ingestCost(ctx, r, path+"&format=list", hostList(true), editionChange)
		return err
	})
	if err != nil {
		return nil, err
	}
	err = withInstallation(ctx, binary, nil, func(r installation) (err error) {
		asList, err = ingestCost(ctx, r, "/ingest?format=list", list, editionValues)
		return err
	})
	if err != nil {
		return nil, err
	}
	indicators, err := indicatorsOf(list)
	if err != nil {
		return nil, err
	}
	err = withInstallation(ctx, binary, nil, func(r installation) (err error) {
		asSTIX, err = ingestCost(ctx, r, "/ingest", indicators, editionValues)
		return err
	})
	return []line{
		timeRatio("A list of 200,000 values", asList.time, "the same indicators as STIX", asSTIX.time, 1.3),
		timeRatio("The list as a source's first edition", first.time, "the same indicators as STIX", asSTIX.time, noTarget),
		timeRatio("Its next edition, with 1% replaced", next.time, "the first", first.time, 0.1),
		{
			work: "The disk that it takes", measured: fmt.Sprintf("%.1f MiB", float64(next.disk)/mebibyte),
			baseline: fmt.Sprintf("the first: %.1f MiB", float64(first.disk)/mebibyte),
			value:    float64(next.disk) / float64(first.disk), limit: 0.1, unit: "x",
		},
	}, err
}

// hostList spreads the changes of the next edition evenly.
func hostList(next bool) (list []byte) {
	for n := range editionValues {
		if next && n%(editionValues/editionChange) == 0 {
			n += editionValues
		}
		list = fmt.Appendf(list, "host-%d.list.example\n", n)
	}
	return list
}

// indicatorsOf returns the very objects that an ingest makes of a list.
func indicatorsOf(list []byte) ([]byte, error) {
	limits, options := stix.Limits{BodyBytes: 1 << 30, Objects: editionValues}, feed.Options{Format: feed.List, Sender: "bench"}
	layout, err := feed.Survey(bytes.NewReader(list), options, limits)
	if err != nil {
		return nil, err
	}
	var objects []json.RawMessage
	for entry, err := range feed.Entries(bytes.NewReader(list), layout, options, limits, 0) {
		if err != nil {
			return nil, err
		}
		objects = append(objects, entry.Object.Raw())
	}
	return json.Marshal(objects)
}

func editionsPath(ctx context.Context, r installation) (string, error) {
	var source struct{ ID string }
	err := r.admin.Call(ctx, http.MethodPost, "/api/sources", map[string]string{"name": "List", "kind": "push"}, http.StatusCreated, &source)
	return "/ingest?edition=true&source_id=" + source.ID, err
}

func ingestCost(ctx context.Context, r installation, path string, body []byte, decisions int) (c editionCost, err error) {
	before, err := diskInUse(ctx, r)
	if err != nil {
		return c, err
	}
	var receipt struct{ Unfiled int }
	if c.time, err = timed(func() error { return r.admin.Call(ctx, http.MethodPost, path, body, http.StatusOK, &receipt) }); err != nil {
		return c, err
	}
	if receipt.Unfiled != decisions {
		return c, fmt.Errorf("%d objects were ingested, not %d", receipt.Unfiled, decisions)
	}
	after, err := diskInUse(ctx, r)
	c.disk = after - before
	return c, err
}

// diskInUse is the size of the log, the read models and the blobs.
func diskInUse(ctx context.Context, r installation) (size int64, err error) {
	conn, err := pgx.Connect(ctx, r.PostgresURL)
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	if err := conn.QueryRow(ctx, `SELECT pg_database_size(current_database())`).Scan(&size); err != nil {
		return 0, err
	}
	blobs, err := blobBytes(r)
	return size + blobs, err
}

func blobBytes(r installation) (size int64, err error) {
	err = filepath.Walk(filepath.Join(r.Data, "blobs"), func(_ string, file fs.FileInfo, err error) error {
		if err == nil && !file.IsDir() {
			size += file.Size()
		}
		return err
	})
	return size, err
}
