package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/testkit/harness"
)

// A history of 1,000,000 ingest decisions: so many objects, and then a revision of the newest fifth, oldest first.
// That is the hardest for the past, since every row of a first page has changed.
const (
	pastObjects = longHistory / 6 * 5
	pastRevised = pastObjects / 5
	// pastFiled are the newest objects, which are an investigation's graph.
	pastFiled = 2000
)

func pastID(n int) string {
	kind := "indicator"
	switch {
	case n%20 == 0:
		kind = "malware"
	case n >= pastObjects-pastFiled && n%2 == 1:
		kind = "relationship"
	}
	return kind + "--" + uuid.NewSHA1(uuid.NameSpaceOID, fmt.Append(nil, n)).String()
}

// pastBody is the objects from one number up to another, in their version of a year.
func pastBody(from, to, year int) []byte {
	var objects [][]byte
	for n := from; n < to; n++ {
		id := pastID(n)
		kind, _, _ := bytes.Cut([]byte(id), []byte("--"))
		own := fmt.Sprintf(`"valid_from":"2024-01-01T00:00:00Z","pattern_type":"stix","pattern":"[domain-name:value = 'host-%d.past.example']"`, n)
		switch string(kind) {
		case "malware":
			own = `"is_family":true`
		case "relationship":
			own = fmt.Sprintf(`"relationship_type":"indicates","source_ref":%q,"target_ref":%q`, pastID(n-1), pastID(n-n%20))
		}
		objects = append(objects, fmt.Appendf(nil, `{"type":%q,"spec_version":"2.1","id":%q,"name":"Host %d of group%d",`+
			`"created":"2024-01-01T00:00:00.000Z","modified":"%d-01-01T00:00:00.000Z",%s}`, kind, id, n, n%100, year, own))
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(objects, []byte(",")))
}

// revisedHistory is an installation that holds that history, and what it cost.
type revisedHistory struct {
	installation
	postgres      harness.Family
	investigation string
	// unrevised is the last moment before the revisions, and end the last of all.
	unrevised, end int

	ingestCPU time.Duration
	disk      int64
}

func fillRevisedHistory(ctx context.Context, r installation) (h revisedHistory, err error) {
	h.installation = r
	conn, err := pgx.Connect(ctx, r.PostgresURL)
	if err != nil {
		return h, err
	}
	defer conn.Close(ctx)
	if h.postgres, err = postgresOf(ctx, r); err != nil {
		return h, err
	}
	if h.investigation, err = openInvestigation(ctx, r); err != nil {
		return h, err
	}
	cpu := func() time.Duration { return h.postgres.CPU() + harness.Family(r.PID()).CPU() }
	before := cpu()
	ingest := func(query string, from, to, year int) (size int) {
		const atOnce = 10_000
		for ; err == nil && from < to; from += atOnce {
			err = r.admin.Call(ctx, http.MethodPost, "/ingest"+query, pastBody(from, min(from+atOnce, to), year), http.StatusOK, nil)
		}
		if err == nil {
			size, err = historySize(ctx, r)
		}
		return size
	}
	ingest("", 0, pastObjects-pastFiled, 2024)
	h.unrevised = ingest("?investigation_id="+h.investigation, pastObjects-pastFiled, pastObjects, 2024)
	h.end = ingest("", pastObjects-pastRevised, pastObjects, 2025)
	h.ingestCPU = cpu() - before
	if err != nil {
		return h, err
	}
	return h, conn.QueryRow(ctx, `SELECT pg_database_size(current_database())`).Scan(&h.disk)
}

// rebuild stops the server and rebuilds. The cost includes Postgres's, whose peak of memory is added to the command's.
func (h revisedHistory) rebuild(ctx context.Context) (cost, error) {
	if err := h.Stop(); err != nil {
		return cost{}, err
	}
	before, ended, peak := h.postgres.CPU(), make(chan struct{}), make(chan int64)
	go func() {
		for highest := int64(0); ; {
			select {
			case <-time.After(250 * time.Millisecond):
				highest = max(highest, h.postgres.PSS())
			case <-ended:
				peak <- highest
				return
			}
		}
	}()
	c, err := runChild(ctx, h.Binary, "rebuild", "--data", h.Data, "--postgres-url", h.PostgresURL)
	close(ended)
	c.memory += <-peak
	c.processor += h.postgres.CPU() - before
	return c, err
}
