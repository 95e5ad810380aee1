package pack

import (
	"errors"
	"fmt"
	"time"

	"golang.org/x/mod/sumdb/note"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/merkle"
)

// Witnessed is how much of a pack a witness has cosigned.
type Witnessed struct {
	Name string
	// Size is that of the largest prefix, and Time the witness's own clock when it signed that.
	Size int64
	Time time.Time
	// RefusedAt is the sequence of an event that records a refusal which no cosignature follows, or 0.
	RefusedAt int64

	key note.Verifier
}

func (v *verifier) trustWitnesses(keys []string) error {
	for _, text := range keys {
		key, err := merkle.ParseWitnessKey(text)
		if err != nil {
			return fmt.Errorf("the witness %q: %w", text, err)
		}
		v.report.Witnesses = append(v.report.Witnesses, Witnessed{Name: key.Name(), key: key})
	}
	return nil
}

// judgeWitnesses holds every cosignature to the events before it: one that fits an early prefix excuses no later one.
func (v *verifier) judgeWitnesses(sequence int64, e events.Event) error {
	for i := range v.report.Witnesses {
		w := &v.report.Witnesses[i]
		switch d := e.(type) {
		case events.WitnessCosigned:
			if err := v.judgeCosignature(w, []byte(d.Checkpoint)); err != nil {
				return err
			}
		case events.WitnessFailed:
			if d.Refused && d.Name == w.Name {
				w.RefusedAt = sequence
			}
		}
	}
	return nil
}

func (v *verifier) judgeCosignature(w *Witnessed, checkpoint []byte) error {
	_, at, err := merkle.Cosignature(checkpoint, w.key)
	if errors.Is(err, merkle.ErrOtherKey) {
		return nil
	} else if err != nil {
		return fmt.Errorf("the cosignature of the witness %s is not valid: %w", w.Name, err)
	}
	cosigned, err := merkle.Open(checkpoint, v.key)
	if err != nil {
		return fmt.Errorf("what the witness %s cosigned is not a checkpoint of this log: %w", w.Name, err)
	}
	if cosigned.N > v.tree.Size() {
		return fmt.Errorf("the history was cut: the witness %s cosigned %d events, and only %d come before its cosignature",
			w.Name, cosigned.N, v.tree.Size())
	}
	if actual, err := v.tree.Tree(cosigned.N); err != nil {
		return err
	} else if actual != cosigned {
		return fmt.Errorf("the history was rewritten: the first %d events are not those that the witness %s cosigned",
			cosigned.N, w.Name)
	}
	if cosigned.N >= w.Size {
		w.Size, w.Time, w.RefusedAt = cosigned.N, at, 0
	}
	return nil
}

func (v *verifier) checkWitnessed() error {
	for _, w := range v.report.Witnesses {
		switch {
		case w.Size == 0 && w.RefusedAt > 0:
			return fmt.Errorf("it holds no cosignature by the witness %s, and event %d records that witness's refusal",
				w.Name, w.RefusedAt)
		case w.Size == 0:
			return fmt.Errorf("it holds no cosignature by the witness %s with this key", w.Name)
		}
	}
	return nil
}
