package pack_test

import (
	"crypto/rand"
	"strings"
	"testing"

	cosignature "github.com/transparency-dev/formats/note"
	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/merkle"
	"github.com/custody/custody/events/pack"
)

func TestEveryCosignatureOfAWitnessMustFitThePack(t *testing.T) {
	h := newKeyHolder(t)
	secret, key, _ := note.GenerateKey(rand.Reader, "north.test")
	north, _ := cosignature.NewSignerForCosignatureV1(secret)
	otherSecret, _, _ := note.GenerateKey(rand.Reader, "north.test")
	namesake, _ := cosignature.NewSignerForCosignatureV1(otherSecret)

	// An answer makes an event from the tree of those before it.
	type answer func(tlog.Tree) events.Event
	cosign := func(change func(*tlog.Tree), signers ...note.Signer) answer {
		return func(tree tlog.Tree) events.Event {
			change(&tree)
			checkpoint, _ := merkle.Sign(tree, h.signer)
			text, _, _ := strings.Cut(string(checkpoint), "\n\n")
			signed, err := note.Sign(&note.Note{Text: text + "\n"}, signers...)
			h.must(err)
			return events.WitnessCosigned{Checkpoint: string(signed)}
		}
	}
	same := func(*tlog.Tree) {}
	sound := cosign(same, h.signer, north)
	refusal := func(tlog.Tree) events.Event { return events.WitnessFailed{Name: "north.test", Refused: true} }
	resized := func(tree tlog.Tree) events.Event {
		e, _ := sound(tree).(events.WitnessCosigned)
		e.Checkpoint = strings.Replace(e.Checkpoint, "\n1\n", "\n2\n", 1)
		return e
	}

	for _, c := range []struct {
		answers         []answer
		size, refusedAt int64
		fault           string
	}{
		{answers: []answer{sound, sound, cosign(same, h.signer, namesake)}, size: 2},
		{answers: []answer{sound, refusal}, size: 1, refusedAt: 3},
		{answers: []answer{refusal, sound}, size: 2},
		{fault: "no cosignature"},
		{answers: []answer{refusal}, fault: "event 2 records that witness's refusal"},
		{answers: []answer{cosign(same, h.signer, namesake)}, fault: "no cosignature"},
		{answers: []answer{sound, cosign(func(t *tlog.Tree) { t.Hash[0]++ }, h.signer, north), sound}, fault: "was rewritten"},
		{answers: []answer{sound, cosign(func(t *tlog.Tree) { t.N++ }, h.signer, north)}, fault: "was cut"},
		{answers: []answer{cosign(same, north)}, fault: "not a checkpoint of this log"},
		{answers: []answer{resized}, fault: "its signature is wrong"},
	} {
		report, err := h.witnessed(len(c.answers), func(i int, tree tlog.Tree) events.Event { return c.answers[i](tree) }).
			Verify(pack.Trust{Witnesses: []string{key}}, quietly)
		switch {
		case c.fault != "":
			if err == nil || !strings.Contains(err.Error(), c.fault) {
				t.Errorf("want %q, got %v", c.fault, err)
			}
		case err != nil || report.Witnesses[0].Size != c.size || report.Witnesses[0].RefusedAt != c.refusedAt:
			t.Errorf("want the size %d and the refusal %d, got %+v, %v", c.size, c.refusedAt, report.Witnesses, err)
		}
	}
}

// witnessed returns a pack in which count answers follow the log's creation.
func (h keyHolder) witnessed(count int, answer func(int, tlog.Tree) events.Event) *pack.Pack {
	var (
		tree    merkle.Frontier
		history []events.Stored
	)
	add := func(stream string, revision int, e events.Event) {
		stored, err := events.Encode(events.Envelope{Time: noon}, []events.Event{e})
		h.must(err)
		stored[0].Stream, stored[0].Revision = stream, int64(revision)
		tree.Add(tlog.RecordHash(stored[0].AppendLeaf(nil)), nil)
		history = append(history, stored...)
	}
	add(events.LogStream, 0, events.LogCreated{Format: 1, VerifierKey: h.key})
	for i := range count {
		add(events.WitnessStream, i, answer(i, tree.Tree()))
	}
	p, _ := h.packOf(history, tree.Tree())
	return p
}
