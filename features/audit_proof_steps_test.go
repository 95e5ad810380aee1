package features

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/cucumber/godog"
	"github.com/jackc/pgx/v5"
	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

// proofSteps use none of the server's own code, as an auditor would not.
func (s *auditSteps) proofSteps(sc scenarioContext) {
	var tree tlog.Tree
	sc.Step(`^the auditor keeps the key and a checkpoint$`, func() {
		s.key, s.kept = s.body(s.as("admin"), auditKey), s.body(s.as("admin"), auditCheckpoint)
	})
	sc.Step(`^the auditor keeps a later checkpoint$`, func() { s.newer = s.body(s.as("admin"), auditCheckpoint) })
	sc.Step(`^a new checkpoint is signed by the kept key, and covers the whole history of over (\d+) events$`, func(least int) {
		acknowledged := len(s.events(s.as("admin")))
		tree = s.signedTree(s.body(s.as("admin"), auditCheckpoint))
		s.require(acknowledged > least && tree.N >= int64(acknowledged), "it covers %d of %d events", tree.N, acknowledged)
	})
	sc.Step(`^the events ([\d, ]+) and the last are proved to be in it$`, func(sequences string) {
		events := s.events(s.as("admin"))
		for _, sequence := range append(s.numbers(sequences), tree.N) {
			answer, hashes := s.proof("sequence", sequence, tree)
			leaf := []byte(answer.text("leaf"))
			s.must(tlog.CheckRecord(hashes, tree.N, tree.Hash, sequence-1, tlog.RecordHash(leaf)))
			s.expect(s.parse(leaf), "id", events[sequence-1].text("id"), "type", events[sequence-1].text("type"))
		}
	})
	sc.Step(`^the trees of ([\d, ]+) events and the kept one are proved to be its prefixes$`, func(sizes string) {
		for _, size := range s.numbers(sizes) {
			answer, hashes := s.proof("from", size, tree)
			s.must(tlog.CheckTree(hashes, tree.N, tree.Hash, size, s.hash(answer.text("from_root"))))
		}
		kept := s.signedTree(s.kept)
		_, hashes := s.proof("from", kept.N, tree)
		s.must(tlog.CheckTree(hashes, tree.N, tree.Hash, kept.N, kept.Hash))
	})
	sc.Step(`^these proofs are refused:$`, func(table *godog.Table) {
		for _, row := range rows(table) {
			s.act(s.as("admin"), http.MethodGet, auditProof+"?"+row["query"], nil)
			s.refused(http.StatusUnprocessableEntity, row["naming"])
		}
	})

	routes := map[string]string{"the verifier key": auditKey, "a checkpoint": auditCheckpoint, "a proof": auditProof + "?sequence=1", "an audit pack": auditExport}
	for name, path := range routes {
		s.deed("get "+name, http.MethodGet, path, nil)
	}
	sc.Step(`^the key, checkpoints, proofs and packs are refused to `+quoted+`, naming `+quoted+`$`, func(by, naming string) {
		for name := range routes {
			s.try(by, "get "+name)
			s.refused(http.StatusForbidden, naming)
		}
	})
}

func (s *auditSteps) sealSteps(sc scenarioContext) {
	sc.Step(`^a seal covers the opening within (\d+) seconds$`, s.sealedWithin)
	sc.Step(`^two checkpoints in a row are the same bytes, and add no event$`, func() {
		admin := s.as("admin")
		before := column(s.events(admin), "id")
		first, second := s.body(admin, auditCheckpoint), s.body(admin, auditCheckpoint)
		s.require(bytes.Equal(first, second), "the checkpoints are\n%s\nand\n%s", first, second)
		s.expectList("events", column(s.events(admin), "id"), before)
	})
	sc.Step(`^the last event in the store is a seal of all before it$`, func() {
		var (
			kind  string
			data  []byte
			count int
		)
		last := s.connect(s.server.PostgresURL).QueryRow(s.ctx, `SELECT type, data, count(*) OVER () FROM custody_log.event ORDER BY position DESC LIMIT 1`)
		s.must(last.Scan(&kind, &data, &count))
		s.require(kind == auditSeal, "the last event is a %s", kind)
		s.expect(s.parse(data), "size", count-1)
	})
	sc.Step(`^`+quoted+` is changed to `+quoted+` in the event store$`, func(from, to string) {
		changed, err := s.connect(s.server.PostgresURL).Exec(s.ctx, `UPDATE custody_log.event
			SET data = convert_to(replace(convert_from(data, 'UTF8'), $1, $2), 'UTF8') WHERE strpos(convert_from(data, 'UTF8'), $1) > 0`, from, to)
		s.must(err)
		s.require(changed.RowsAffected() == 1, "%d events were changed", changed.RowsAffected())
	})
}

func (s *auditSteps) sealedWithin(seconds int) {
	opening := s.events(s.as("admin"), "subject", s.investigation.id)[0]
	var seals []value
	s.eventually("a seal", func() bool {
		seals = s.events(s.as("admin"), "type", auditSeal, "after", opening.text("sequence"))
		return len(seals) > 0 && seals[len(seals)-1].number("data.size") >= opening.number("sequence")
	})
	written, err := time.Parse(time.RFC3339, opening.text("time"))
	s.must(err)
	sealed, err := time.Parse(time.RFC3339, seals[len(seals)-1].text("time"))
	s.must(err)
	s.require(sealed.Sub(written) <= time.Duration(seconds)*time.Second, "it was sealed after %s", sealed.Sub(written))
}

// connect opens one of the scenario's own databases.
func (s *auditSteps) connect(url string) *pgx.Conn {
	conn, err := pgx.Connect(s.ctx, url)
	s.must(err)
	s.later(func() error { return conn.Close(context.Background()) })
	return conn
}

// signedTree reads a checkpoint, which the kept key must have signed.
func (s *auditSteps) signedTree(checkpoint []byte) tlog.Tree {
	key, err := note.NewVerifier(strings.TrimSpace(string(s.key)))
	s.must(err)
	signed, err := note.Open(checkpoint, note.VerifierList(key))
	s.must(err)
	lines := strings.Split(strings.TrimSuffix(signed.Text, "\n"), "\n")
	s.require(len(lines) == 3 && lines[0] == key.Name(), "the checkpoint is\n%s", checkpoint)
	return tlog.Tree{N: s.numbers(lines[1])[0], Hash: s.hash(lines[2])}
}

func (s *auditSteps) proof(parameter string, part int64, in tlog.Tree) (answer value, hashes []tlog.Hash) {
	answer = s.get(s.as("admin"), fmt.Sprintf("%s?%s=%d&size=%d", auditProof, parameter, part, in.N))
	s.expect(answer, parameter, part, "size", in.N, "root", in.Hash)
	for _, hash := range answer.at("hashes").list() {
		hashes = append(hashes, s.hash(hash.String()))
	}
	return answer, hashes
}

func (s *auditSteps) hash(text string) tlog.Hash {
	hash, err := tlog.ParseHash(text)
	s.must(err)
	return hash
}

func (s *auditSteps) numbers(list string) (numbers []int64) {
	for _, text := range split(list) {
		number, err := strconv.ParseInt(text, 10, 64)
		s.must(err)
		numbers = append(numbers, number)
	}
	return numbers
}
