package features

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/internal/testkit/harness"
	"github.com/custody/custody/internal/testkit/litewitness"
)

const auditWitnesses = "/api/audit/witnesses"

type witnessSteps struct {
	*auditSteps
	witnesses map[string]*litewitness.Witness
	flags     []string
	// calls is how many the witnesses had answered after the last restart.
	calls int64
}

func (a *auditSteps) witnessSteps(sc scenarioContext) {
	s := &witnessSteps{auditSteps: a, witnesses: map[string]*litewitness.Witness{}}
	witness := `the witness ` + quoted
	sc.Step(`^the witnesses `+quoted+` have admitted the log$`, func(names string) {
		for _, name := range split(names) {
			s.start(name)
			s.admit(name)
		}
	})
	sc.Step(`^a witness `+quoted+` that has not admitted the log$`, s.start)
	sc.Step(`^`+witness+` admits the log$`, s.admit)
	sc.Step(`^`+witness+` never answers$`, func(name string) { s.witnesses[name].Silent.Store(true) })
	sc.Step(`^`+witness+` is stopped$`, func(name string) { s.witnesses[name].Stop() })
	sc.Step(`^the server is restarted with its witnesses$`, s.restart)
	sc.Step(`^another process joins with the same witnesses$`, func() {
		other := &harness.Server{Binary: s.server.Binary, Data: s.server.Data, PostgresURL: s.server.PostgresURL, Args: s.flags}
		s.must(other.Start(s.ctx))
		s.later(func() error { return retire(other) })
	})
	sc.Step(`^the key's holder changes `+quoted+` to `+quoted+` in the backup, and signs it all again$`, s.rewrite)
	s.deed("list the witnesses", http.MethodGet, auditWitnesses, nil)

	sc.Step(`^`+witness+` has cosigned all that was written$`, s.hasCosigned)
	sc.Step(`^`+witness+` is shown to (refuse|be down), naming `+quoted+`$`, s.isFailing)
	sc.Step(`^no witness had cosigned as of that time$`, func() {
		then := s.get(s.as("admin"), auditWitnesses+"?as_of="+s.then).at("items").list()
		s.require(len(then) == 0, "the witnesses were %s", then)
	})
	sc.Step(`^a checkpoint, and a restart that asks each witness again, add no event$`, s.staysIdle)
	sc.Step(`^no witness has been asked since the restart$`, func() {
		s.require(s.answered() == s.calls, "there were %d more calls", s.answered()-s.calls)
	})

	sc.Step(`^the pack verifies with the key alone$`, func() {
		_, err := s.verifyPack("--key", s.save(s.key))
		s.must(err)
	})
	sc.Step(`^the pack verifies with `+witness+`, and says how many events came after$`, func(name string) {
		held, size := bytes.Count(s.unzipped(s.pack)["events.jsonl"], []byte("\n")), int(s.status(name).number("size"))
		key := s.witnesses[name].Key
		for _, given := range []string{key, s.save([]byte(key + "\r\n"))} {
			said, err := s.verifyPack("--witness", given)
			s.must(err)
			s.require(strings.Contains(said, fmt.Sprintf("%s cosigned the first %d events", name, size)) &&
				strings.Contains(said, fmt.Sprintf("%d events came after", held-size)), "it said:\n%s", said)
		}
	})
	sc.Step(`^verifying it with `+witness+` fails, naming `+quoted+`$`, func(name, naming string) {
		_, err := s.verifyPack("--witness", s.witnesses[name].Key)
		s.stops("verify", err, naming)
	})
}

func (s *witnessSteps) start(name string) {
	w, err := litewitness.Start(s.ctx, name)
	if errors.Is(err, litewitness.ErrMissing) {
		s.t.Skip(err)
	}
	s.must(err)
	s.later(func() error { w.Stop(); return nil })
	s.witnesses[name], s.flags = w, append(s.flags, "--witness", w.Flag())
}

func (s *witnessSteps) admit(name string) {
	s.must(s.witnesses[name].Admit(s.ctx, string(s.body(s.as("admin"), auditKey))))
}

