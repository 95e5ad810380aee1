package pack

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/merkle"
)

// ErrNeedsWholePack means that an extract cannot be held to what the auditor has kept. It says nothing against the extract.
var ErrNeedsWholePack = errors.New("that takes a whole pack")

// ExtractReport is what a true extract holds.
type ExtractReport struct {
	Key string
	// Tree is the whole log's, of which the extract holds Events.
	Tree   tlog.Tree
	Events int
	Scope  Scope
}

// IsExtract reports whether the file has anything that only an extract has.
func (p *Pack) IsExtract() bool { return p.files[scopeFile] != nil || p.files[proofsFile] != nil }

// VerifyExtract checks an extract, and returns the first fault. It gives visit each event that it has proved,
// in order, whose bytes last only for that call. A kept checkpoint must be of the extract's size, and no witness can be asked for.
func (p *Pack) VerifyExtract(trust Trust, visit func(Scope, Proved)) (ExtractReport, error) {
	if !p.IsExtract() {
		return ExtractReport{}, errors.New("it is not an extract: it has no " + scopeFile)
	}
	if len(trust.Witnesses) > 0 {
		return ExtractReport{}, fmt.Errorf("an extract holds no cosignature, so it cannot be held to a witness: %w", ErrNeedsWholePack)
	}
	scope, err := p.scope()
	if err != nil {
		return ExtractReport{}, err
	}
	v := verifier{Pack: p}
	for _, check := range []func() error{
		p.extractLayout,
		func() error { return v.checkSignature(trust.Key) },
		p.checkOneSignature,
		func() error { return v.checkSameTree(trust.Checkpoint) },
	} {
		if err := check(); err != nil {
			return ExtractReport{}, err
		}
	}
	held, err := p.eachProved(v.report.Tree, func(e Proved) { visit(scope.Scope, e) })
	if err != nil {
		return ExtractReport{}, err
	}
	if held != scope.Events {
		return ExtractReport{}, fmt.Errorf(
			"events were dropped or added: the extract holds %d, and %s says %d", held, scopeFile, scope.Events,
		)
	}
	return ExtractReport{Key: v.report.Key, Tree: v.report.Tree, Events: held, Scope: scope.Scope}, nil
}

func (p *Pack) scope() (s scopeRecord, err error) {
	text, err := p.text(scopeFile)
	if err != nil {
		return s, err
	}
	err = json.Unmarshal(text, &s)
	switch {
	case s.Format > extractFormat:
		return s, fmt.Errorf("the extract has format %d, and this release reads up to %d: upgrade this binary", s.Format, extractFormat)
	case err != nil, s.Format < 1, s.Subject == "" && s.Value == "", min(s.LeftOut.AboveTLP, s.LeftOut.OtherTenants, s.LeftOut.Secrets) < 0:
		return s, fmt.Errorf("%s has been changed: it does not describe an extract", scopeFile)
	}
	return s, nil
}

func (p *Pack) extractLayout() error {
	for _, name := range slices.Sorted(maps.Keys(p.files)) {
		if !slices.Contains([]string{scopeFile, eventsFile, proofsFile, checkpointFile, keyFile}, name) {
			return fmt.Errorf("the file %q was added: an extract has no such file", name)
		}
	}
	return nil
}

// checkOneSignature refuses what a reader of notes lets pass: further signatures, and spare bits set in the base64.
func (p *Pack) checkOneSignature() error {
	checkpoint, err := p.Checkpoint()
	if err != nil {
		return err
	}
	signature := checkpoint[bytes.LastIndexByte(checkpoint, ' ')+1:]
	_, err = base64.StdEncoding.Strict().DecodeString(string(signature))
	if err != nil || bytes.Count(checkpoint, []byte("\n")) != 5 {
		return fmt.Errorf("%s has been changed: it is not as it was signed", checkpointFile)
	}
	return nil
}

// checkSameTree is all that an extract can do with a kept checkpoint, since it has no proof that leads from another size.
func (v *verifier) checkSameTree(checkpoint []byte) error {
	if checkpoint == nil {
		return nil
	}
	kept, err := merkle.Open(checkpoint, v.key)
	switch {
	case err != nil:
		return fmt.Errorf("the kept checkpoint is not of this log and key: %w", err)
	case kept.N != v.report.Tree.N:
		return fmt.Errorf(
			"the kept checkpoint covers %d events and the extract's covers %d, and an extract cannot show that one extends the other: %w",
			kept.N, v.report.Tree.N, ErrNeedsWholePack,
		)
	case kept != v.report.Tree:
		return fmt.Errorf("the history was rewritten: the first %d events are not those that the kept checkpoint covers", kept.N)
	}
	return nil
}

// eachProved reads the events and the proofs side by side, and counts them.
func (p *Pack) eachProved(tree tlog.Tree, visit func(Proved)) (held int, err error) {
	file, err := p.open(proofsFile)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	proofs := bufio.NewReaderSize(file, maxText)
	var previous int64
	err = p.eachLine(func(line int64, leaf []byte, e events.Stored) error {
		proved, err := readProof(proofs, line)
		switch {
		case err != nil:
			return err
		case proved.Sequence <= previous:
			return fmt.Errorf("events were swapped or repeated: line %d is event %d, after event %d", line, proved.Sequence, previous)
		case tlog.CheckRecord(proved.Proof, tree.N, tree.Hash, proved.Sequence-1, tlog.RecordHash(leaf)) != nil:
			return fmt.Errorf(
				"line %d of %s, or its proof, has been changed: it is not event %d of the signed log", line, eventsFile, proved.Sequence,
			)
		}
		proved.Event, previous = e, proved.Sequence
		held++
		visit(proved)
		return nil
	})
	if err != nil {
		return 0, err
	}
	// Reading to the end also checks the zip's checksum.
	if _, err := proofs.ReadByte(); err == nil {
		return 0, fmt.Errorf("events were dropped: %s goes on after the last of the %d events", proofsFile, held)
	} else if !errors.Is(err, io.EOF) {
		return 0, fmt.Errorf("%s is damaged: %w", proofsFile, err)
	}
	return held, nil
}

func readProof(proofs *bufio.Reader, line int64) (Proved, error) {
	text, err := proofs.ReadSlice('\n')
	switch {
	case errors.Is(err, io.EOF) && len(text) == 0:
		return Proved{}, fmt.Errorf("line %d of %s was added, or its proof dropped: %s has none for it", line, eventsFile, proofsFile)
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull):
		return Proved{}, fmt.Errorf("%s is damaged, at or before line %d: %w", proofsFile, line, err)
	}
	var read struct {
		Sequence int64            `json:"sequence"`
		Hashes   tlog.RecordProof `json:"hashes"`
	}
	err = json.Unmarshal(text, &read)
	proved := Proved{Sequence: read.Sequence, Proof: read.Hashes}
	if err != nil || proved.Sequence < 1 || !bytes.Equal(append(proved.appendProof(nil), '\n'), text) {
		return Proved{}, fmt.Errorf("line %d of %s has been changed: it is not in the form of a proof", line, proofsFile)
	}
	return proved, nil
}
