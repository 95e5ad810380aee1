package work

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/graph"
	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/commands/preference"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/embedded"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/storage/blob"
	"github.com/custody/custody/internal/storage/postgres"
	"github.com/custody/custody/internal/storage/postgres/pgtest"
	"github.com/custody/custody/projections"
	"github.com/custody/custody/queries"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

// typistID has the form that the read models of investigations need.
const typistID = "0b7a1c52-55f1-4f0e-9a57-3c1d7e20aa01"

var typist = auth.Principal{
	Actor: auth.Actor{Kind: auth.KindUser, ID: typistID, Name: typistID}, Tenant: "acme", Role: auth.Analyst,
}

func FuzzAnIngestIsRefusedOrProjected(f *testing.F) {
	for _, body := range []string{
		`{"type":"bundle","objects":[{"type":"domain-name","id":"domain-name--1","value":"bad[.]example"},7]}`,
		`[{"type":"indicator","id":"\u0000","name":"\ud800","pattern":"[ipv4-addr:value = '192.0.2.0/33']","modified":"0000-01-01T00:00:00+01:00"}]`,
		`{"type":"relationship","id":"r","source_ref":"a\u0000","target_ref":"r","relationship_type":"","confidence":1e999,"labels":["tlp:red"]}`,
		"{\"type\":\"file\",\"id\":\"\xff\",\"hashes\":{\"MD5\":\"\"},\"object_marking_refs\":[null],\"created\":\"2016-12-31T23:59:60Z\"}",
		`{"objects":[`,
	} {
		f.Add([]byte(body))
	}
	p := newPipeline(f)
	f.Fuzz(func(t *testing.T, body []byte) {
		target, err := p.investigations.Create(t.Context(), typist, "Nightjar", "")
		if err != nil {
			t.Fatal(err)
		}
		if request, err := p.ingests.Submit(t.Context(), typist, target.ID, bytes.NewReader(body)); accepted(t, err) {
			p.completes(t, request.JobID)
		}
		p.parksNothing(t)
	})
}

func FuzzTypedTextIsRefusedOrProjected(f *testing.F) {
	for _, text := range []string{"Nightjar", "hxxp://bad[.]example/%00", "a\x00b", "\xff", `"\u0000"`, `{"a":"\ud800"}`, "fe80::1%eth0", "100%_\\", " "} {
		f.Add(text)
	}
	p := newPipeline(f)
	notebook, graphs := investigation.NewNotebook(p.investigations, p.queries), graph.New(p.store, p.investigations, p.queries)
	f.Fuzz(func(t *testing.T, text string) {
		ctx := t.Context()
		opened, err := p.investigations.Create(ctx, typist, "Nightjar", "")
		if err != nil {
			t.Fatal(err)
		}
		target, list := investigation.Target{ID: opened.ID}, &[]string{text}
		for _, edit := range []investigation.Edit{{Title: &text}, {Description: &text}, {Status: &text}, {Members: list}, {CampaignIDs: list}} {
			accepted(t, p.investigations.Update(ctx, typist, target, edit))
		}
		for _, edit := range []investigation.HypothesisEdit{{Title: &text, Description: &text}, {Title: new("h"), Tags: list}, {Title: new("h"), Supporting: list}} {
			_, _, err = notebook.Hypothesise(ctx, typist, target, edit)
			accepted(t, err)
		}
		_, _, err = notebook.AddNote(ctx, typist, target, text)
		accepted(t, err)
		accepted(t, p.investigations.File(ctx, typist, target, text))
		accepted(t, preference.New(p.store, p.blobs).Set(ctx, typist, "layout", []byte(text)))
		if _, jobID, err := graphs.Build(ctx, typist, "", []graph.TypedSeed{{Value: text}, {Type: "name", Value: text}}); accepted(t, err) {
			p.completes(t, jobID)
		}
		p.parksNothing(t)
	})
}

// accepted fails the test on an error that is not the caller's doing.
func accepted(t *testing.T, err error) bool {
	t.Helper()
	if kind := fault.KindOf(err); err != nil && (kind == fault.KindInternal || kind == fault.KindUnavailable) {
		t.Fatal(err)
	}
	return err == nil
}

// pipeline is the way from commands to read models. It lasts through all the inputs of a fuzz test.
type pipeline struct {
	blobs          *blob.Store
	store          *commands.Store
	queries        *queries.Queries
	projector      *projections.Projector
	investigations *investigation.Commands
	ingests        *ingest.Commands
	parked         int64
}

func newPipeline(f *testing.F) *pipeline {
	must := func(err error) {
		if err != nil {
			f.Fatal(err)
		}
	}
	ctx, url, logger := f.Context(), pgtest.URL(f), slog.New(slog.DiscardHandler)
	server, err := embedded.Start(ctx, url, logger)
	must(err)
	f.Cleanup(func() { must(server.Close()) })
	log, err := eventlog.Open(server.URL(), logger)
	must(err)
	f.Cleanup(func() { must(log.Close()) })
	pool, err := postgres.Connect(ctx, url, projections.SessionSettings(), 6)
	must(err)
	f.Cleanup(pool.Close)
	blobs, err := blob.Open(f.TempDir())
	must(err)

	p := &pipeline{blobs: blobs, store: commands.NewStore(log, log.Reader()), projector: projections.New(pool, log.Reader(), blobs, logger)}
	p.queries = queries.New(pool, log.Reader(), blobs, p.projector, nil)
	p.investigations = investigation.New(p.store, p.queries)
	p.ingests = ingest.New(p.store, blobs, p.investigations, stix.Limits{BodyBytes: input.MiB, Objects: 1000, ObjectBytes: input.MiB, Depth: 64})
	must(p.projector.Prepare(ctx))

	var running errgroup.Group
	running.Go(func() error { return p.projector.Run(ctx) })
	running.Go(func() error {
		config := Config{Store: p.store, Blobs: blobs, Queue: p.queries, Projector: p.projector, Workers: 1, Logger: logger}
		return Run(ctx, config, Ingest(p.ingests, p.queries, logger), Build(p.queries))
	})
	f.Cleanup(func() { must(running.Wait()) })
	return p
}

func (p *pipeline) completes(t *testing.T, jobID string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	job, err := p.queries.Job(ctx, typist, jobID)
	if err != nil {
		t.Fatal(err)
	}
	for range p.queries.WatchJob(ctx, job, -1) {
		continue
	}
	if job, err = p.queries.Job(ctx, typist, jobID); err != nil || job.Status != events.JobSuccess {
		t.Errorf("the job ended as %+v, %v", job, err)
	}
}

func (p *pipeline) parksNothing(t *testing.T) {
	t.Helper()
	head, err := p.store.Log.Head(t.Context())
	if err == nil {
		err = p.projector.Await(t.Context(), head)
	}
	if err != nil {
		t.Fatal(err)
	}
	status, err := p.queries.Status(t.Context())
	if err != nil || int64(status.ParkedTotal) > p.parked {
		t.Errorf("the projector's status is %+v, %v", status, err)
	}
	// The next input is not to blame.
	p.parked = int64(status.ParkedTotal)
}
