package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/testkit/harness"
)

const changeStreams = 500

// benchChanges compares the CPU that the server and its Postgres spend on a note, with change streams open and with none.
// Every stream may read every investigation, so each is told of every one.
func benchChanges(ctx context.Context, binary string) (lines []line, err error) {
	err = withInstallation(ctx, binary, nil, func(r installation) error {
		postgres, err := postgresOf(ctx, r)
		if err != nil {
			return err
		}
		paths := make([]string, clients)
		for i := range paths {
			id, err := openInvestigation(ctx, r)
			if err != nil {
				return err
			}
			paths[i] = investigations + "/" + id + "/notes"
		}
		cpu := func() time.Duration { return postgres.CPU() + harness.Family(r.PID()).CPU() }
		for _, writers := range []int{clients, 1} {
			var costs [2][]time.Duration
			for range loadRounds {
				for i, streams := range []int{changeStreams, 0} {
					cost, err := costOfANote(ctx, r, paths[:writers], streams, cpu)
					if err != nil {
						return err
					}
					costs[i] = append(costs[i], cost)
				}
			}
			work := fmt.Sprintf("CPU of 1,000 notes with 500 change streams open, writers: %d", writers)
			lines = append(lines, timeRatio(work, 1000*median(costs[0]), "none open", 1000*median(costs[1]), 1.5))
		}
		return nil
	})
	return lines, err
}

func postgresOf(ctx context.Context, r installation) (harness.Family, error) {
	conn, err := pgx.Connect(ctx, r.PostgresURL)
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	return harness.ParentOf(int(conn.PgConn().PID()))
}

// costOfANote has a writer for each path. It counts until every stream has heard of a last write, and so of all before it.
func costOfANote(ctx context.Context, r installation, paths []string, streams int, cpu func() time.Duration) (time.Duration, error) {
	ctx, hangUp := context.WithTimeout(ctx, 2*time.Minute)
	defer hangUp()
	last, err := openInvestigation(ctx, r)
	if err != nil {
		return 0, err
	}
	heard := make(chan error, streams)
	for range streams {
		if err := awaitChange(ctx, r, last, heard); err != nil {
			return 0, err
		}
	}
	addNote := func(path string) error {
		return r.admin.Call(ctx, http.MethodPost, path, map[string]string{"content": "Nothing since Tuesday."}, http.StatusCreated, nil)
	}
	var (
		notes   atomic.Int64
		writers sync.WaitGroup
	)
	errs, start, before := make([]error, len(paths)), time.Now(), cpu()
	for i, path := range paths {
		writers.Go(func() {
			for ; errs[i] == nil && time.Since(start) < loadTime; notes.Add(1) {
				errs[i] = addNote(path)
			}
		})
	}
	writers.Wait()
	errs = append(errs, addNote(investigations+"/"+last+"/notes"))
	for range streams {
		errs = append(errs, <-heard)
	}
	_, err = timeGet(ctx, r, investigations+"/"+last) // the projector has then done its part
	return (cpu() - before) / time.Duration(notes.Add(1)), errors.Join(append(errs, err)...)
}

// awaitChange opens a stream, which reports once it has named an id. It stays open until the context ends.
func awaitChange(ctx context.Context, r installation, id string, heard chan<- error) error {
	answer, err := r.admin.Open(ctx, http.MethodGet, "/api/changes/stream", nil) //nolint:bodyclose // the context closes it
	if err != nil {
		return err
	} else if answer.StatusCode != http.StatusOK {
		return fmt.Errorf("a change stream answered %s", answer.Status)
	}
	go func() {
		for lines := bufio.NewScanner(answer.Body); lines.Scan(); {
			if strings.Contains(lines.Text(), id) {
				heard <- nil
				return
			}
		}
		heard <- errors.New("a change stream ended before the last write")
	}()
	return nil
}
