package pack_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/merkle"
	"github.com/custody/custody/events/pack"
	"github.com/custody/custody/internal/testkit/golden"
)

var scope = pack.Scope{Subject: "r", Tenant: "default", TLP: "amber", LeftOut: pack.LeftOut{AboveTLP: 2, OtherTenants: 1}}

// extract returns some events of a signed history.
func (h keyHolder) extract(history []events.Event, sequences ...int64) pack.Extract {
	whole, checkpoint := h.sign(history...)
	var stored []events.Stored
	var leaves []byte
	for e, err := range whole.Events() {
		h.must(err)
		e.Metadata, e.Data = slices.Clone(e.Metadata), slices.Clone(e.Data)
		hash := tlog.RecordHash(e.AppendLeaf(nil))
		stored, leaves = append(stored, e), append(leaves, hash[:]...)
	}
	tree := merkle.Subtrees(func(level int, index int64) ([]byte, error) {
		return leaves[index<<level*tlog.HashSize : (index+1)<<level*tlog.HashSize], nil
	})
	x := pack.Extract{Scope: scope, Checkpoint: checkpoint, Key: h.key}
	for _, sequence := range sequences {
		proof, err := tlog.ProveRecord(int64(len(stored)), sequence-1, tree)
		h.must(err)
		x.Events = append(x.Events, pack.Proved{Sequence: sequence, Event: stored[sequence-1], Proof: proof})
	}
	return x
}

// filesOf writes an extract, and unpacks it.
func (h keyHolder) filesOf(x pack.Extract) map[string][]byte {
	var written bytes.Buffer
	h.must(pack.WriteExtract(&written, x))
	archive, err := zip.NewReader(bytes.NewReader(written.Bytes()), int64(written.Len()))
	h.must(err)
	files := map[string][]byte{}
	for _, file := range archive.File {
		files[file.Name], err = fs.ReadFile(archive, file.Name)
		h.must(err)
	}
	return files
}

// verifyExtract returns the extract as the verifier has read it.
func (h keyHolder) verifyExtract(files map[string][]byte, trust pack.Trust) (x pack.Extract, err error) {
	p, err := pack.Open(h.zip(files))
	if err != nil {
		return x, err
	}
	defer p.Close()
	report, err := p.VerifyExtract(trust, func(_ pack.Scope, e pack.Proved) {
		e.Event.Metadata, e.Event.Data = slices.Clone(e.Event.Metadata), slices.Clone(e.Event.Data)
		x.Events = append(x.Events, e)
	})
	x.Scope, x.Key, x.Checkpoint = report.Scope, report.Key, files["checkpoint.txt"]
	return x, err
}

func goldenExtract(t testing.TB) map[string][]byte {
	files := map[string][]byte{}
	for _, name := range []string{"extract.json", "events.jsonl", "proofs.jsonl", "checkpoint.txt", "key.txt"} {
		files[name] = golden.File(t, "extract-1/"+name)
	}
	return files
}

func TestTheGoldenExtractVerifiesAndIsWrittenAgainAsItIs(t *testing.T) {
	h, files := newKeyHolder(t), goldenExtract(t)
	x, err := h.verifyExtract(files, pack.Trust{})
	h.must(err)
	if x.Scope != scope || len(x.Events) != 2 || x.Events[0].Sequence != 3 || x.Events[1].Sequence != 6 {
		t.Errorf("it is read as %+v", x)
	}
	if again := h.filesOf(x); !maps.EqualFunc(again, files, bytes.Equal) {
		t.Errorf("it is written as %s", again)
	}
}

func TestAnyChangedByteFailsAnExtract(t *testing.T) {
	h, files := newKeyHolder(t), goldenExtract(t)
	for _, name := range []string{"events.jsonl", "proofs.jsonl", "checkpoint.txt"} {
		for at := range files[name] {
			// The lowest bit is the one that base64 can have to spare.
			files[name][at] ^= 1
			if _, err := h.verifyExtract(files, pack.Trust{}); err == nil {
				t.Errorf("it verifies with byte %d of %s changed: %s", at, name, files[name])
			}
			files[name][at] ^= 1
		}
	}
}

