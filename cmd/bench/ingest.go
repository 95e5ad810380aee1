package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/testkit/corpus"
)

const ingestRounds = 7

// benchIngest times the ATT&CK enterprise bundle from POST until the workspace lists all of it.
// Each round is a new installation, and the figures are medians.
func benchIngest(ctx context.Context, binary string) ([]line, error) {
	bundle, objects, err := attackBundle()
	if err != nil {
		return nil, err
	}
	rows, err := plainRows(objects)
	if err != nil {
		return nil, err
	}

	var ingests, copies []time.Duration
	for range ingestRounds {
		err := withInstallation(ctx, binary, nil, func(r installation) error {
			copied, err := plainCopy(ctx, r.PostgresURL, rows)
			if err != nil {
				return err
			}
			ingested, err := timed(func() error { return ingestAndRead(ctx, r, bundle, len(rows)) })
			ingests, copies = append(ingests, ingested), append(copies, copied)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	work := fmt.Sprintf("Ingest of ATT&CK enterprise (%d objects), until readable", len(rows))
	return []line{timeRatio(work, median(ingests), "COPY", median(copies), 4)}, nil
}

func ingestAndRead(ctx context.Context, r installation, bundle []byte, objects int) error {
	if err := r.admin.Call(ctx, http.MethodPost, "/ingest", bundle, http.StatusOK, nil); err != nil {
		return err
	}
	var page struct{ Total int }
	if err := r.admin.Call(ctx, http.MethodGet, "/api/objects?page_size=1", nil, http.StatusOK, &page); err != nil {
		return err
	}
	if page.Total != objects {
		return fmt.Errorf("the workspace lists %d of %d objects", page.Total, objects)
	}
	return nil
}

// attackBundle returns the ATT&CK bundle, whole and split into its objects.
func attackBundle() (bundle []byte, objects []json.RawMessage, err error) {
	path, err := corpus.Find("stix", "attack-enterprise", "enterprise-18.1-subset.json")
	if err != nil {
		return nil, nil, err
	}
	if bundle, err = os.ReadFile(path); err != nil {
		return nil, nil, err
	}
	var split struct{ Objects []json.RawMessage }
	err = json.Unmarshal(bundle, &split)
	return bundle, split.Objects, err
}

// plainRows is made beforehand, so the baseline pays for nothing but the COPY.
func plainRows(objects []json.RawMessage) ([][]any, error) {
	rows := make([][]any, len(objects))
	for i, body := range objects {
		var object struct{ ID string }
		if err := json.Unmarshal(body, &object); err != nil {
			return nil, err
		}
		rows[i] = []any{object.ID, []byte(body)}
	}
	return rows, nil
}

func plainCopy(ctx context.Context, url string, rows [][]any) (time.Duration, error) {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, `CREATE TABLE plain (id text PRIMARY KEY, body jsonb)`); err != nil {
		return 0, err
	}
	return timed(func() error {
		_, err := conn.CopyFrom(ctx, pgx.Identifier{"plain"}, []string{"id", "body"}, pgx.CopyFromRows(rows))
		return err
	})
}
