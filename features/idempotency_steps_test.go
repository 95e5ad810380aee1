package features

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing/iotest"

	"github.com/cucumber/godog"
	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/testkit/harness"
)

const (
	idempotencyKey = "Idempotency-Key"
	replayed       = "Idempotent-Replayed"
)

type idempotencySteps struct {
	*world
	by        *caller
	posts     []keyedPost
	passwords []string
	raced     []harness.Response
	conn      *pgx.Conn
	// reanalysed is the analysis that a POST gives a password.
	reanalysed string
}

type firstAttempt struct {
	answer harness.Response
	// correlations are the ids of what the caller appended during it.
	correlations []string
}

func (w *world) StepsIdempotency(sc scenarioContext) {
	s := &idempotencySteps{world: w}
	sc.Step(`^`+quoted+` sends every kind of POST with a key$`, s.sendAll)
	sc.Step(`^`+quoted+` sends every kind of POST with a key, but for$`, func(by string, exempt *godog.Table) {
		s.sendAll(by)
		s.coverDocument(rows(exempt))
	})
	sc.Step(`^each repeat gets the first answer, and appends nothing$`, func() { s.repeatAll(s.by) })
	sc.Step(`^each repeat in a second process gets the first answer, and appends nothing$`, func() {
		second := &harness.Server{Binary: s.server.Binary, Data: s.server.Data, PostgresURL: s.server.PostgresURL}
		s.must(second.Start(s.ctx))
		s.later(func() error { return retire(second) })
		s.repeatAll(&caller{Client: s.by.At(second)})
	})
	sc.Step(`^each key is refused with another body or query$`, s.refuseVariants)
	sc.Step(`^all that each request appended shares a correlation id of its own$`, s.correlated)
	sc.Step(`^no secret, password or key is kept with the answers$`, s.noSecretKept)
	sc.Step(`^the sample that was reanalysed with a password is erased$`, func() {
		s.call(s.by, http.MethodPost, erasuresPath, object{"analysis_id": s.reanalysed, "reason": "Private"}, http.StatusCreated)
	})

	// The table is left as a crash after the last append leaves it, and the scenario still learns the first answer.
	sc.Step(`^no answer to a request with a key gets stored$`, func() {
		s.query(`CREATE FUNCTION lose() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'`)
		s.query(`CREATE TRIGGER lose BEFORE UPDATE OF status ON custody_session.request FOR EACH ROW EXECUTE FUNCTION lose()`)
	})
	sc.Step(`^answers get stored again$`, func() {
		waiting := s.query(`SELECT encode(id, 'hex') FROM custody_session.request WHERE status = 0`)
		s.require(len(waiting) == len(s.posts), "%d of %d requests are without an answer", len(waiting), len(s.posts))
		s.query(`DROP TRIGGER lose ON custody_session.request`)
	})

	sc.Step(`^`+quoted+` and `+quoted+` each open an investigation (\d+) times at once, all with one key$`, s.race)
	sc.Step(`^all of them got one investigation, which is the only one that `+quoted+` has$`, s.racedOnce)
	sc.Step(`^one key opens an investigation for `+quoted+` and another for `+quoted+`, and takes a note in each of two$`, s.scoped)
	sc.Step(`^`+quoted+` mends a refused request and sends it with the same key$`, func(name string) {
		by := s.as(name).with(idempotencyKey, unique("key"))
		s.call(by, http.MethodPost, investigations, object{"title": ""}, http.StatusUnprocessableEntity)
		s.call(by, http.MethodPost, investigations, object{"title": "Mended"}, http.StatusCreated)
	})
	sc.Step(`^`+quoted+` sends an upload that broke off again with the same key$`, s.resendBroken)
	sc.Step(`^a malformed body that `+quoted+` repeats with its key is recorded once$`, func(name string) {
		by := s.as(name).with(idempotencyKey, unique("key"))
		before := len(s.refusals(by))
		for range 2 {
			s.call(by, http.MethodPost, "/ingest", []byte("{]"+strings.Repeat(" ", 1<<20)), http.StatusBadRequest)
		}
		s.require(len(s.refusals(by)) == before+1, "%d refusals were recorded", len(s.refusals(by))-before)
	})
	sc.Step(`^a key of (\d+) bytes from `+quoted+` is refused$`, func(size int, name string) {
		by := s.as(name).with(idempotencyKey, strings.Repeat("k", size))
		refusal := s.call(by, http.MethodPost, investigations, object{"title": "Long"}, http.StatusUnprocessableEntity)
		s.expect(refusal, "detail", "Idempotency-Key must be at most 255 bytes long")
	})
	sc.Step(`^the scenario and the run that a probe by `+quoted+` makes share a correlation id$`, func(name string) {
		s.by = s.as(name)
		first := s.sendFirst(keyedPost{path: redTeamAPI + "/intel/probe-request", body: object{"technique_id": "T1082"}})
		ids := first.correlations
		s.require(len(ids) > 1 && len(slices.Compact(slices.Clone(ids))) == 1, "the ids are %q", ids)
	})
}

