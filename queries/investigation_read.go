package queries

import (
	"context"
	"slices"
	"strconv"

	"github.com/custody/custody/internal/platform/fault"
)

// listedIDs is where an investigation's lists of ids are cut.
const listedIDs = 1000

// investigationRead is the point read of a whole investigation. It can be large, so it shares no round trip.
type investigationRead struct {
	by reader
	id string
	// notes is how many of the newest are wanted. Nil is all.
	notes *int
}

// investigationRows are what its statements find.
type investigationRows struct {
	// head has one row if the tenant has the investigation.
	head       []investigationHead
	hypotheses []Hypothesis
	// notes are newest first, and no more than fit in one read.
	notes []placedNote
}

type investigationHead struct {
	InvestigationSummary
	Readable, AnyRetraction bool
	NoteCount               int
	Indicators, Observables []string
}

var investigationLists = `(SELECT count(*) FROM note WHERE investigation = readable.id), ` +
	firstFiled(`type = 'indicator'`) + `, ` + firstFiled(`type <> 'indicator'`)

// firstFiled selects the ids that were filed first, in those of the evidence's partitions that meet a condition.
func firstFiled(condition string) string {
	first := ` ORDER BY ` + oldestFirst + ` LIMIT ` + strconv.Itoa(listedIDs)
	return `ARRAY(SELECT e.id FROM evidence_count c, LATERAL (
			SELECT sequence, key, id FROM evidence
			WHERE (investigation, type, link_type) = (c.investigation, c.type, c.link_type)` + first + `
		) e WHERE c.investigation = readable.id AND ` + condition + first + `)`
}

func (r investigationRead) queue(b pointBatch, rows *investigationRows) {
	f := filter{args: []any{r.id}}
	r.by.narrow(&f)
	const found = `(SELECT * FROM investigation WHERE id = $1 OFFSET 0) i`
	// The lists are found by this id, so none is even read for a caller who may not see it.
	readable := `(SELECT i.id FROM ` + found + f.where() + `)`

	queueAll(b, &rows.head, `SELECT `+investigationColumns+`, readable.id IS NOT NULL,
			EXISTS (SELECT FROM retraction WHERE tenant = i.tenant), `+investigationLists+`
		FROM `+found+`, LATERAL (SELECT (SELECT i.id`+f.where()+`) OFFSET 0) readable (id) WHERE i.tenant = $2`, f.args...)
	queueAll(b, &rows.hypotheses,
		`SELECT `+hypothesisColumns+` FROM hypothesis WHERE investigation = `+readable+` ORDER BY sequence`, f.args...)
	limit, args := f.window(0, r.notes)
	queueAll(b, &rows.notes, someNotes(`investigation = `+readable, "DESC", limit), args...)
}

func (rows investigationRows) investigation() (Investigation, error) {
	if len(rows.head) == 0 {
		return Investigation{}, fault.NotFound("no such investigation")
	}
	head := rows.head[0]
	if !head.Readable {
		return Investigation{}, errNotOwn()
	}
	notes := make([]Note, 0, len(rows.notes))
	for _, n := range slices.Backward(rows.notes) {
		notes = append(notes, n.Note)
	}
	return Investigation{
		InvestigationSummary: head.InvestigationSummary, Hypotheses: rows.hypotheses, Notes: notes,
		NoteCount: head.NoteCount, Indicators: head.Indicators, Observables: head.Observables,
	}, nil
}

func (q *Queries) readInvestigation(ctx context.Context, r investigationRead) (Investigation, error) {
	rows, err := readPoint(ctx, q, r.by.tenant, r.queue)
	if err != nil {
		return Investigation{}, err
	}
	i, err := rows.investigation()
	cites := func(h Hypothesis) bool { return len(h.Supporting)+len(h.Refuting) > 0 }
	if err != nil || !rows.head[0].AnyRetraction || !slices.ContainsFunc(i.Hypotheses, cites) {
		return i, err
	}
	// What it cites may be retracted. The keys of those objects are made here, so that takes a longer snapshot.
	return read(ctx, q, r.by.tenant, func(v view) (i Investigation, err error) {
		if err := v.sendPoint(ctx, func(b pointBatch) { r.queue(b, &rows) }); err != nil {
			return i, err
		}
		if i, err = rows.investigation(); err == nil {
			i.RetractedCitations, err = v.retractedCitations(ctx, r.by.tenant, i.Hypotheses...)
		}
		return i, err
	})
}