func (s *witnessSteps) restart() {
	s.must(retire(s.server))
	s.server.Args = s.flags
	s.must(s.server.Start(s.ctx))
}

func (s *witnessSteps) answered() (calls int64) {
	for _, w := range s.witnesses {
		calls += w.Answered.Load()
	}
	return calls
}

func (s *witnessSteps) status(name string) value {
	items := where(s.get(s.as("admin"), auditWitnesses).at("items").list(), "name", name)
	s.require(len(items) == 1, "the witnesses named %s are %s", name, items)
	return items[0]
}

func (s *witnessSteps) expectMetric(metric, name string, want any) {
	metrics, line := s.body(s.as("scraper"), "/metrics"), fmt.Sprintf("custody_witness_%s{witness=%q} %v\n", metric, name, want)
	s.require(bytes.Contains(metrics, []byte(line)), "the metrics lack %s", line)
}

func (s *witnessSteps) hasCosigned(name string) {
	s.eventually("a cosignature", func() bool { return s.status(name).number("size") > 0 })
	status := s.status(name)
	s.expect(status, "error", nil, "refused", false)
	s.require(status.text("cosigned_at") > "2", "the witness is %s", status)
	for _, e := range s.events(s.as("admin"), "after", status.text("size")) {
		s.require(e.text("type") == auditSeal || strings.HasPrefix(e.text("type"), "witness."), "it does not cover %s", e)
	}
	s.expectMetric("size", name, status.text("size"))
	s.expectMetric("failing", name, 0)
}

func (s *witnessSteps) isFailing(name, how, naming string) {
	s.eventually("an error that names "+naming, func() bool { return strings.Contains(s.status(name).text("error"), naming) })
	s.expect(s.status(name), "refused", how == "refuse")
	s.expectMetric("failing", name, 1)
	s.expectMetric("refused", name, map[string]int{"refuse": 1}[how])
}

func (s *witnessSteps) staysIdle() {
	before := column(s.events(s.as("admin")), "id")
	s.body(s.as("admin"), auditCheckpoint)
	s.calls = s.answered() + int64(len(s.witnesses))
	s.restart()
	s.eventually("each witness to be asked again", func() bool { return s.answered() >= s.calls })
	s.body(s.as("admin"), auditCheckpoint)
	s.expectList("events", column(s.events(s.as("admin")), "id"), before)
}

func (s *witnessSteps) verifyPack(flags ...string) (string, error) {
	said, err := exec.CommandContext(s.ctx, s.server.Binary, slices.Concat([]string{"audit", "verify", s.pack}, flags)...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, said)
	}
	return string(said), err
}

// rewrite makes every seal and the checkpoint anew, and leaves the cosignatures as they are.
func (s *witnessSteps) rewrite(from, to string) {
	files := s.unzipped(s.backup)
	signer, err := note.NewSigner(strings.TrimSpace(string(files["secrets/log-signing-key"])))
	s.must(err)
	var stored []tlog.Hash
	hashes := tlog.HashReaderFunc(func(indexes []int64) (found []tlog.Hash, _ error) {
		for _, index := range indexes {
			found = append(found, stored[index])
		}
		return found, nil
	})
	sign := func(size int64) string {
		root, err := tlog.TreeHash(size, hashes)
		s.must(err)
		signed, err := note.Sign(&note.Note{Text: fmt.Sprintf("%s\n%d\n%s\n", signer.Name(), size, root)}, signer)
		s.must(err)
		return string(signed)
	}
	inJSON := strings.NewReplacer("\n", `\n`).Replace
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(files["events.jsonl"]), from, to)), "\n")
	for i, line := range lines {
		if e := s.parse([]byte(line)); e.text("type") == auditSeal {
			lines[i] = strings.Replace(line, inJSON(e.text("data.checkpoint")), inJSON(sign(int64(e.number("data.size")))), 1)
		}
		added, err := tlog.StoredHashes(int64(i), []byte(lines[i]), hashes)
		s.must(err)
		stored = append(stored, added...)
	}
	files["events.jsonl"], files["checkpoint.txt"] = []byte(strings.Join(lines, "\n")+"\n"), []byte(sign(int64(len(lines))))
	s.backup = s.zipped(files)
}
