package features

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const history = "/api/audit/events"

type historySteps struct {
	*world
	stream *stream
	heard  message
}

func (w *world) StepsHistory(sc scenarioContext) {
	s := &historySteps{world: w}
	sc.Step(`^the history of the (investigation|ingest|object) is `+quoted+`$`, func(subject, types string) {
		id := map[string]func() string{
			"investigation": func() string { return w.investigation.id },
			"ingest":        func() string { return w.receipt.text("ingest_id") },
			"object":        w.parcel.id,
		}[subject]()
		w.expectList("history", column(w.events(w.as("admin"), "subject", id), "type"), split(types))
	})
	sc.Step(`^the history that `+quoted+` sees of it (names|does not name) tenant `+quoted+`$`, func(by, verb, tenant string) {
		decisions := w.events(w.as(by), "subject", w.parcel.id())
		w.require(len(decisions) == 1 && strings.Contains(decisions[0].String(), w.tenant(tenant)) == (verb == "names"), "the history is %s", decisions)
	})
	sc.Step(`^its decision records the claimed origin `+quoted+`, and that its (.+) and (.+) were stripped$`, func(origin, first, second string) {
		decision := s.only(w.events(w.as("admin"), "subject", w.parcel.id())).at("data")
		w.expect(decision, "claimed.origin", origin, "stripped", []string{w.property(first), w.property(second)})
		w.expectSet("reasons", column(decision.at("warnings").list(), "code"), column(w.receipt.at("objects.0.warnings").list(), "code"))
	})
	sc.Step(`^the history shows that the (user|key) `+quoted+` caused one `+quoted+`$`, func(kind, name, eventType string) {
		event := s.only(w.events(w.as("admin"), "actor", w.as(name).id, "type", eventType))
		w.expect(event, "actor.kind", kind, "actor.id", w.as(name).id, "tenant_id", w.as(name).tenant)
		w.expectFields(event, "sequence", "stream", "revision", "id", "time", "correlation_id", "data")
	})
	sc.Step(`^each object has exactly one decision$`, func() {
		decided := column(w.events(w.as("admin"), "subject", w.receipt.text("ingest_id"), "type", "ingest.decided.v1"), "data.object_id")
		w.require(slices.Equal(decided, column(values(w.parcel.objects), "id")), "%d decisions do not match the %d objects", len(decided), len(w.parcel.objects))
	})
	sc.Step(`^the whole history counts from 1 without gaps, read (\d+) at a time$`, func(limit string) {
		events := w.events(w.as("admin"), "limit", limit)
		w.expect(events[0], "type", "log.created.v1")
		for i, event := range events {
			w.expect(event, "sequence", i+1)
		}
		// A seal may land between the two readings.
		whole := w.events(w.as("admin"))
		w.expectList("the pages together", column(events, "id"), column(whole[:len(events)], "id"))
		for _, later := range whole[len(events):] {
			w.expect(later, "type", auditSeal)
		}
	})
	sc.Step(`^`+quoted+` sees the events of their own tenant alone$`, func(by string) {
		w.expectList("tenants", slices.Compact(column(w.events(w.as(by)), "tenant_id")), []string{w.as(by).tenant})
		w.expectList("the other tenant's investigation", column(w.events(w.as(by), "subject", w.investigation.id), "type"), nil)
	})
	sc.Step(`^`+quoted+` reads the same events newest first as oldest first, 1, 2 or 1000 at a time$`, s.readsBackwards)
	sc.Step(`^`+quoted+` finds the opening of the investigation by its stream, and by its time however written$`, s.findsOpening)
	sc.Step(`^the history that `+quoted+` exports has a row for each event, and no cell that a spreadsheet would run$`, s.exportIsSafe)
	sc.Step(`^neither the history nor the log holds a secret of `+quoted+`$`, func(names string) {
		recorded := fmt.Sprint(w.events(w.as("admin"))) + w.server.Log.String()
		for _, name := range split(names) {
			w.require(!strings.Contains(recorded, w.as(name).secret), "the secret of %s was recorded", name)
		}
		w.require(!strings.Contains(recorded, "$argon2"), "a password's hash was recorded")
	})
	sc.Step(`^the history never mentions `+quoted+`$`, func(text string) {
		recorded := w.events(w.as("admin"), "since", w.began.UTC().Format(time.RFC3339))
		w.require(len(recorded) > 0, "the history holds nothing of this scenario")
		w.require(!strings.Contains(fmt.Sprint(recorded), text), "the history mentions %q", text)
	})
	sc.Step(`^`+quoted+` follows the history( again, from where they left)?$`, func(by, _ string) {
		s.stream = w.follow(w.as(by), history+"/stream", s.heard.id)
	})
	sc.Step(`^the next investigation that they hear of is `+quoted+`$`, func(title string) {
		s.heard = s.stream.until(func(event value) bool { return event.text("type") == "investigation.created.v1" })
		w.expect(s.heard.data, "data.title", title)
		w.must(s.stream.close())
	})

	w.deed("read the history", http.MethodGet, history, nil)
	w.deed("read the history before event 0", http.MethodGet, history+"?before=0", nil)
	w.deed("read 1001 events at once", http.MethodGet, history+"?limit=1001", nil)
	w.deed("read the history since teatime", http.MethodGet, history+"?since=teatime", nil)
}

