package queries

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
)

const (
	// namedObjects is the most objects, or alerts, of a tenant that one round names. More are a burst, which has no id.
	namedObjects = 10
	// A stretch of the history with more appends or events than these is not read: everything counts as changed.
	roundAppends = 10_000
	roundEvents  = 200_000
)

// Change says that something may now read otherwise. Without an id, any number of its kind may.
type Change struct {
	Kind, ID string
	// Sequence is the end of the last append that changed it.
	Sequence int64
}

// round is what changed after one sequence and up to another, oldest first, for every caller.
type round struct {
	after, upTo int64
	changes     []addressedChange
	// reassessed are the users whose rights or credentials may have changed.
	reassessed map[string]bool
	// skipped is set if the stretch was too long to read.
	skipped bool
	blocked []string
}

// addressedChange has the audience of the round's end, and that of its start if the change can have cost it a reader.
type addressedChange struct {
	Change
	now, before *audience
}

// shownTo returns the changes after a sequence that the caller may know of.
// Something that the caller could read, and no longer can, is told without its id.
func (r *round) shownTo(by auth.Principal, after int64) (shown []Change) {
	if r.skipped {
		for _, kind := range changeKinds {
			shown = append(shown, Change{Kind: kind, Sequence: r.upTo})
		}
		return shown
	}
	for _, c := range r.changes {
		switch {
		case c.Sequence <= after:
		case c.now.includes(by):
			shown = append(shown, c.Change)
		case c.before.includes(by):
			shown = append(shown, Change{Kind: c.Kind, Sequence: c.Sequence})
		}
	}
	return shown
}

// thing is what a change is to. Objects have a tenant, since several tenants can hold one id.
type thing struct{ kind, id, tenant string }

// changedAppend is an append with the objects that it brought, up to one more than are named, and where they were filed.
type changedAppend struct {
	First, Revision, Count  int64
	Stream, Tenant, ActorID string
	Types                   []string
	TypeFrom, TypeTo        []int64
	Objects, FiledIn        []string
}

// gathering is a round while it is being read.
type gathering struct {
	*round
	last map[thing]int64
	// narrowed are the things that may have lost a reader, and endedJobs the sequences at which jobs ended.
	narrowed  map[thing]bool
	endedJobs map[string]int64
}

// readRound costs a few queries however many streams are open. It reads the log only for what the index of appends does not tell.
func (q *Queries) readRound(ctx context.Context, after int64) (*round, error) {
	g := gathering{
		round: &round{after: after, reassessed: map[string]bool{}},
		last:  map[thing]int64{}, narrowed: map[thing]bool{}, endedJobs: map[string]int64{},
	}
	ctx = Arrived(ctx)
	appends, err := read(ctx, q, anyTenant, func(v view) ([]changedAppend, error) {
		g.upTo, g.blocked = max(after, v.sequence), v.blocked
		if v.sequence-after > roundEvents {
			return nil, nil
		}
		return all[changedAppend](ctx, v, `
			SELECT a.first, a.revision, a.count, a.stream, a.tenant, a.actor_id, a.types, a.type_from, a.type_to, o.ids, o.filed_in
			FROM append a, LATERAL (
				SELECT (array_agg(id))[:$3], array_agg(DISTINCT investigation::text) FILTER (WHERE investigation IS NOT NULL)
				FROM arrival WHERE $4 = ANY (a.types) AND sequence >= a.first AND sequence < a.first + a.count AND version IS NOT NULL
			) o (ids, filed_in)
			WHERE a.first > $1 ORDER BY a.first LIMIT $2`, after, roundAppends+1, namedObjects+1, events.IngestDecided{}.Type())
	})
	g.skipped = g.upTo-after > roundEvents || len(appends) > roundAppends
	if err != nil || g.skipped {
		return g.round, err
	}
	for _, a := range appends {
		if err := q.gatherAppend(ctx, g, a); err != nil {
			return nil, asFault(err)
		}
	}
	g.merge("object")
	g.merge("alert")
	if err := q.address(ctx, g); err != nil {
		return nil, err
	}
	slices.SortFunc(g.changes, func(a, b addressedChange) int {
		return cmp.Or(cmp.Compare(a.Sequence, b.Sequence), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.ID, b.ID))
	})
	return g.round, nil
}

func (q *Queries) gatherAppend(ctx context.Context, g gathering, a changedAppend) error {
	for _, id := range a.Objects {
		g.add(a, thing{"object", id, a.Tenant})
	}
	for _, id := range a.FiledIn {
		g.add(a, thing{kind: "investigation", id: id})
	}
	from, to := a.Count, int64(-1)
	for i, eventType := range a.Types {
		if !g.gatherType(a, eventType) {
			from, to = min(from, a.TypeFrom[i]), max(to, a.TypeTo[i])
		}
	}
	if to < from {
		return nil
	}
	for record, err := range q.log.Read(ctx, a.Stream, a.Revision+from, int(to-from+1)) {
		if err != nil {
			return err
		}
		if e, err := events.Decode(record.Stored); err == nil { // one that does not decode is parked, and changes nothing
			g.gatherEvent(a, e.Event)
		}
	}
	return nil
}

