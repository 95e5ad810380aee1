package features

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cucumber/godog"

	"github.com/custody/custody/internal/testkit/feedserver"
)

// extremeSteps take one tenant to the limits, while another reads.
type extremeSteps struct {
	*world
	// stopReading ends the other tenant's reads. Only after it may slowest and failure be looked at.
	stopReading func()
	slowest     time.Duration
	slowestAt   time.Time
	failure     error
}

func (w *world) StepsOverloadLimits(sc scenarioContext) {
	s := &extremeSteps{world: w}
	sc.Step(`^another tenant keeps reading$`, s.keepReading)
	sc.Step(`^the other tenant's reads have each taken under a second$`, func() {
		s.stopReading()
		s.must(s.failure)
		s.t.Logf("the slowest read took %s, from %s", s.slowest, s.slowestAt.Format(time.TimeOnly))
		s.require(s.slowest < time.Second, "a read at %s took %s", s.slowestAt.Format(time.TimeOnly), s.slowest)
	})
	sc.Step(`^each of these is refused within (\d+) seconds:$`, s.refused)
	sc.Step(`^each of these is carried out:$`, s.carriedOut)
	sc.Step(`^a poll of a server that sends without end fails, naming `+quoted+`$`, s.pollEndless)
	sc.Step(`^an object of (\d+) values is rejected, naming `+quoted+`$`, func(count int, naming string) {
		path, body := s.extreme("values in one object", count)
		receipt := s.call(s.as("admin"), http.MethodPost, path, body, http.StatusOK)
		s.expect(receipt, "rejected", 1)
		s.require(strings.Contains(receipt.text("objects"), naming), "want %q named in %s", naming, receipt)
	})
	sc.Step(`^it holds (\d+) objects of (\d+) KiB$`, func(count, size int) {
		objects, text := make([]object, count), filler(size, "KiB")
		for i := range objects {
			objects[i] = indicator("description", text)
		}
		receipt := s.call(s.as("admin"), http.MethodPost, "/ingest?investigation_id="+s.investigation.id, bundleOf(objects...).body, http.StatusOK)
		s.expect(receipt, "filed", count)
	})
	sc.Step(`^it holds (\d+) indicators, each by an unfiled author of (\d+) MiB$`, func(count, size int) {
		for range count {
			author := dated("identity", "name", "Author", "description", filler(size, "MiB"))
			s.call(s.as("admin"), http.MethodPost, "/ingest", encode(author), http.StatusOK)
			signed := indicator("created_by_ref", idOf(author))
			s.call(s.as("admin"), http.MethodPost, "/ingest?investigation_id="+s.investigation.id, encode(signed), http.StatusOK)
		}
	})
	sc.Step(`^a report is drafted from it$`, func() {
		started := s.call(s.as("admin"), http.MethodPost, s.investigation.path()+"/report-draft", object{}, http.StatusAccepted)
		s.hearSuccess(s.as("admin"), started.text("job_id"))
	})
	var notes []string
	sc.Step(`^it holds (\d+) notes of (\d+) characters$`, func(count, length int) {
		for i := range count {
			notes = append(notes, fmt.Sprintf("%0*d", length, i))
			s.call(s.as("admin"), http.MethodPost, s.investigation.path()+"/notes", object{"content": notes[i]}, http.StatusCreated)
		}
	})
	holdsNewest := func(query string, count int) {
		got := column(s.get(s.as("admin"), s.investigation.path()+query).at("notes").list(), "content")
		s.require(slices.Equal(got, notes[len(notes)-count:]), "the %d notes are not the newest %d", len(got), count)
	}
	sc.Step(`^the record holds all (\d+) notes, whole$`, func(count int) { holdsNewest("", count) })
	sc.Step(`^the record with `+quoted+` holds the newest (\d+) notes, whole$`, holdsNewest)
	sc.Step(`^(\d+) indicators of `+quoted+`, which each indicate one malware$`, func(count int, address string) {
		objects := []object{dated("malware", "name", "Crowded", "is_family", true)}
		for range count {
			named := indicator("pattern", "[ipv4-addr:value = '"+address+"']")
			objects = append(objects, named,
				dated("relationship", "relationship_type", "indicates", "source_ref", idOf(named), "target_ref", idOf(objects[0])))
		}
		s.call(s.as("admin"), http.MethodPost, "/ingest", bundleOf(objects...).body, http.StatusOK)
	})
	sc.Step(`^the build says that it is truncated, and has filed (\d+) objects$`, func(count int) {
		s.expect(s.get(s.as("admin"), s.jobPath()), "result.truncated", true)
		s.expect(s.get(s.as("admin"), s.investigation.path()), "evidence_count", count)
	})
}

