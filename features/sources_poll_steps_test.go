package features

import (
	"io/fs"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/custody/custody/internal/testkit/feedserver"
	"github.com/custody/custody/internal/testkit/harness"
)

func (s *sourceSteps) pollSteps(sc scenarioContext) {
	sc.Step(`^`+quoted+` asks for a (forced )?poll of the source$`, func(by, forced string) {
		s.act(s.as(by), http.MethodPost, s.path()+"/poll", object{"force": forced != ""})
	})
	sc.Step(`^a (forced )?poll by `+quoted+` finds (\d+) added, (\d+) changed, (\d+) unchanged and (\d+) withdrawn$`,
		func(forced, by string, added, changed, unchanged, withdrawn int) {
			s.expect(s.poll(by, forced != ""), "status", "success", "kind", "source_poll",
				"result.added", added, "result.changed", changed, "result.unchanged", unchanged, "result.withdrawn", withdrawn)
		})
	sc.Step(`^a poll by `+quoted+` fails, because `+quoted+`$`, func(by, cause string) {
		job := s.poll(by, false)
		s.require(job.text("status") == "failed" && strings.Contains(job.text("error"), cause), "the poll is %s", job)
		s.expect(s.read(), "last_error", job.text("error"))
	})
	sc.Step(`^the next poll by `+quoted+` finds the same (\d+), in a few events and no blob$`, func(by string, count int) {
		before := s.footprint()
		job := s.poll(by, false)
		s.expect(job, "status", "success", "result", object{"added": 0, "changed": 0, "unchanged": count, "withdrawn": 0})
		after := s.footprint()
		s.require(after.blobs == before.blobs && after.events <= before.events+5, "there was %+v, and is %+v", before, after)
	})

	var release chan struct{}
	sc.Step(`^the feed server holds its answers$`, func() {
		release = make(chan struct{})
		s.feeds().Break(0, feedserver.Held(release))
	})
	sc.Step(`^the feed server lets its answers go$`, func() { close(release) })
	sc.Step(`^a poll by `+quoted+` has reached the feed server$`, func(by string) {
		s.job = s.startPoll(by, false)
		s.eventually("a request", func() bool { return len(s.feeds().Requests()) > 0 })
	})
	sc.Step(`^a poll by `+quoted+` is part done$`, func(by string) {
		s.job = s.startPoll(by, false)
		s.eventually("progress", func() bool { return s.get(s.as(by), s.jobPath()).number("progress") > 0 })
		s.expect(s.get(s.as(by), s.jobPath()), "status", "running")
	})
	sc.Step(`^`+quoted+` is given that poll$`, func(by string) {
		given := s.startPoll(by, false)
		s.require(given == s.job, "the poll is %s, and not %s", given, s.job)
	})
	sc.Step(`^`+quoted+` cancels that poll$`, func(by string) { s.call(s.as(by), http.MethodPost, s.jobPath()+"/cancel", nil, http.StatusOK) })
	sc.Step(`^`+quoted+` sees that poll end as `+quoted+`$`, func(by, status string) { s.expect(s.ended(by), "status", status) })
}

func (s *sourceSteps) startPoll(by string, force bool) string {
	return s.call(s.as(by), http.MethodPost, s.path()+"/poll", object{"force": force}, http.StatusAccepted).text("job_id")
}

func (s *sourceSteps) ended(by string) (job value) {
	s.eventually("the poll to end", func() bool {
		job = s.get(s.as(by), s.jobPath())
		return job.text("status") != "pending" && job.text("status") != "running"
	})
	return job
}

func (s *sourceSteps) poll(by string, force bool) value {
	s.job = s.startPoll(by, force)
	return s.ended(by)
}

// footprint counts what is stored, but for the seals and the renewals of leases, which come with time.
type footprint struct{ events, blobs int }

func (s *sourceSteps) footprint() (f footprint) {
	f.events = len(slices.DeleteFunc(column(s.events(s.as("admin")), "type"), func(name string) bool {
		return name == "log.sealed.v1" || name == "job.renewed.v1"
	}))
	s.must(filepath.WalkDir(filepath.Join(s.server.Data, "blobs"), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			f.blobs++
		}
		return err
	}))
	return f
}

func (s *sourceSteps) scheduleSteps(sc scenarioContext) {
	// lateness is longer than a process takes to notice that a poll is due.
	const lateness = 8 * time.Second
	var replayed, restored *caller
	var copied value
	sc.Step(`^a second process that may call the feed server, where `+quoted+` is `+quoted+`$`, func(name, there string) {
		second := &harness.Server{Binary: s.server.Binary, Data: s.server.Data, PostgresURL: s.server.PostgresURL, Args: s.server.Args}
		s.must(second.Start(s.ctx))
		s.later(func() error { return retire(second) })
		s.callers[there] = &caller{Client: s.as(name).At(second)}
	})
	sc.Step(`^the source is also in a replay and in a restored backup$`, func() {
		copied = s.read()
		token := s.call(s.owner, http.MethodPost, tokens, object{"name": "copy", "expires_in_days": 1}, http.StatusCreated).text("token")
		pack, backup, server := s.replayExport(s.as("admin")), filepath.Join(s.tempDir(), "backup.zip"), s.newServer()
		_, err := s.server.Run(s.ctx, "backup", backup)
		s.must(err)
		_, err = server.Run(s.ctx, "restore", backup)
		s.must(err)
		server.Args = s.server.Args
		s.must(server.Start(s.ctx))
		s.later(func() error { return retire(server) })
		restored = &caller{Client: server.Client().WithToken(token)}
		replayed = s.replayOf(pack, "--tenant", s.owner.tenant).start().auditor
	})
	sc.Step(`^the source's time has come$`, func() {
		due, err := time.Parse(time.RFC3339, copied.text("next_poll_at"))
		s.must(err)
		time.Sleep(time.Until(due) + lateness)
		s.eventually("the poll", func() bool { return s.read().text("last_poll_at") != copied.text("last_poll_at") })
	})
	sc.Step(`^neither copy has polled the source, and the restored one has disabled it$`, func() {
		s.expect(s.get(replayed, s.path()), "last_poll_at", copied.text("last_poll_at"), "next_poll_at", copied.text("next_poll_at"))
		s.call(replayed, http.MethodPost, sourcesPath+"/preview", s.feed(""), http.StatusForbidden)
		s.expect(s.get(restored, s.path()), "last_poll_at", copied.text("last_poll_at"), "enabled", false, "next_poll_at", nil)
	})
}