// events reads the history to its end, with the parameters given as name, value, name, value.
func (w *world) events(by *caller, parameters ...string) (events []value) {
	query := url.Values{"limit": {"1000"}}
	for pair := range slices.Chunk(parameters, 2) {
		query.Set(pair[0], pair[1])
	}
	cursor := "after"
	if query.Has("before") {
		cursor = "before"
	}
	for {
		page := w.get(by, history+"?"+query.Encode())
		events = append(events, page.at("items").list()...)
		if page.at("next").raw == nil {
			return events
		}
		query.Set(cursor, page.text("next"))
	}
}

func (s *historySteps) only(events []value) value {
	s.require(len(events) == 1, "want one event, but there are %d: %.900s", len(events), fmt.Sprint(events))
	return events[0]
}

// readsBackwards ends both readings at one sequence, since a seal may land between them.
func (s *historySteps) readsBackwards(name string) {
	by, whole := s.as(name), s.events(s.as("admin"))
	end := whole[len(whole)-1].number("sequence")
	for _, filter := range [][]string{
		{}, {"after", "3"}, {"subject", s.investigation.id}, {"subject", s.parcel.id()}, {"type", "ingest.decided"}, {"actor", "admin"},
	} {
		want := slices.DeleteFunc(s.events(by, filter...), func(e value) bool { return e.number("sequence") >= end })
		s.require(len(want) > 0 || name != "admin", "nothing matches %q", filter)
		slices.Reverse(want)
		for _, limit := range []string{"1", "2", "1000"} {
			got := s.events(by, append(filter, "before", fmt.Sprint(end), "limit", limit)...)
			s.expectList(fmt.Sprint(filter, " by ", limit), column(got, "id"), column(want, "id"))
		}
	}
}

func (s *historySteps) findsOpening(name string) {
	by := s.as(name)
	opening := s.only(s.events(by, "subject", s.investigation.id))
	s.expect(s.only(s.events(by, "stream", opening.text("stream"))), "id", opening.text("id"))
	at, err := time.Parse(time.RFC3339, opening.text("time"))
	s.must(err)
	east := time.FixedZone("", 2*60*60)
	for form, write := range map[string]func(time.Time) string{
		"with Z":               func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
		"with an offset":       func(t time.Time) string { return t.In(east).Format(time.RFC3339) },
		"with a space for a +": func(t time.Time) string { return t.In(east).Format("2006-01-02T15:04:05") + " 02:00" },
		"without a zone":       func(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05") },
		"with twelve decimals": func(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000000000") + "000Z" },
	} {
		before, after := write(at.Add(-time.Minute)), write(at.Add(time.Minute))
		count := func(bounds ...string) int { return len(s.events(by, append(bounds, "subject", s.investigation.id)...)) }
		s.require(count("since", before, "until", after) == 1 && count("since", after) == 0 && count("until", before) == 0, "a time %s is misread", form)
	}
	s.only(s.events(by, "subject", s.investigation.id, "since", at.UTC().Format(time.DateOnly)))
}

func (s *historySteps) exportIsSafe(by string) {
	s.act(s.as(by), http.MethodGet, history+"?format=csv", nil)
	s.require(strings.HasPrefix(s.last.Header.Get("Content-Type"), "text/csv"), "%s", s.last)
	table, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(s.last.Body, []byte("\uFEFF")))).ReadAll()
	s.must(err)
	s.require(len(table) == 1+len(s.events(s.as(by))), "the export has %d rows", len(table))
	for _, cell := range slices.Concat(table...) {
		s.require(strings.IndexAny(cell, "=+-@\t\r") != 0, "a spreadsheet would run %q", cell)
	}
}
