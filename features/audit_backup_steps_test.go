package features

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/custody/custody/events/embedded"
	"github.com/custody/custody/internal/testkit/harness"
)

// auditWriters write at once during a backup. Each pauses between writes, which keeps the restore short.
const (
	auditWriters = 3
	auditPause   = 100 * time.Millisecond
)

func (s *auditSteps) backupSteps(sc scenarioContext) {
	var acknowledged []value
	sc.Step(`^a backup is taken with the server stopped$`, func() {
		acknowledged = s.events(s.as("admin"))
		s.must(retire(s.server))
		s.must(s.backUp())
	})
	sc.Step(`^a backup is taken under write load$`, func() {
		s.underLoad(func() {
			acknowledged = s.events(s.as("admin"))
			s.must(s.backUp())
		})
	})
	sc.Step(`^the backup is restored into (the embedded|a separate) event store, and served with workers$`, s.restoreAndServe)
	sc.Step(`^all that was acknowledged before the backup is there, event for event$`, func() { s.allThere(acknowledged) })
	sc.Step(`^the restore is on record$`, func() {
		restored, backedUp := s.events(s.as("admin"), "type", "log.restored.v1"), s.signedTree(s.unzipped(s.backup)["checkpoint.txt"])
		s.require(len(restored) == 1, "the restores are %s", restored)
		s.expect(restored[0], "data.size", backedUp.N, "data.root", backedUp.Hash)
	})

	sc.Step(`^a rebuild stops, naming `+quoted+`$`, func(naming string) {
		_, err := s.server.Run(s.ctx, "rebuild")
		s.stops("rebuild", err, naming)
	})
	sc.Step(`^a backup stops, naming `+quoted+`, and leaves no file$`, func(naming string) {
		s.stops("backup", s.backUp(), naming)
		s.requireEmpty(filepath.Dir(s.backup))
	})
	sc.Step(`^restoring the pack stops, naming `+quoted+`, and writes nothing$`, func(naming string) { s.restoresNothing(s.pack, naming) })
	sc.Step(`^restoring the backup with (.+) stops, naming `+quoted+`, and writes nothing$`, func(fault, naming string) {
		s.restoresNothing(s.spoilt(s.backup, fault), naming)
	})
	sc.Step(`^restoring the backup over the installation's (folder|database) stops, naming `+quoted+`$`, func(part, naming string) {
		target := s.newServer()
		if part == "folder" {
			target.Data = s.server.Data
		} else {
			target.PostgresURL = s.server.PostgresURL
		}
		_, err := target.Run(s.ctx, "restore", s.backup)
		s.stops("restore", err, naming)
	})
}

func (s *auditSteps) backUp() error {
	s.backup = filepath.Join(s.tempDir(), "backup.zip")
	_, err := s.server.Run(s.ctx, "backup", s.backup)
	return err
}

// underLoad does something while others queue ingests, each of which writes a blob and events. None may be refused.
func (s *auditSteps) underLoad(do func()) {
	var (
		writers errgroup.Group
		written atomic.Int64
	)
	writing, stop := context.WithCancel(s.ctx)
	defer stop()
	admin := s.as("admin").with("Prefer", "respond-async")
	for range auditWriters {
		writers.Go(func() error {
			for ; writing.Err() == nil; time.Sleep(auditPause) {
				answer, err := admin.Do(s.ctx, http.MethodPost, "/ingest", indicator())
				if err != nil {
					return err
				}
				if err := answer.Decode(http.StatusAccepted, nil); err != nil {
					return err
				}
				written.Add(1)
			}
			return nil
		})
	}
	s.eventually("the writes to begin", func() bool { return written.Load() >= 2*auditWriters })
	before := written.Load()
	do()
	s.require(written.Load() > before, "nothing was written meanwhile")
	stop()
	s.must(writers.Wait())
}

// restoreAndServe moves the scenario's server to the restored stores, so that its callers follow it there.
func (s *auditSteps) restoreAndServe(store string) {
	s.must(retire(s.server))
	var flags []string
	if store == "a separate" {
		eventStore, err := embedded.Start(s.ctx, s.database(), slog.New(slog.DiscardHandler))
		s.must(err)
		s.later(eventStore.Close)
		flags = []string{"--eventstore-url", eventStore.URL()}
	}
	s.server.Data, s.server.PostgresURL = s.tempDir(), s.database()
	_, err := s.server.Run(s.ctx, slices.Concat([]string{"restore", s.backup}, flags)...)
	s.must(err)
	s.server.Args = slices.Concat(s.server.Args, flags, []string{"--workers", "1"})
	s.later(func() error { return retire(s.server) })
	s.must(s.server.Start(s.ctx))
	// A backup holds passwords, tokens and keys, but no login.
	for _, user := range s.callers {
		if user.username != "" {
			s.login(user)
		}
	}
}

func (s *auditSteps) allThere(acknowledged []value) {
	restored := s.events(s.as("admin"))
	s.require(len(restored) > len(acknowledged), "%d of %d events are there", len(restored), len(acknowledged))
	for i, event := range acknowledged {
		s.require(restored[i].String() == event.String(), "the event\n%s\nis now\n%s", event, restored[i])
		if event.text("type") == "ingest.requested.v1" && event.text("tenant_id") == "default" {
			s.eventually("an ingest that was queued to complete", func() bool {
				return s.get(s.as("admin"), "/ingest/"+event.text("data.ingest_id")).text("status") == "completed"
			})
		}
	}
}

func (s *auditSteps) restoresNothing(file, naming string) {
	target := &harness.Server{Binary: s.server.Binary, Data: s.tempDir(), PostgresURL: s.database()}
	_, err := target.Run(s.ctx, "restore", file)
	s.stops("restore", err, naming)
	s.requireEmpty(target.Data)
	var tables int
	s.must(s.connect(target.PostgresURL).QueryRow(s.ctx, `SELECT count(*) FROM pg_stat_user_tables`).Scan(&tables))
	s.require(tables == 0, "the database has %d tables", tables)
}

func (s *auditSteps) requireEmpty(dir string) {
	entries, err := os.ReadDir(dir)
	s.must(err)
	s.require(len(entries) == 0, "%s holds %s", dir, entries)
}
