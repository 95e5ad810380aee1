package ledger

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	cosignature "github.com/transparency-dev/formats/note"
	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/events/merkle"
	"github.com/custody/custody/internal/storage/signing"
	"github.com/custody/custody/internal/storage/witness"
)

// sealedLog is a log in memory whose every write is sealed already, so that hours can pass in a test.
type sealedLog struct {
	sync.Mutex
	head     merkle.Head
	status   witness.Status
	answers  int
	advanced chan struct{}
	turn     sync.Mutex
}

func (l *sealedLog) write() {
	l.Lock()
	defer l.Unlock()
	l.grow()
	l.head.Written, l.head.Sealed = l.head.Tree.N, l.head.Tree.N
}

func (l *sealedLog) grow() {
	l.head.Tree.N++
	close(l.advanced)
	l.advanced = make(chan struct{})
}

func (l *sealedLog) Ledger(context.Context) (merkle.Head, error) {
	l.Lock()
	defer l.Unlock()
	return l.head, nil
}

func (l *sealedLog) Append(_ context.Context, _ string, _ int64, batch []events.Stored) (eventlog.Appended, error) {
	l.Lock()
	defer l.Unlock()
	e, err := events.Decode(batch[0])
	switch d := e.Event.(type) {
	case events.WitnessCosigned:
		l.status = witness.Status{Size: d.Size}
	case events.WitnessFailed:
		l.status.Error, l.status.Refused = d.Error, d.Refused
	}
	l.answers++
	l.grow()
	return eventlog.Appended{}, err
}

func (l *sealedLog) read() (status witness.Status, answers int, advanced <-chan struct{}) {
	l.Lock()
	defer l.Unlock()
	return l.status, l.answers, l.advanced
}

func (l *sealedLog) run(ctx context.Context, key signing.Key, w witness.Witness) {
	Cosigner{
		Sealer: Sealer{Store: commands.NewStore(l, nil), Tree: l, Key: key}, Witness: w, Logger: slog.New(slog.DiscardHandler),
		Statuses: func(context.Context, []witness.Witness) ([]witness.Status, error) {
			status, _, _ := l.read()
			return []witness.Status{status}, nil
		},
		Prove: func(_ context.Context, _, size int64) (tlog.Tree, []tlog.Hash, error) {
			return tlog.Tree{N: size}, nil, nil
		},
		TryLock: func(context.Context, string) (release func(), _ error) {
			if l.turn.TryLock() {
				release = l.turn.Unlock
			}
			return release, nil
		},
	}.Run(ctx, func() <-chan struct{} {
		_, _, advanced := l.read()
		return advanced
	})
}

// lenientWitness checks nothing. It cosigns, or answers with a status that the test has set.
type lenientWitness struct {
	signer        note.Signer
	calls, status atomic.Int64
}

func (w *lenientWitness) ServeHTTP(answer http.ResponseWriter, r *http.Request) {
	w.calls.Add(1)
	body, _ := io.ReadAll(r.Body)
	if status := w.status.Load(); status != 0 {
		answer.WriteHeader(int(status))
		return
	}
	text := strings.Split(string(body), "\n\n")[1] + "\n"
	signed, _ := note.Sign(&note.Note{Text: text}, w.signer)
	fmt.Fprint(answer, string(signed[len(text)+1:]))
}

func TestTwoProcessesAskOnceAMinuteAndLeaveAnIdleLogAlone(t *testing.T) {
	secret, public, _ := note.GenerateKey(rand.Reader, "north.test")
	signer, _ := cosignature.NewSignerForCosignatureV1(secret)
	north := &lenientWitness{signer: signer}
	server := httptest.NewServer(north)
	defer server.Close()
	w := witness.Witness{Key: public}
	w.URL, _ = url.Parse(server.URL)
	w.Verifier, _ = merkle.ParseWitnessKey(public)
	logSecret, _, _ := note.GenerateKey(rand.Reader, "custody/test")
	key, err := signing.Parse(logSecret)
	if err != nil {
		t.Fatal(err)
	}

	synctest.Test(t, func(t *testing.T) {
		log := &sealedLog{advanced: make(chan struct{})}
		log.write()
		go log.run(t.Context(), key, w)
		go log.run(t.Context(), key, w)
		expect := func(when string, do func(), maxCalls int64, wantAnswers int, wantError string) {
			t.Helper()
			_, before, _ := log.read()
			north.calls.Store(0)
			do()
			synctest.Wait()
			status, answers, _ := log.read()
			if calls := north.calls.Load(); calls > maxCalls || answers-before != wantAnswers ||
				!strings.Contains(status.Error, wantError) || wantError == "" && status.Error != "" {
				t.Errorf("%s: %d calls and %d events, and the witness is %+v", when, calls, answers-before, status)
			}
		}
		wait := func(d time.Duration) func() { return func() { time.Sleep(d) } }
		answering := func(statuses ...int64) func() {
			return func() {
				for _, status := range statuses {
					north.status.Store(status)
					time.Sleep(5 * time.Minute)
				}
			}
		}

		expect("at the start", wait(time.Second), 1, 1, "")
		expect("as the second process checks the history", wait(5*time.Minute), 1, 0, "")
		expect("in an idle day", wait(24*time.Hour), 0, 0, "")
		expect("in ten busy minutes", func() {
			for range 590 {
				log.write()
				time.Sleep(time.Second)
			}
		}, 10, 10, "")
		expect("after the last write", wait(time.Hour), 1, 1, "")
		north.status.Store(http.StatusBadGateway)
		log.write()
		expect("in an outage", answering(502, 503, 429), 15, 1, "not available")
		expect("as it refuses", answering(422), 5, 1, "fork")
		expect("in an outage after that", answering(503), 5, 0, "fork")
		expect("as it answers without a signature", answering(200), 5, 1, "no valid cosignature")
		expect("as it recovers", answering(0), 1, 1, "")
	})
}