func (s *idempotencySteps) send(by *caller, p keyedPost) harness.Response {
	by = by.with(idempotencyKey, p.key)
	if form, ok := p.body.(formFields); ok {
		body, contentType := s.encodeForm(form)
		p.body, by = body, by.with("Content-Type", contentType)
	}
	if strings.HasPrefix(p.path, taxiiRoot) { // TAXII takes no cookie
		by = by.with("Authorization", "Bearer "+s.as("script").secret)
	}
	answer, err := by.Do(s.ctx, http.MethodPost, p.path, p.body)
	s.must(err)
	return answer
}

// head is the sequence of the newest event.
func (s *idempotencySteps) head() string {
	return s.get(s.by, history+"?limit=1&before=1000000000").text("items.0.sequence")
}

// settle waits for the jobs and runs, which would append behind the scenario's back.
func (s *idempotencySteps) settle() {
	s.eventually("every job to end", func() bool {
		open := s.query(`SELECT id::text FROM custody_read.job WHERE status IN ('pending', 'running')`)
		return len(open) == 0
	})
}

// since returns the events after a sequence, but for those that the server appends by itself.
func (s *idempotencySteps) since(sequence string) []value {
	appended := s.events(s.by, "after", sequence)
	lookbacks := s.query(`SELECT request_stream FROM custody_read.job WHERE kind = 'lookback'`)
	return slices.DeleteFunc(appended, func(e value) bool {
		return e.text("actor.kind") == "system" && (strings.HasPrefix(e.text("type"), "log.") || slices.Contains(lookbacks, e.text("stream")))
	})
}

func (s *idempotencySteps) sendFirst(p keyedPost) firstAttempt {
	before := s.head()
	answer := s.send(s.by, p)
	s.require(answer.Status < http.StatusBadRequest && answer.Header.Get(replayed) == "", "%s", answer)
	s.head() // the read models are then up to date
	s.settle()
	own := slices.DeleteFunc(where(s.since(before), "actor.kind", "user"), func(e value) bool {
		return strings.HasPrefix(e.text("stream"), "custody.job-") && e.text("revision") != "0"
	})
	return firstAttempt{answer, column(own, "correlation_id")}
}

func (s *idempotencySteps) sendAll(name string) {
	s.by = s.as(name)
	s.callers["script"] = &caller{secret: s.call(s.by, http.MethodPost, tokens, object{"name": "TAXII"}, http.StatusCreated).text("token")}
	s.posts = s.repeatable()
	for i, p := range s.posts {
		s.posts[i].firstAttempt = s.sendFirst(p)
		s.require(len(s.posts[i].correlations) > 0, "%s appended nothing", p.route)
	}
}

func (s *idempotencySteps) coverDocument(exempt []map[string]string) {
	var want, got []string
	for _, p := range s.posts {
		want = append(want, p.route+": taken")
	}
	for _, row := range exempt {
		s.require(row["because"] != "", "%s is exempt without a reason", row["route"])
		want = append(want, row["route"]+": "+row["key"])
	}
	for route, methods := range s.get(s.by, "/api/openapi.json").at("paths").fields() {
		if operation := (value{methods}).at("post"); operation.raw == nil {
			continue
		} else if slices.Contains(column(operation.at("parameters").list(), "name"), idempotencyKey) {
			got = append(got, route+": taken")
		} else {
			got = append(got, route+": ignored")
		}
	}
	s.require(len(without(got, want)) == 0, "these are neither sent nor exempt: %q", without(got, want))
	s.require(len(without(want, got)) == 0, "these are not in the OpenAPI document: %q", without(want, got))
}

func without(all, these []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(one string) bool { return slices.Contains(these, one) })
}

func (s *idempotencySteps) appendsNothing(do func(keyedPost)) {
	before := s.head()
	for _, p := range s.posts {
		do(p)
	}
	appended := s.since(before)
	s.require(len(appended) == 0, "these were appended: %q", column(appended, "type"))
}

func (p keyedPost) shownOnce() string {
	content, _ := parse(p.answer.Body)
	secret, _ := content.at(p.secret).raw.(string)
	return secret
}

func (s *idempotencySteps) repeatAll(by *caller) {
	s.appendsNothing(func(p keyedPost) {
		again, want := s.send(by, p), p.answer.Body
		if p.secret != "" {
			s.require(p.shownOnce() != "", "the first answer had no secret: %s", p.answer)
			want = bytes.ReplaceAll(want, []byte(p.shownOnce()), nil)
		}
		s.require(again.Status == p.answer.Status && bytes.Equal(again.Body, want), "first %s\nthen %s", p.answer, again)
		s.require(again.Header.Get(replayed) == "true", "%s is not marked as replayed", p.route)
		for _, name := range []string{"Content-Type", "Location", "ETag"} {
			s.expectList(p.route+" "+name, again.Header.Values(name), p.answer.Header.Values(name))
		}
	})
}

