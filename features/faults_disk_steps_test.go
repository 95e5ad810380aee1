package features

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/custody/custody/internal/testkit/harness"
)

// diskMount gives the command that follows a small disk, which no other process sees and which ends with it.
const diskMount = `mount -t tmpfs -o size=128m,mode=0700 tmpfs "$0" && exec "$@"`

// diskWrites is more than the pages that Postgres has already can hold.
const diskWrites = 500

func (w *world) diskSteps(sc scenarioContext) {
	var filler string
	var acknowledged []string
	sc.Step(`^a server whose "(blobs|postgres)" folder is a small disk$`, func(folder string) {
		server := &harness.Server{Binary: w.server.Binary, Data: w.tempDir()}
		if folder != "postgres" {
			server.PostgresURL = w.database()
		}
		disk := filepath.Join(server.Data, folder)
		w.must(os.Mkdir(disk, 0o700))
		server.Launcher = []string{"unshare", "--mount", "--propagation", "private", "sh", "-c", diskMount, disk}
		if said, err := exec.CommandContext(w.ctx, server.Launcher[0], append(server.Launcher[1:], "true")...).CombinedOutput(); err != nil {
			w.t.Skipf("a small disk needs the right to mount in a private namespace: %v %s", err, said)
		}
		w.serve(server)
		filler = fmt.Sprintf("/proc/%d/root%s/filler", server.PID(), disk)
	})
	fill := func() {
		err := os.WriteFile(filler, make([]byte, 128<<20), 0o600)
		w.require(errors.Is(err, syscall.ENOSPC), "the disk did not fill: %v", err)
	}
	addNote := func(by string) (taken bool) {
		note := unique("note")
		if w.act(w.as(by), http.MethodPost, w.investigation.path()+"/notes", object{"content": note}); !w.ignored {
			acknowledged = append(acknowledged, note)
		}
		return !w.ignored
	}
	sc.Step(`^the disk fills up$`, fill)
	sc.Step(`^there is room on the disk again$`, func() { w.must(os.Remove(filler)) })
	sc.Step(`^`+quoted+` adds notes until one is refused$`, func(by string) {
		for range diskWrites {
			if !addNote(by) {
				return
			}
		}
	})
	// The table of notes has no page yet, so any note holds the projector up. But the log's own last page may have been
	// full before the first. Another kind of event, while there is room, then gives it a new one.
	sc.Step(`^the log has taken a note of `+quoted+` that the read models have no room for$`, func(by string) {
		for try := 0; len(acknowledged) == 0; try++ {
			w.require(try < 3, "the log takes no note: %s", w.last)
			w.ignored = false
			w.must(os.Remove(filler))
			w.call(w.as(by), http.MethodPost, investigations, object{"title": unique("case")}, http.StatusCreated)
			w.get(w.as("nobody"), "/readyz")
			fill()
			addNote(by)
		}
	})
	sc.Step(`^every note that was acknowledged is there once$`, func() {
		log := encode(column(w.events(w.as("admin"), "type", "note.added.v1"), "data"))
		for _, note := range acknowledged {
			w.require(bytes.Count(log, []byte(note)) == 1, "%s is not once in %s", note, log)
		}
	})
}