func (g gathering) add(a changedAppend, t thing) { g.last[t] = a.First + a.Count - 1 }

// verbOf splits "note.added.v1" into note and added.
func verbOf(eventType string) (noun, verb string) {
	noun, rest, _ := strings.Cut(eventType, ".")
	verb, _, _ = strings.Cut(rest, ".")
	return noun, verb
}

// gatherType takes the frequent events, of which the type and the stream tell all. It reports whether this is one.
func (g gathering) gatherType(a changedAppend, eventType string) bool {
	noun, verb := verbOf(eventType)
	switch noun {
	case "log", "preference":
		return true
	case "ingest":
		return verb != "requested"
	case "auth":
		if verb == "logout" {
			g.reassessed[a.ActorID] = true
		}
		return true
	case "note", "hypothesis", "task", "evidence":
		id, ok := strings.CutPrefix(a.Stream, events.InvestigationStream(""))
		if ok {
			g.add(a, thing{kind: "investigation", id: id})
		}
		return ok
	case "job":
		id, ok := strings.CutPrefix(a.Stream, events.JobStream(""))
		if ok && verb != "renewed" {
			g.add(a, thing{kind: "job", id: id})
		}
		if ok && verb == "ended" {
			g.endedJobs[id] = a.First + a.Count - 1
		}
		return ok
	}
	return false
}

// kindOfNoun is the kind that a noun's events change. Their first subject is its id.
var kindOfNoun = map[string]string{
	"investigation": "investigation", "correlation": "investigation", "gaps": "investigation", "graph": "investigation",
	"evidence": "investigation", "sample": "analysis", "analysis": "analysis", "report": "report", "rule": "rule",
	"run": "run", "scenario": "scenario", "allowlist": "allowlist", "user": "user", "key": "key", "tenant": "tenant",
	"webhook": "webhook", "siem": "siem", "logs": "log_batch",
	"source": "source", "retraction": "retraction",
}

func (g gathering) gatherEvent(a changedAppend, e events.Event) {
	if requester, ok := e.(events.JobRequester); ok {
		g.add(a, thing{kind: "job", id: requester.Job().ID})
	}
	if events.ChangesAccess(e.Type()) {
		for _, id := range e.Subjects() {
			g.reassessed[id] = true
		}
	}
	noun, verb := verbOf(e.Type())
	if noun == "retraction" {
		for _, kind := range []string{"object", "investigation", "report", "source", "alert"} {
			g.add(a, thing{kind, "", a.Tenant})
		}
	}
	switch kind := kindOfNoun[noun]; {
	case kind != "" && len(e.Subjects()) > 0:
		t := thing{kind: kind, id: e.Subjects()[0]}
		g.add(a, t)
		if noun == "investigation" || slices.Contains([]string{"deleted", "removed", "revoked"}, verb) {
			g.narrowed[t] = true
		}
	case noun == "object":
		g.add(a, thing{"object", e.Subjects()[0], a.Tenant})
	case noun == "alert":
		ids := e.Subjects()
		if _, many := e.(events.AlertsMatched); !many {
			ids = ids[:1]
		}
		for _, id := range ids {
			g.add(a, thing{"alert", id, a.Tenant})
		}
	case noun == "erasure":
		made, _ := e.(events.ErasureMade)
		for _, id := range made.BatchIDs {
			g.add(a, thing{kind: "log_batch", id: id})
		}
		for _, id := range made.AnalysisIDs {
			g.add(a, thing{kind: "analysis", id: id})
		}
	case noun == "drill":
		g.add(a, thing{kind: "run", id: e.Subjects()[1]})
	case noun == "feed":
		g.add(a, thing{"scenario", "", auth.DefaultTenant})
	case noun == "witness":
		g.add(a, thing{"witness", "", auth.DefaultTenant})
	case noun == "engagement":
		g.add(a, thing{"engagement", "", auth.DefaultTenant})
	}
}

// merge makes one change of a tenant's many things of a kind.
func (g gathering) merge(kind string) {
	counts, newest := map[string]int{}, map[string]int64{}
	for t, sequence := range g.last {
		if t.kind == kind {
			counts[t.tenant]++
			newest[t.tenant] = max(newest[t.tenant], sequence)
		}
	}
	maps.DeleteFunc(g.last, func(t thing, _ int64) bool { return t.kind == kind && counts[t.tenant] > namedObjects })
	for tenant, n := range counts {
		if n > namedObjects {
			g.last[thing{kind, "", tenant}] = newest[tenant]
		}
	}
}
