package ingest

import (
	"context"
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/intel/edition"
	"github.com/custody/custody/internal/intel/stix"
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
	// escaped is how many times as long escaping can make a text.
	escaped = 6
)

// Chunks decides the entries of a request, after so many decisions, and yields the rest
// in runs that each fit one append. Investigations are looked up anew for each run.
func (c *Commands) Chunks(ctx context.Context, rules Rules, decided int) iter.Seq2[[]events.IngestDecided, error] {
	return func(yield func([]events.IngestDecided, error) bool) {
		plan, err := c.plan(ctx, rules.Request)
		if err != nil {
			yield(nil, err)
			return
		}
		for chunk, err := range c.decisions(ctx, rules, plan, c.storedEntries(ctx, rules.Request, plan.Next(decided))) {
			var recorded []events.IngestDecided
			if err == nil {
				recorded, err = c.withContent(ctx, chunk)
			}
			if !yield(recorded, err) || err != nil {
				return
			}
		}
	}
}

// decision is one whose object has not been given its place yet. A rejected entry has no object.
type decision struct {
	events.IngestDecided
	kept *stix.Object
}

// inline returns the object if an event can hold it. The log takes only strict JSON, which a lone surrogate escape is not.
func (d decision) inline() jsontext.Value {
	if d.kept == nil {
		return nil
	}
	if raw := jsontext.Value(d.kept.Raw()); len(raw) <= inlineBytes && raw.IsValid() {
		return raw
	}
	return nil
}

// withContent puts each new content in its decision, or else in a blob.
func (c *Commands) withContent(ctx context.Context, chunk []decision) (recorded []events.IngestDecided, err error) {
	recorded = make([]events.IngestDecided, len(chunk))
	for i, d := range chunk {
		if d.kept != nil && d.SameAs == 0 {
			if d.Object = d.inline(); d.Object == nil {
				if d.ObjectBlob, err = c.blobs.Put(ctx, d.kept.Raw()); err != nil {
					return nil, err
				}
			}
		}
		recorded[i] = d.IngestDecided
	}
	return recorded, nil
}

// decisions yields those on the entries that a plan does not pass over, in runs. It stores nothing.
func (c *Commands) decisions(
	ctx context.Context, rules Rules, plan edition.Plan, entries iter.Seq2[stix.Entry, error],
) iter.Seq2[[]decision, error] {
	return func(yield func([]decision, error) bool) {
		var chunk []decision
		var size int
		known := map[string]investigation.Investigation{"": {}}
		for entry, err := range entries {
			if err == nil && plan.PassOver.Has(entry.Index) {
				continue
			}
			if entry = entry.Made(); rules.Request.Changes != nil {
				entry = plan.Made(entry)
			}
			var d decision
			if err == nil {
				d, err = c.decide(ctx, rules, entry, known)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			chunk, size = append(chunk, d), size+sizeBound(d.IngestDecided, entry)
			if len(chunk) == chunkDecisions || size >= chunkBytes {
				if err := c.referToKnown(ctx, rules.Tenant, chunk); !yield(chunk, err) || err != nil {
					return
				}
				chunk, size, known = nil, 0, map[string]investigation.Investigation{"": {}}
			}
		}
		if len(chunk) > 0 {
			yield(chunk, c.referToKnown(ctx, rules.Tenant, chunk))
		}
	}
}

// referToKnown sets SameAs on each decision whose content the workspace has, and which can name its object in whole.
func (c *Commands) referToKnown(ctx context.Context, tenant string, chunk []decision) error {
	if c.known == nil {
		return nil
	}
	ids := make([]string, len(chunk))
	for i, d := range chunk {
		ids[i] = d.ObjectID
	}
	known, err := c.known.KnownVersions(ctx, tenant, ids)
	for i, d := range chunk {
		if versions := known[d.ObjectID]; versions != nil && d.kept != nil && d.ObjectID == d.kept.ID() {
			chunk[i].SameAs = versions[d.kept.Digest()]
		}
	}
	return err
}

func (c *Commands) decide(
	ctx context.Context, rules Rules, entry stix.Entry, known map[string]investigation.Investigation,
) (_ decision, err error) {
	if entry.Rejection == nil {
		if entry.Rejection = entry.Object.TooManyValues(); entry.Rejection != nil {
			entry.ID = entry.Object.ID()
		}
	}
	if entry.Rejection != nil {
		return decision{IngestDecided: events.IngestDecided{
			IngestID: rules.Request.IngestID, Index: entry.Index, ObjectID: clip(entry.ID), Outcome: events.Rejected,
			Warnings: []events.Warning{{Code: entry.Rejection.Code, Message: clip(entry.Rejection.Message)}},
		}}, nil
	}
	id := rules.Destination(entry.Object)
	destination, ok := known[id]
	if !ok {
		if destination, err = c.investigations.Load(ctx, id); err != nil {
			return decision{}, err
		}
		known[id] = destination
	}
	d, kept := rules.Apply(entry.Object, destination)
	d.IngestID, d.Index = rules.Request.IngestID, entry.Index
	if rules.Request.Changes != nil {
		d.Part, d.PartModified, d.Fingerprint = entry.Part, entry.PartModified.UTC(), entry.Fingerprint
	}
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
	return decision{d, kept}, nil
}

// sizeBound bounds the part of a decision's stored size that its sender controls.
// An object in a blob counts too: it costs the projector as much, and every read waits for the projector.
func sizeBound(d events.IngestDecided, entry stix.Entry) int {
	text := len(d.ObjectID) + len(d.Part)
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
