package ingest

import (
	"context"
	"io"
	"iter"
	"math"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/intel/feed"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/input"
)

// The codes of the warnings about an object's content.
const (
	InvalidPattern = "invalid_pattern"
	invalidMarking = "invalid_marking"
	NestedBundle   = "nested_bundle"
	NotUTF8        = "not_utf8"
)

const (
	// A chunk is one append, which may hold 1 MiB with its envelopes.
	chunkDecisions = 500
	chunkBytes     = 512 << 10
	// inlineBytes is the size above which an object goes to a blob.
	inlineBytes = 64 << 10
)

// Chunks decides the entries of a request from an index on, and yields the decisions
// in runs that each fit one append. Investigations are looked up anew for each run.
func (c *Commands) Chunks(ctx context.Context, rules Rules, from int) iter.Seq2[[]events.IngestDecided, error] {
	return func(yield func([]events.IngestDecided, error) bool) {
		body, err := c.blobs.Open(ctx, rules.Request.Body)
		if err != nil {
			yield(nil, err)
			return
		}
		defer body.Close()

		var chunk []events.IngestDecided
		var size int
		known := map[string]investigation.Investigation{"": {}}
		for entry, err := range entries(body, rules.Request, from) {
			var decision events.IngestDecided
			if err == nil {
				decision, err = c.decide(ctx, rules, entry, known)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			chunk, size = append(chunk, decision), size+sizeBound(decision, entry)
			if len(chunk) == chunkDecisions || size >= chunkBytes {
				if !yield(chunk, nil) {
					return
				}
				chunk, size, known = nil, 0, map[string]investigation.Investigation{"": {}}
			}
		}
		if len(chunk) > 0 {
			yield(chunk, nil)
		}
	}
}

// entries reads an accepted body. It passed the limits then, and this process's settings must not refuse it now.
func entries(body io.Reader, request events.IngestRequested, from int) iter.Seq2[stix.Entry, error] {
	limits := stix.Limits{
		BodyBytes: math.MaxInt64 / 2, Objects: math.MaxInt32, ObjectBytes: input.Size(request.ObjectLimit), Depth: MaxDepth,
	}
	return feed.Entries(body, stix.Layout{Form: stix.Form(request.Form)}, feed.Options{}, limits, from)
}

// MaxDepth is the most that the limit on nesting may be set to.
const MaxDepth = 512

func (c *Commands) decide(
	ctx context.Context, rules Rules, entry stix.Entry, known map[string]investigation.Investigation,
) (d events.IngestDecided, err error) {
	if entry.Rejection != nil {
		return events.IngestDecided{
			IngestID: rules.Request.IngestID, Index: entry.Index, ObjectID: clip(entry.ID), Outcome: events.Rejected,
			Warnings: []events.Warning{{Code: entry.Rejection.Code, Message: clip(entry.Rejection.Message)}},
		}, nil
	}
	id := rules.Destination(entry.Object)
	destination, ok := known[id]
	if !ok {
		if destination, err = c.investigations.Load(ctx, id); err != nil {
			return d, err
		}
		known[id] = destination
	}
	d, kept := rules.Apply(entry.Object, destination)
	d.IngestID, d.Index = rules.Request.IngestID, entry.Index
	if err := kept.PatternError(); err != nil {
		d.Warnings = append(d.Warnings, events.Warning{
			Code: InvalidPattern, Message: clip("the pattern is kept, but its values cannot be searched: " + err.Error()),
		})
	}
	if kept.HasInvalidMarking() {
		d.Warnings = append(d.Warnings, events.Warning{
			Code:    invalidMarking,
			Message: "object_marking_refs must be a list of ids, and granular_markings a list of objects; this one counts as TLP:RED",
		})
	}
	if kept.Type() == "bundle" {
		d.Warnings = append(d.Warnings, events.Warning{
			Code: NestedBundle, Message: "this entry is a bundle, and the objects inside it were not ingested; send each bundle by itself",
		})
	}
	if w := entry.Warning; w != nil {
		d.Warnings = append(d.Warnings, events.Warning{Code: w.Code, Message: clip(w.Message)})
	}
	if entry.Recoded {
		d.Warnings = append(d.Warnings, events.Warning{
			Code: NotUTF8, Message: "bytes that are not UTF-8 were read as Windows-1252; save the file as UTF-8 if that is wrong",
		})
	}

	// The log takes only strict JSON, which a lone surrogate escape is not.
	if raw := jsontext.Value(kept.Raw()); len(raw) <= inlineBytes && raw.IsValid() {
		d.Object = raw
	} else {
		d.ObjectBlob, err = c.blobs.Put(ctx, raw)
	}
	return d, err
}

// sizeBound bounds the part of a decision's stored size that its sender controls. Escaping can make text six times as long.
// An object in a blob counts too: it costs the projector as much, and every read waits for the projector.
func sizeBound(d events.IngestDecided, entry stix.Entry) int {
	const escaped = 6
	text := len(d.ObjectID)
	if c := d.Claimed; c != nil {
		text += len(c.InvestigationID) + len(c.Origin) + len(c.LinkType) + len(c.Confidence)
	}
	for _, warning := range d.Warnings {
		text += len(warning.Message)
	}
	if entry.Object == nil {
		return escaped * text
	}
	return len(entry.Object.Raw()) + escaped*text
}