func (s *idempotencySteps) refuseVariants() {
	s.appendsNothing(func(p keyedPost) {
		want := http.StatusBadRequest
		if strings.HasPrefix(p.path, "/api/") {
			want = http.StatusUnprocessableEntity
		}
		for _, other := range p.variants() {
			answer := s.send(s.by, other)
			s.require(answer.Status == want && bytes.Contains(answer.Body, []byte(idempotencyKey)), "want %d, but %s", want, answer)
		}
	})
}

func (s *idempotencySteps) correlated() {
	routes := map[string]string{}
	for _, p := range s.posts {
		ids := slices.Compact(slices.Clone(p.correlations))
		s.require(len(ids) == 1, "%s appended under %q", p.route, ids)
		s.require(routes[ids[0]] == "", "%s shares its id with %s", p.route, routes[ids[0]])
		routes[ids[0]] = p.route
	}
}

func (s *idempotencySteps) noSecretKept() {
	kept := s.query(`SELECT concat(encode(id || fingerprint, 'escape'), header, encode(answer, 'escape')) FROM custody_session.request`)
	s.require(len(kept) == len(s.posts), "%d of %d answers are kept", len(kept), len(s.posts))
	secrets := slices.Clone(s.passwords)
	for _, p := range s.posts {
		secrets = append(secrets, p.key)
		if p.secret != "" {
			secrets = append(secrets, p.shownOnce())
		}
	}
	for _, secret := range secrets {
		s.require(!strings.Contains(strings.Join(kept, "\n"), secret), "%s is kept", secret)
	}
}

// query runs a statement on the server's database, and returns its one column.
func (s *idempotencySteps) query(statement string) []string {
	if s.conn == nil {
		var err error
		s.conn, err = pgx.Connect(s.ctx, s.server.PostgresURL)
		s.must(err)
		s.later(func() error { return s.conn.Close(s.ctx) })
	}
	found, _ := s.conn.Query(s.ctx, statement) // its error comes with the rows
	texts, err := pgx.CollectRows(found, pgx.RowTo[string])
	s.must(err)
	return texts
}

func (s *idempotencySteps) race(here, there string, count int) {
	key, errs := unique("key"), make([]error, 2*count)
	s.raced = make([]harness.Response, 2*count)
	var all sync.WaitGroup
	for i := range s.raced {
		by := s.as([]string{here, there}[i%2]).with(idempotencyKey, key)
		all.Go(func() { s.raced[i], errs[i] = by.Do(s.ctx, http.MethodPost, investigations, object{"title": "Raced"}) })
	}
	all.Wait()
	s.must(errors.Join(errs...))
}

func (s *idempotencySteps) racedOnce(name string) {
	firsts := 0
	for _, answer := range s.raced {
		s.require(answer.Status == http.StatusCreated && bytes.Equal(answer.Body, s.raced[0].Body), "%s\n%s", s.raced[0], answer)
		if answer.Header.Get(replayed) == "" {
			firsts++
		}
	}
	s.require(firsts == 1, "%d answers were not replayed", firsts)
	s.expect(s.get(s.as(name), investigations), "total", 1)
}

func (s *idempotencySteps) scoped(one, other string) {
	key, made := unique("key"), map[string]bool{}
	create := func(by *caller, path string) string {
		id := s.call(by, http.MethodPost, path, object{"title": "Same", "content": "Same"}, http.StatusCreated).text("id")
		s.require(!made[id], "%s gave %s again", path, id)
		made[id] = true
		return id
	}
	keyed := s.as(one).with(idempotencyKey, key)
	create(s.as(other).with(idempotencyKey, key), investigations)
	for _, id := range []string{create(keyed, investigations), create(s.as(one), investigations)} {
		create(keyed, fmt.Sprintf("%s/%s/notes", investigations, id))
	}
}

func (s *idempotencySteps) refusals(of *caller) []value {
	return where(s.events(s.as("admin"), "type", "ingest.refused.v1"), "actor.id", of.id)
}

func (s *idempotencySteps) resendBroken(name string) {
	by, body := s.as(name).with(idempotencyKey, unique("key")), bundleOf(indicators(500)...).body
	half := io.MultiReader(bytes.NewReader(body[:len(body)/2]), iotest.ErrReader(io.ErrClosedPipe))
	_, err := by.Do(s.ctx, http.MethodPost, "/ingest", half)
	s.require(err != nil, "the broken upload was answered")
	s.eventually("the refusal to be recorded", func() bool { return len(s.refusals(by)) == 1 })
	s.expect(s.call(by, http.MethodPost, "/ingest", body, http.StatusOK), "unfiled", 500)
}
