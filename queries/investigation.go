package queries

import (
	"context"
	"strings"
	"time"

	"github.com/custody/custody/internal/intel/value"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// InvestigationSummary is an investigation without its lists.
type InvestigationSummary struct {
	ID, Tenant, Title, Description, Status, OwnerID string
	Members, CampaignIDs                            []string
	EvidenceCount, Revision                         int64
	CreatedAt, UpdatedAt                            time.Time
	// AssigneeID, Severity and Resolution are empty while there is none.
	AssigneeID, Severity, Resolution, Visibility string
	DueAt                                        *time.Time
	Tags                                         []string
}

const investigationColumns = `i.id, i.tenant, i.title, i.description, i.status, i.owner, i.members, i.campaign_ids,
	(SELECT coalesce(sum(n), 0)::bigint FROM evidence_count WHERE investigation = i.id), i.revision, i.created_at, i.updated_at,
	coalesce(i.assignee::text, ''), i.severity, i.resolution, i.visibility, i.due_at, i.tags`

// Investigation is the whole record. Its lists are oldest first, and those of ids are cut.
type Investigation struct {
	InvestigationSummary
	// RetractedCitations are the retracted objects that its hypotheses cite.
	RetractedCitations      []string
	Hypotheses              []Hypothesis
	Notes                   []Note
	Indicators, Observables []string
	// NoteCount counts those that Notes leaves out too.
	NoteCount int
}

// InvestigationFilter narrows the list. Text is looked for in the title, the description and the notes.
// Letter case counts neither in it nor in Tag.
type InvestigationFilter struct {
	Status, Text                                               string
	AssigneeID, OwnerID, Severity, Tag, Resolution, Visibility string
	DueBefore                                                  time.Time
}

func (only InvestigationFilter) narrow(f *filter) {
	for _, c := range []struct{ condition, wanted string }{
		{"i.status = ?", only.Status},
		{"i.assignee = ?", only.AssigneeID},
		{"i.owner = ?", only.OwnerID},
		{"i.severity = ?", only.Severity},
		{"i.resolution = ?", only.Resolution},
		{"i.visibility = ?", only.Visibility},
		{"? = ANY (i.lower_tags)", strings.ToLower(strings.TrimSpace(only.Tag))},
	} {
		if c.wanted != "" {
			f.and(c.condition, c.wanted)
		}
	}
	if !only.DueBefore.IsZero() {
		f.and("i.due_at < ?", only.DueBefore)
	}
	if forms := typedForms(only.Text); forms != nil {
		inNote := "EXISTS (SELECT FROM note WHERE investigation = i.id AND " + holds("lower_content", "?") + ")"
		f.and(holds("i.lower_title || E'\\n' || i.lower_description", "?")+" OR "+inNote, forms, forms)
	}
}

// typedForms returns what to look for in lowered text, which may hold a value defanged or not. It is nil for no text.
func typedForms(text string) []string {
	typed := strings.ToLower(strings.TrimSpace(text))
	if typed == "" {
		return nil
	}
	return []string{typed, value.Refang(typed)}
}

// Investigations lists those that the caller may read, newest first.
func (q *Queries) Investigations(ctx context.Context, by auth.Principal, only InvestigationFilter, p Paging) (Page[InvestigationSummary], error) {
	var f filter
	readableBy(&f, by)
	only.narrow(&f)
	return read(ctx, q, by.Tenant, func(v view) (Page[InvestigationSummary], error) {
		return list[InvestigationSummary](ctx, v, investigationColumns, "investigation i", f, "i.sequence DESC", p)
	})
}

// Investigation returns one that the caller may read.
func (q *Queries) Investigation(ctx context.Context, by auth.Principal, id string) (Investigation, error) {
	i, err := q.InvestigationWithNotes(ctx, by, id, nil)
	if err != nil {
		return i, err
	}
	var notes []Note
	for note, err := range q.NewestNotes(ctx, i, nil) {
		if err != nil {
			return i, err
		}
		notes = append(notes, note)
	}
	i.Notes = append(i.Notes[:0], notes...)
	return i, nil
}

// InvestigationWithNotes is [Queries.Investigation] with at most so many of the newest notes, and only those
// that fit in one read. Nil sets no number. [Queries.NewestNotes] gives the rest.
func (q *Queries) InvestigationWithNotes(ctx context.Context, by auth.Principal, id string, notes *int) (Investigation, error) {
	return q.readInvestigation(ctx, investigationRead{readerOf(by), id, notes})
}

// UpdatedInvestigation answers a caller whose update has just been accepted. It judges no right,
// since an owner who has handed the investigation over may have none left.
func (q *Queries) UpdatedInvestigation(ctx context.Context, tenant, id string, notes *int) (Investigation, error) {
	return q.readInvestigation(ctx, investigationRead{reader{tenant: tenant, readsAny: true}, id, notes})
}

// isOwn holds if the user is the owner, the assignee or a member of the investigation i.
func isOwn(user string) string {
	return "coalesce(" + user + "::uuid = ANY (i.members || i.owner || i.assignee), false)"
}

// reader is what decides which investigations a caller may read.
type reader struct {
	tenant   string
	readsAny bool
	// user is set for one who may read only their own and the team's.
	user string
}

func readerOf(by auth.Principal) reader {
	r := reader{tenant: by.Tenant, readsAny: by.Can(auth.InvestigationReadAny)}
	if !r.readsAny && by.Can(auth.InvestigationReadOwn) {
		r.user = by.ID
	}
	return r
}

// narrow limits the investigations under the alias i to those that the reader may read.
func (r reader) narrow(f *filter) {
	f.and("i.tenant = ?", r.tenant)
	switch {
	case r.readsAny:
	case r.user != "":
		f.and("i.visibility = 'team' OR "+isOwn("?"), r.user)
	default:
		f.and("false")
	}
}

// readableBy is [reader.narrow] for a caller.
func readableBy(f *filter, by auth.Principal) { readerOf(by).narrow(f) }

// mayRead refuses a caller who may not read the investigation. Another tenant's does not exist.
func (v view) mayRead(ctx context.Context, by auth.Principal, id string) error {
	var f filter
	readableBy(&f, by)
	args := arguments(f.args)
	sql := "SELECT EXISTS (SELECT" + f.where() + ") FROM investigation i WHERE i.id = " + args.add(id) + " AND i.tenant = " + args.add(by.Tenant)
	readable, err := column[bool](ctx, v, sql, args...)
	switch {
	case err != nil:
		return err
	case len(readable) == 0:
		return fault.NotFound("no such investigation")
	case !readable[0]:
		return errNotOwn()
	}
	return nil
}

func errNotOwn() error {
	return fault.Forbidden("reading an investigation that is not your own needs the permission %s", auth.InvestigationReadAny)
}