func TestAnExtractNamesItsFault(t *testing.T) {
	h := newKeyHolder(t)
	history := []events.Event{token, queued, authorised, gated, kill}
	replace := func(name, old, with string) func(map[string][]byte) {
		return func(files map[string][]byte) { files[name] = bytes.Replace(files[name], []byte(old), []byte(with), 1) }
	}
	dropLast := func(names ...string) func(map[string][]byte) {
		return func(files map[string][]byte) {
			for _, name := range names {
				files[name] = slices.Collect(bytes.Lines(files[name]))[0]
			}
		}
	}
	for want, change := range map[string]func(map[string][]byte){
		"it is not event 3 of the signed log":  replace("events.jsonl", `"run_id":"r"`, `"run_id":"s"`),
		"it is not event 4 of the signed log":  replace("proofs.jsonl", `"sequence":5`, `"sequence":4`),
		"it is not event 99 of the signed log": replace("proofs.jsonl", `"sequence":5`, `"sequence":99`),
		"not in the form of a proof":           replace("proofs.jsonl", `:5`, `: 5`),
		"upgrade this binary":                  replace("extract.json", `"format":1`, `"format":2`),
		"does not describe an extract":         replace("extract.json", `"above_tlp":2`, `"above_tlp":-2`),
		"not as it was signed":                 replace("checkpoint.txt", "\n\n", "\n\n— other AAAAAAAA\n"),
		"goes on after the last":               dropLast("events.jsonl"),
		"has none for it":                      dropLast("proofs.jsonl"),
		"holds 1, and extract.json says 2":     dropLast("events.jsonl", "proofs.jsonl"),
		"extract.json is missing":              func(files map[string][]byte) { delete(files, "extract.json") },
		"an extract has no such file":          func(files map[string][]byte) { files["blobs/ab"] = nil },
	} {
		files := h.filesOf(h.extract(history, 3, 5))
		change(files)
		if _, err := h.verifyExtract(files, pack.Trust{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	for _, order := range [][]int64{{5, 3}, {3, 3}} {
		_, err := h.verifyExtract(h.filesOf(h.extract(history, order...)), pack.Trust{})
		if err == nil || !strings.Contains(err.Error(), "swapped or repeated") {
			t.Errorf("events %v: %v", order, err)
		}
	}
}

func TestAnExtractIsHeldToWhatTheAuditorKept(t *testing.T) {
	h := newKeyHolder(t)
	x := h.extract([]events.Event{token, queued}, 3)
	files := h.filesOf(x)
	_, rewritten := h.sign(queued, ungated)
	_, earlier := h.sign(token)
	if _, err := h.verifyExtract(files, pack.Trust{Key: h.key, Checkpoint: x.Checkpoint}); err != nil {
		t.Errorf("its own key and checkpoint: %v", err)
	}
	if _, err := h.verifyExtract(files, pack.Trust{Key: newKeyHolder(t).key}); err == nil || !strings.Contains(err.Error(), "wrong key") {
		t.Errorf("another key: %v", err)
	}
	if _, err := h.verifyExtract(files, pack.Trust{Checkpoint: rewritten}); err == nil || !strings.Contains(err.Error(), "rewritten") {
		t.Errorf("another history of the same size: %v", err)
	}
	if _, err := h.verifyExtract(files, pack.Trust{Checkpoint: earlier}); !errors.Is(err, pack.ErrNeedsWholePack) {
		t.Errorf("a checkpoint of another size: %v", err)
	}
	if _, err := h.verifyExtract(files, pack.Trust{Witnesses: []string{h.key}}); !errors.Is(err, pack.ErrNeedsWholePack) {
		t.Errorf("a witness: %v", err)
	}
}

func TestAnExtractAndAPackAreNotTakenForEachOther(t *testing.T) {
	h := newKeyHolder(t)
	// This one holds every event, so its root alone would pass.
	extract, err := pack.Open(h.zip(h.filesOf(h.extract([]events.Event{token}, 1, 2))))
	h.must(err)
	defer extract.Close()
	if _, err := extract.Verify(pack.Trust{}, quietly); err == nil || !strings.Contains(err.Error(), "it is an extract") {
		t.Errorf("an extract as a pack: %v", err)
	}
	whole, _ := h.sign(token)
	if _, err := whole.VerifyExtract(pack.Trust{}, nil); err == nil || !strings.Contains(err.Error(), "not an extract") {
		t.Errorf("a pack as an extract: %v", err)
	}
}

func FuzzNoChangeToAnExtractVerifies(f *testing.F) {
	f.Add("events.jsonl", uint16(0), uint16(0), []byte{})
	f.Add("events.jsonl", uint16(9999), uint16(0), []byte("\n"))
	f.Add("proofs.jsonl", uint16(12), uint16(1), []byte("9223372036854775807"))
	f.Add("proofs.jsonl", uint16(12), uint16(1), []byte("3.0"))
	f.Add("checkpoint.txt", uint16(13), uint16(1), []byte("2"))
	f.Add("extract.json", uint16(10), uint16(1), []byte("0"))
	f.Add("backup.txt", uint16(0), uint16(0), []byte("custody backup 1\n"))
	f.Fuzz(func(t *testing.T, name string, at, drop uint16, insert []byte) {
		original, files := goldenExtract(t), goldenExtract(t)
		before := files[name]
		files[name] = slices.Concat(before[:min(int(at), len(before))], insert, before[min(int(at)+int(drop), len(before)):])
		unchanged := maps.EqualFunc(files, original, bytes.Equal)
		// No signature covers the scope, the space around the key, or a folder's entry.
		unsigned := name == "extract.json" || name == "key.txt" || strings.HasSuffix(name, "/")

		key := strings.TrimSpace(string(original["key.txt"]))
		x, err := keyHolder{T: t}.verifyExtract(files, pack.Trust{Key: key})
		switch {
		case err != nil && unchanged:
			t.Fatalf("a true extract is refused: %v", err)
		case err == nil && (len(x.Events) != 2 || (!unchanged && !unsigned)):
			t.Fatalf("it verifies with %s as %q", name, files[name])
		}
	})
}
