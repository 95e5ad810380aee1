package pack_test

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/merkle"
	"github.com/custody/custody/events/pack"
)

// keyHolder can sign any history, as a dishonest operator could.
type keyHolder struct {
	*testing.T
	signer note.Signer
	key    string
}

func newKeyHolder(t *testing.T) keyHolder {
	secret, key, _ := note.GenerateKey(rand.Reader, "custody/test")
	signer, _ := note.NewSigner(secret)
	return keyHolder{t, signer, key}
}

// sign returns a validly signed pack of the events, and its checkpoint.
func (h keyHolder) sign(history ...events.Event) (*pack.Pack, []byte) {
	h.Helper()
	stored, err := events.Encode(events.Envelope{Time: noon}, append([]events.Event{events.LogCreated{Format: 1, VerifierKey: h.key}}, history...))
	h.must(err)
	var tree merkle.Frontier
	revisions := map[string]int64{}
	for i := range stored {
		e := &stored[i]
		if e.Stream = events.EngagementStream; strings.HasPrefix(e.Type, "log.") {
			e.Stream = events.LogStream
		}
		e.Revision = revisions[e.Stream]
		revisions[e.Stream]++
		tree.Add(tlog.RecordHash(e.AppendLeaf(nil)), nil)
	}
	return h.packOf(stored, tree.Tree())
}

func (h keyHolder) packOf(stored []events.Stored, tree tlog.Tree) (*pack.Pack, []byte) {
	h.Helper()
	checkpoint, err := merkle.Sign(tree, h.signer)
	h.must(err)
	file, err := os.Create(filepath.Join(h.TempDir(), "pack.zip"))
	h.must(err)
	defer file.Close()
	h.must(pack.Write(h.Context(), file, pack.Source{Checkpoint: checkpoint, Key: h.key, Events: func(yield func(events.Stored, error) bool) {
		for _, e := range stored {
			yield(e, nil)
		}
	}}))
	p, err := pack.Open(file.Name())
	h.must(err)
	h.Cleanup(func() { p.Close() })
	return p, checkpoint
}

func (h keyHolder) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func quietly(int64, int64) {}

var (
	noon       = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
	token      = events.EngagementAuthorized{TokenID: "t", ExpiresAt: noon.Add(time.Minute)}
	queued     = events.RunQueued{RunID: "r"}
	authorised = events.StepAuthorized{RunID: "r", TechniqueID: "T1140", TokenID: "t", CheckedAt: noon}
	gated      = events.StepStarted{RunID: "r", TechniqueID: "T1140", Gated: true}
	ungated    = events.StepStarted{RunID: "r", TechniqueID: "T1082"}
	kill, lift = events.EngagementKilled{}, events.EngagementLifted{}
)

func TestASignedHistoryStillFailsIfItsEngagementIsUnsound(t *testing.T) {
	late := authorised
	late.CheckedAt = token.ExpiresAt
	h := newKeyHolder(t)
	for _, c := range []struct {
		want    string
		history []events.Event
	}{
		{"event 3: the gated step T1140 of the run r was authorised without a live token", []events.Event{queued, authorised, gated}},
		{"without a live token", []events.Event{token, queued, late, gated}},
		{"without a live token", []events.Event{token, queued, events.EngagementRevoked{TokenID: "t"}, authorised, gated}},
		{"without a live token", []events.Event{token, kill, lift, queued, authorised, gated}},
		{"was authorised after the kill at event 4", []events.Event{token, queued, kill, authorised, gated}},
		{"was started after the kill at event 3", []events.Event{queued, kill, ungated}},
		{"after the run had ended or been killed", []events.Event{queued, kill, lift, ungated}},
		{"is gated and was not authorised", []events.Event{token, queued, gated}},
		{"is gated and was not authorised", []events.Event{token, queued, authorised, gated, gated}},
		{"was queued after the kill", []events.Event{kill, queued}},
		{"the seal at event 3 is not valid", []events.Event{queued, events.LogSealed{Size: 2, Checkpoint: "forged"}}},
	} {
		p, _ := h.sign(c.history...)
		if _, err := p.Verify(pack.Trust{Key: h.key}, quietly); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %q, got %v", c.want, err)
		}
	}
	p, _ := h.sign(token, queued, authorised, gated, ungated, kill, lift)
	if r, err := p.Verify(pack.Trust{Key: h.key}, quietly); err != nil || r.Engagement.Steps != 2 || r.Engagement.GatedSteps != 1 || r.Engagement.Kills != 1 {
		t.Errorf("a sound history: %+v, %v", r, err)
	}
}

func TestOnlyAKeptCheckpointExposesTheKeyHoldersRewrite(t *testing.T) {
	h := newKeyHolder(t)
	_, kept := h.sign(token, queued)
	rewritten, _ := h.sign(queued, ungated, kill)
	if _, err := rewritten.Verify(pack.Trust{Key: h.key}, quietly); err != nil {
		t.Errorf("by itself: %v", err)
	}
	if _, err := rewritten.Verify(pack.Trust{Checkpoint: kept}, quietly); err == nil || !strings.Contains(err.Error(), "rewritten") {
		t.Errorf("against the kept checkpoint: %v", err)
	}
}