func (s *extremeSteps) keepReading() {
	s.addUser("analyst", "neighbour", "other")
	by := s.as("neighbour")
	ctx, cancel := context.WithCancel(s.ctx)
	var reading sync.WaitGroup
	reading.Go(func() {
		for ctx.Err() == nil && s.failure == nil {
			start := time.Now()
			s.failure = by.Call(s.ctx, http.MethodGet, investigations, nil, http.StatusOK, nil)
			if took := time.Since(start); took > s.slowest {
				s.slowest, s.slowestAt = took, start
			}
			time.Sleep(50 * time.Millisecond)
		}
	})
	s.stopReading = func() { cancel(); reading.Wait() }
	s.later(func() error { s.stopReading(); return nil })
}

// send sends the input of a table's row, and says how long the answer took.
func (s *extremeSteps) send(row map[string]string) time.Duration {
	size, err := strconv.Atoi(row["size"])
	s.must(err)
	path, body := s.extreme(row["input"], size)
	by, start := s.as("admin"), time.Now()
	if path == "/submit" {
		by = by.with("Content-Type", formType)
	}
	s.act(by, http.MethodPost, path, body)
	took := time.Since(start)
	peak, err := s.server.PeakRSS()
	s.must(err)
	s.t.Logf("%d %s: %d after %s from %s; the peak is %d MiB",
		size, row["input"], s.last.Status, took.Round(time.Millisecond), start.Format(time.TimeOnly), peak/mebibyte)
	return took
}

func (s *extremeSteps) refused(seconds int, table *godog.Table) {
	for _, row := range rows(table) {
		took := s.send(row)
		s.ignored = false
		said := strings.ReplaceAll(string(s.last.Body), ",", "")
		if strconv.Itoa(s.last.Status) != row["status"] || !strings.Contains(said, row["naming"]) || took > time.Duration(seconds)*time.Second {
			s.t.Errorf("%s: after %s, %.300s", row["input"], took, s.last)
		}
	}
}

func (s *extremeSteps) carriedOut(table *godog.Table) {
	for _, row := range rows(table) {
		s.send(row)
		s.require(!s.ignored, "%s: %.300s", row["input"], s.last)
		switch answer := s.answer(); {
		case answer.has("analysis_id"):
			s.eventuallyWithin(largestSampleTime, "the analysis of "+row["input"], func() bool {
				return s.get(s.as("admin"), "/analyses/"+answer.text("analysis_id")).text("status") == "completed"
			})
		case answer.has("job_id"):
			s.hearSuccess(s.as("admin"), answer.text("job_id"))
		}
		s.require(s.answer().number("rejected") == 0, "%s: %.300s", row["input"], s.last)
	}
}

func (s *extremeSteps) pollEndless(naming string) {
	url := s.feeds().SetFile("/list.txt", []byte("listed.example\n"))
	s.feeds().Break(0, feedserver.Endless)
	source := s.call(s.as("admin"), http.MethodPost, "/api/sources", object{"name": "Endless", "kind": "list", "url": url}, http.StatusCreated)
	s.call(s.as("admin"), http.MethodPost, "/api/sources/"+source.text("id")+"/poll", nil, http.StatusAccepted)
	var cause string
	s.eventually("the poll to fail", func() bool {
		cause, _ = s.get(s.as("admin"), "/api/sources/"+source.text("id")).at("last_error").raw.(string)
		return cause != ""
	})
	s.require(strings.Contains(cause, naming), "want %q named in %q", naming, cause)
}
