package queries

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/pack"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/limiter"
)

// An extract is judged and proved whole before any of it is sent, so it must fit in memory. What is left out counts too.
const (
	extractEvents = 50_000
	extractBytes  = 128 << 20
)

// ExtractRequest asks for the events that concern the id Subject, or else Value, up to a TLP.
type ExtractRequest struct {
	Subject, Value string
	Ceiling        stix.TLP
}

// Extract is some of a tenant's events, proved and ready to be sent.
type Extract struct {
	pack.Extract
	memory *limiter.Permit
}

// Release lets another export have its memory.
func (e Extract) Release() { e.memory.Release() }

// Write streams it as a zip.
func (e Extract) Write(to io.Writer) error { return pack.WriteExtract(to, e.Extract) }

// Extract returns those of a tenant's events that a request asks for and a checkpoint covers, each with its proof.
// The caller releases it, unless there is an error.
func (q *Queries) Extract(ctx context.Context, tenant string, checkpoint []byte, r ExtractRequest) (extract Extract, err error) {
	key, tree, err := q.openCheckpoint(ctx, checkpoint)
	if err != nil {
		return Extract{}, err
	}
	x := &extraction{
		q: q, tenant: tenant, tree: tree, ceiling: r.Ceiling,
		subject: strings.TrimSpace(r.Subject), value: value.Parse(r.Value), taken: map[int64]bool{},
	}
	defer func() {
		if err != nil {
			x.memory.Release()
		}
	}()
	shown, err := x.choose(ctx)
	if err != nil {
		return Extract{}, err
	}
	extract.Checkpoint, extract.Key, extract.memory = checkpoint, key, &x.memory
	if extract.Scope, err = x.scope(ctx, len(shown)); err != nil {
		return Extract{}, err
	}
	extract.Events, err = q.proveAll(ctx, tree, shown)
	x.memory.Shrink(int64(2*x.bytes + len(shown)*proofBytes))
	return extract, err
}

// extraction is one extract while its events are being chosen.
type extraction struct {
	q       *Queries
	tenant  string
	tree    tlog.Tree
	ceiling stix.TLP
	// subject is empty if the extract is of value. Spellings are then the canonical forms that are the same as it.
	subject   string
	value     value.Value
	spellings []string

	// taken has the sequence of each event that has been found, whether it is shown or left out.
	taken   map[int64]bool
	bytes   int
	memory  limiter.Permit
	leftOut pack.LeftOut
}

// numberedEvent is an event with its sequence.
type numberedEvent struct {
	sequence int64
	events.Recorded
}

// choose returns the events to show, in order: those that concern the subject or the value, and their background.
func (x *extraction) choose(ctx context.Context) ([]numberedEvent, error) {
	find := x.findSubject
	if x.subject == "" {
		find = x.findValue
	}
	own, err := x.take(ctx, find)
	if err != nil {
		return nil, err
	}
	if len(x.taken) == 0 {
		return nil, x.errNothing()
	}
	shown, above, err := x.splitAtCeiling(ctx, own)
	if err != nil {
		return nil, err
	}
	background, err := x.take(ctx, x.backgroundOf(shown).find)
	if err != nil {
		return nil, err
	}
	background, aboveToo, err := x.splitAtCeiling(ctx, background)
	if err != nil {
		return nil, err
	}
	// The background of an event that is left out would still tell when and from where it came.
	unneeded, err := x.take(ctx, x.backgroundOf(above).find)
	x.leftOut.AboveTLP = len(above) + len(aboveToo) + len(unneeded)

	shown = append(shown, background...)
	slices.SortFunc(shown, func(a, b numberedEvent) int { return cmp.Compare(a.sequence, b.sequence) })
	return shown, err
}

func (x *extraction) errNothing() error {
	switch {
	case x.subject != "":
		return fault.NotFound("no event of this tenant concerns that subject; it must be the id of an investigation, object, alert or run")
	case x.value.Kind == "":
		return fault.Invalid("value must be an address, a range, a domain, a URL, a mail address or a hash")
	}
	return fault.NotFound("no event of this tenant concerns that value")
}

func errExtractTooLarge() error {
	return fault.Invalid("an extract is limited to %d events and %d MiB, and this one would be larger; "+
		"take one of a single object, alert or value, or a whole pack", extractEvents, extractBytes>>20)
}
