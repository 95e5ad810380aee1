package features

import (
	"io"
	"net/http"
	"syscall"

	"golang.org/x/sync/errgroup"
)

func (w *world) drainSteps(sc scenarioContext) {
	var (
		request errgroup.Group
		rest    *io.PipeWriter
	)
	sc.Step(`^`+quoted+` has sent half of a note$`, func(name string) {
		// The body is not asked for until a handler reads it, so the request is under way once the write returns.
		by := w.as(name).with("Content-Type", "application/json").with("Expect", "100-continue")
		var body *io.PipeReader
		body, rest = io.Pipe()
		w.later(rest.Close)
		request.Go(func() error {
			return by.Call(w.ctx, http.MethodPost, w.investigation.path()+"/notes", body, http.StatusCreated, nil)
		})
		_, err := io.WriteString(rest, `{"content": "in two`)
		w.must(err)
	})
	sc.Step(`^the server is asked to stop$`, func() {
		w.must(w.server.Signal(syscall.SIGTERM))
		w.eventually("the server to stop listening", func() bool {
			listeners, err := w.server.Listeners()
			return err != nil || listeners == 0
		})
	})
	sc.Step(`^the rest of the note is still taken, and the server then ends by itself$`, func() {
		_, err := io.WriteString(rest, ` halves"}`)
		w.must(err)
		w.must(rest.Close())
		w.must(request.Wait())
		w.eventually("the server to end", func() bool { return !w.server.Running() })
	})
	sc.Step(`^the whole note is on record$`, func() {
		w.expectList("notes", column(w.events(w.as("admin"), "type", "note.added.v1"), "data.content"), []string{"in two halves"})
	})
	sc.Step(`^the job was handed back, and not left to its lease$`, func() {
		released := w.events(w.as("admin"), "subject", w.job, "type", "job.released.v1")
		w.require(len(released) == 1, "the job was released %d times", len(released))
	})
}
