package pack

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/zip"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/events"
)

// The names that an extract has besides a pack's events, checkpoint and key.
const (
	scopeFile  = "extract.json"
	proofsFile = "proofs.jsonl"
)

// extractFormat is the format of the extracts that this release writes, and the highest that it reads.
const extractFormat = 1

// Extract is some of a log's events, each with its proof of inclusion.
type Extract struct {
	Scope      Scope
	Checkpoint []byte
	Key        string
	// Events are in the order of the log.
	Events []Proved
}

// Scope is what the server says of how it chose an extract's events. No signature covers it.
type Scope struct {
	// Subject is the id that was asked for, or else Value is the value.
	Subject string `json:"subject,omitzero"`
	Value   string `json:"value,omitzero"`
	// Tenant is the id of the tenant whose events these are.
	Tenant string `json:"tenant"`
	// TLP is the ceiling, in lower case and without a prefix: "amber".
	TLP     string  `json:"tlp"`
	LeftOut LeftOut `json:"left_out"`
}

// LeftOut counts the events that concern an extract's subject and are not in it. Each is counted once.
type LeftOut struct {
	AboveTLP     int `json:"above_tlp"`
	OtherTenants int `json:"other_tenants"`
	Secrets      int `json:"secrets,omitzero"`
}

// Proved is an event with its place in the tree of a checkpoint.
type Proved struct {
	Sequence int64
	Event    events.Stored
	// Proof is that of tlog.ProveRecord(size, Sequence-1, …).
	Proof tlog.RecordProof
}

// scopeRecord is the whole of scopeFile.
type scopeRecord struct {
	Format int `json:"format"`
	Scope
	Events int `json:"events"`
}

// WriteExtract streams an extract. After an error the zip has no directory, so nothing takes it for whole.
func WriteExtract(to io.Writer, x Extract) error {
	scope, err := json.Marshal(scopeRecord{Format: extractFormat, Scope: x.Scope, Events: len(x.Events)})
	if err != nil {
		return err
	}
	w := writer{zip: zip.NewWriter(to), now: time.Now()}
	err = cmp.Or(
		w.add(scopeFile, bytes.NewReader(append(scope, '\n'))),
		w.add(checkpointFile, bytes.NewReader(x.Checkpoint)),
		w.add(keyFile, strings.NewReader(x.Key+"\n")),
		w.lines(eventsFile, x.Events, func(p Proved, dst []byte) []byte { return p.Event.AppendLeaf(dst) }),
		w.lines(proofsFile, x.Events, Proved.appendProof),
	)
	if err != nil {
		return err
	}
	return w.zip.Close()
}

func (w writer) lines(name string, all []Proved, appendLine func(Proved, []byte) []byte) error {
	file, err := w.create(name)
	if err != nil {
		return err
	}
	lines := bufio.NewWriterSize(file, 256<<10)
	for _, p := range all {
		if _, err := lines.Write(append(appendLine(p, lines.AvailableBuffer()), '\n')); err != nil {
			return err
		}
	}
	return lines.Flush()
}

// appendProof appends a line of proofsFile. It is a template, so that a proof has exactly one spelling.
func (p Proved) appendProof(dst []byte) []byte {
	dst = strconv.AppendInt(append(dst, `{"sequence":`...), p.Sequence, 10)
	dst = append(dst, `,"hashes":[`...)
	for i, hash := range p.Proof {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(append(append(dst, '"'), hash.String()...), '"')
	}
	return append(dst, "]}"...)
}
