package pack

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/merkle"
)

// Trust is what an auditor has kept outside the server. Any part may be missing.
type Trust struct {
	// Key is the verifier key. Without it, a pack is checked against its own, which proves only that it agrees with itself.
	Key string
	// Checkpoint is an earlier one, which must be a prefix of the pack.
	Checkpoint []byte
	// Witnesses are verifier keys. Each must have cosigned a prefix of the pack, and nothing else that the pack holds.
	Witnesses []string
}

// Report is what a true pack holds.
type Report struct {
	Key  string
	Tree tlog.Tree
	// Kept is the size of the checkpoint that the auditor kept.
	Kept         int64
	Seals, Blobs int
	// SamplesLeftOut counts the samples whose bytes the pack does not hold.
	SamplesLeftOut int
	Engagement     Engagement
	// Witnesses are those that were trusted, in their order.
	Witnesses []Witnessed
}

// Verify checks everything, and returns the first fault. It tells progress how many of how many events it has read.
func (p *Pack) Verify(trust Trust, progress func(done, total int64)) (Report, error) {
	if p.IsExtract() {
		return Report{}, errors.New("it is an extract, which holds only some events, and not a whole pack or a backup")
	}
	tree, err := merkle.NewSpool()
	if err != nil {
		return Report{}, err
	}
	defer tree.Close()
	p.named = namedBlobs{}
	v := verifier{Pack: p, tree: tree}
	if err := v.checkSignature(trust.Key); err != nil {
		return Report{}, err
	}
	if err := v.trustWitnesses(trust.Witnesses); err != nil {
		return Report{}, err
	}
	err = p.eachLine(func(sequence int64, line []byte, e events.Stored) error {
		if sequence%4096 == 0 {
			progress(sequence, v.report.Tree.N)
		}
		v.event(sequence, e)
		return tree.Add(line)
	})
	if err != nil {
		return Report{}, err
	}
	// What the events say is judged only once they are known to be the ones that were signed.
	checkKept := func() error { return v.checkPrefix(trust.Checkpoint) }
	for _, check := range []func() error{v.checkRoot, checkKept, v.checkContent, v.checkWitnessed, v.blobs} {
		if err := check(); err != nil {
			return Report{}, err
		}
	}
	return v.report, nil
}

type verifier struct {
	*Pack
	report Report
	key    note.Verifier
	tree   *merkle.Spool
	// sealed counts the events that a seal has confirmed.
	sealed int64
	// brokenSeal and fault are the first of each among the events.
	brokenSeal, fault error
}

func (v *verifier) checkSignature(trusted string) error {
	own, err := v.text(keyFile)
	if err != nil {
		return err
	}
	v.report.Key = strings.TrimSpace(string(own))
	if v.key, err = note.NewVerifier(cmp.Or(trusted, v.report.Key)); err != nil {
		return errors.New("the key is not a verifier key, such as GET /api/audit/key gives")
	}
	checkpoint, err := v.Checkpoint()
	if err != nil {
		return err
	}
	if v.report.Tree, err = merkle.Open(checkpoint, v.key); errors.Is(err, merkle.ErrOtherKey) {
		return fmt.Errorf("wrong key: %s has no signature by %s", checkpointFile, cmp.Or(trusted, v.report.Key))
	} else if err != nil {
		return fmt.Errorf("%s has been changed: %w", checkpointFile, err)
	}
	if trusted != "" && trusted != v.report.Key {
		return fmt.Errorf("wrong key: %s is not the key that was given", keyFile)
	}
	return nil
}

func (v *verifier) event(sequence int64, e events.Stored) {
	v.named.note(sequence, e)
	if sequence > 1 && e.Stream != events.LogStream && e.Stream != events.EngagementStream && e.Stream != events.WitnessStream {
		return
	}
	recorded, err := events.Decode(e)
	if err == nil {
		err = v.judge(sequence, recorded)
	}
	if err != nil && v.fault == nil {
		v.fault = fmt.Errorf("event %d: %w", sequence, err)
	}
}

func (v *verifier) judge(sequence int64, e events.Recorded) error {
	if created, _ := e.Event.(events.LogCreated); sequence == 1 && created.VerifierKey != v.report.Key {
		return errors.New("wrong key: the log was not created with the key that signed its checkpoint")
	} else if created.Format > events.FormatVersion {
		return fmt.Errorf(
			"the log has format %d, and this release reads up to %d: upgrade this binary", created.Format,
			events.FormatVersion,
		)
	}
	if seal, ok := e.Event.(events.LogSealed); ok && v.brokenSeal == nil {
		v.report.Seals++
		v.sealed, v.brokenSeal = merkle.CheckSeal(sequence, seal.Checkpoint, v.key, v.sealed, v.tree.Tree)
	}
	if e.Stream == events.WitnessStream {
		return v.judgeWitnesses(sequence, e.Event)
	}
	return v.report.Engagement.judge(sequence, e.Event)
}

func (v *verifier) checkRoot() error {
	held, signed := v.tree.Size(), v.report.Tree.N
	switch {
	case held < signed:
		return v.locateFault(fmt.Sprintf("events were dropped: the pack holds %d, and its checkpoint covers %d", held, signed))
	case held > signed:
		return v.locateFault(fmt.Sprintf("events were added: the pack holds %d, and its checkpoint covers %d", held, signed))
	}
	actual, err := v.tree.Tree(held)
	if err == nil && actual != v.report.Tree {
		return v.locateFault("events were changed or swapped: their root is not the checkpoint's")
	}
	return err
}

// locateFault adds to a wrong root where the fault is: to the line if it upsets a stream's order, and else between two seals.
// It remembers every stream, which a true pack is spared.
func (v *verifier) locateFault(fault string) error {
	due := map[string]int64{}
	disorder := v.eachLine(func(sequence int64, _ []byte, e events.Stored) error {
		if e.Revision != due[e.Stream] {
			return fmt.Errorf(
				"%s; line %d is revision %d of %q, where revision %d is due", fault, sequence, e.Revision, e.Stream,
				due[e.Stream],
			)
		}
		due[e.Stream]++
		return nil
	})
	last := v.tree.Size()
	if broken, ok := errors.AsType[*merkle.BrokenSealError](v.brokenSeal); ok {
		last = broken.Sequence
	}
	return cmp.Or(disorder, fmt.Errorf("%s; the first fault is in lines %d to %d", fault, min(v.sealed+1, last), last))
}

func (v *verifier) checkPrefix(checkpoint []byte) error {
	if checkpoint == nil {
		return nil
	}
	kept, err := merkle.Open(checkpoint, v.key)
	if err != nil {
		return fmt.Errorf("the kept checkpoint is not of this log and key: %w", err)
	}
	v.report.Kept = kept.N
	if kept.N > v.tree.Size() {
		return fmt.Errorf(
			"the tail was cut, or the pack is the older of the two: it ends at event %d, and the kept checkpoint covers %d",
			v.tree.Size(), kept.N,
		)
	}
	actual, err := v.tree.Tree(kept.N)
	if err == nil && actual != kept {
		return fmt.Errorf("the history was rewritten: the first %d events are not those that the kept checkpoint covers", kept.N)
	}
	return err
}

func (v *verifier) checkContent() error { return cmp.Or(v.brokenSeal, v.fault) }
