package projections_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/queries"
)

const plainObjects, plainVariants = 8, 2

// Random ingests, editions, retractions and undoings must leave what the plain model says, now and at each earlier moment.
func TestObjectsStandAsThePlainModelSays(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes thousands of reads")
	}
	seed := setting("CUSTODY_TEST_SEED", uint64(rand.Uint32()))
	t.Logf("CUSTODY_TEST_SEED=%d", seed)
	s, dice := newSite(t), rand.New(rand.NewPCG(seed, 0))
	sequence := new(int64)
	var checks []func()
	for round := range setting("CUSTODY_TEST_ROUNDS", 2) {
		w := &randomWork{site: s, dice: dice, sequence: sequence, tenant: fmt.Sprint("tenant-", round), stored: map[plainVersion]int64{}}
		w.addSources()
		// With one carrier, a retraction often takes all that an object has.
		if w.carriers = w.sources[2:]; round%2 == 1 {
			w.carriers = slices.Concat(w.sources, w.sources, []*plainSource{nil})
		}
		for range 12 {
			w.work()
			w.agreesWithModel()
			w.undoesExactly()
			then, want := w.moment(time.Now()), w.answers(t.Context())
			checks = append(checks, func() { w.same("in the past", w.answers(then), want) })
		}
	}
	// The rebuild projects in large batches what came an append at a time.
	must(s.projector.Rebuild(t.Context(), false, func(int64) {}))
	for _, check := range checks {
		check()
	}
}

func setting(name string, otherwise uint64) uint64 {
	if text := os.Getenv(name); text != "" {
		return must(strconv.ParseUint(text, 10, 64))
	}
	return otherwise
}

// randomWork appends the events of one tenant, and tells the model of each.
type randomWork struct {
	*site
	dice   *rand.Rand
	tenant string
	// sequence is that of the log's last event, and stored that of the decision which holds each version.
	sequence *int64
	stored   map[plainVersion]int64

	model plainModel
	// carriers are those that send, where nil is a sender without a source.
	sources, carriers []*plainSource
	ingests           []*plainIngest
	// jobs are the retractions that have been made or undone, and not yet applied.
	jobs []string
}

func pick[T any](dice *rand.Rand, among ...T) T { return among[dice.IntN(len(among))] }

func (w *randomWork) record(batch ...events.Event) time.Time {
	store := commands.NewStore(w.log, w.log.Reader())
	*w.sequence += int64(len(batch))
	return must(store.Append(w.Context(), w.user(), events.JobStream(uuid.NewString()), eventlog.NoStream, batch...)).Events[0].Time
}

func (w *randomWork) user() auth.Principal {
	by := auth.System(w.tenant)
	by.ID, by.Role = uuid.Max.String(), auth.Admin
	return by
}

func (w *randomWork) moment(now time.Time) context.Context {
	return queries.AsOf(w.Context(), queries.Moment{Sequence: *w.sequence, Time: now})
}

func (w *randomWork) addSources() {
	for _, days := range []int{0, 1, 1} {
		source := &plainSource{id: uuid.NewString(), expires: days > 0}
		w.sources = append(w.sources, source)
		w.record(events.SourceCreated{SourceID: source.id, SourceSettings: events.SourceSettings{Name: source.id, ExpireAfterDays: days}})
	}
}

// work lets other events come between a retraction and its job.
func (w *randomWork) work() {
	w.send()
	for range w.dice.IntN(4) {
		pick(w.dice, w.send, w.send, w.poll, w.retract, w.undoAny, w.runJobs)()
	}
	w.runJobs()
}

func (w *randomWork) send() {
	in := &plainIngest{id: uuid.NewString(), source: pick(w.dice, w.carriers...)}
	request := events.IngestRequested{IngestID: in.id, JobID: uuid.NewString()}
	if in.source != nil {
		request.SourceID, in.edition = in.source.id, w.dice.IntN(3) > 0
	}
	if request.Edition = in.edition; !in.edition {
		in.part = pick(w.dice, "", "one", "two")
	}
	batch := []events.Event{request}
	var lacking []string
	for n := range plainObjects {
		if w.dice.IntN(4) == 0 {
			batch = append(batch, w.decide(in, n, len(batch)))
		} else if w.model.object(n).canBeWithdrawnBy(in) && w.dice.IntN(3) > 0 {
			lacking, w.model.steps = append(lacking, plainID(n)), append(w.model.steps, plainStep{ingest: in, object: n})
		}
	}
	if lacking != nil {
		batch = append(batch, events.IngestWithdrawn{IngestID: in.id, Part: in.part, ObjectIDs: lacking})
	}
	in.time, w.ingests = w.record(batch...), append(w.ingests, in)
	if in.edition {
		in.source.listedAt = in.time
	}
}

// decide makes the event that has this place in its append.
func (w *randomWork) decide(in *plainIngest, object, place int) events.Event {
	v := plainVersion{object, 1 + w.dice.IntN(3), w.dice.IntN(plainVariants), w.dice.IntN(15) == 0, pick(w.dice, stix.Green, stix.Green, stix.Red)}
	w.model.steps = append(w.model.steps, plainStep{in, object, &v})
	decision := events.IngestDecided{IngestID: in.id, Index: place - 1, ObjectID: plainID(object), Outcome: events.Unfiled, Part: in.part}
	if decision.SameAs = w.stored[v] * int64(w.dice.IntN(2)); decision.SameAs == 0 {
		decision.Object = jsontext.Value(v.String())
	}
	w.stored[v] = cmp.Or(w.stored[v], *w.sequence+int64(place)+1)
	return decision
}

func (w *randomWork) poll() {
	source := pick(w.dice, w.sources...)
	source.listedAt = w.record(events.PollSucceeded{SourceID: source.id, JobID: uuid.NewString()})
}

func (w *randomWork) retract() {
	r := plainRetraction{id: uuid.NewString()}
	made := events.RetractionMade{RetractionID: r.id, JobID: uuid.NewString()}
	if w.dice.IntN(3) == 0 {
		r.source = cmp.Or(pick(w.dice, w.carriers...), w.sources[0])
		made.SourceID = r.source.id
	} else {
		r.ingest = pick(w.dice, w.ingests...)
		made.IngestID = r.ingest.id
	}
	w.record(made)
	w.model.retractions, w.jobs = append(w.model.retractions, r), append(w.jobs, r.id)
}

func (w *randomWork) undoAny() {
	if n := len(w.model.retractions); n > 0 {
		w.undo(w.dice.IntN(n))
	}
}

func (w *randomWork) undo(i int) {
	id := w.model.retractions[i].id
	w.record(events.RetractionUndone{RetractionID: id, JobID: uuid.NewString()})
	w.model.retractions, w.jobs = slices.Delete(w.model.retractions, i, i+1), append(w.jobs, id)
}

func (w *randomWork) runJobs() {
	for _, i := range w.dice.Perm(len(w.jobs)) {
		for _, step := range must(w.queries.RetractionSteps(w.Context(), w.jobs[i], 0)) {
			w.record(step)
		}
	}
	w.jobs = nil
}

func (w *randomWork) undoesExactly() {
	before, sequence := w.answers(w.Context()), *w.sequence
	w.retract()
	w.runJobs()
	w.wasForetoldAt(sequence)
	w.agreesWithModel()
	w.undo(len(w.model.retractions) - 1)
	w.runJobs()
	w.same("after an undoing", w.answers(w.Context()), before)
}

func (w *randomWork) same(what string, got, want []string) {
	w.Helper()
	if !slices.Equal(got, want) {
		w.Fatalf("%s, %s, by event %d:\n%s\nwant\n%s", w.tenant, what, *w.sequence, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func (w *randomWork) list(ctx context.Context, by queries.ObjectFilter) queries.Page[queries.Object] {
	return must(w.queries.Objects(ctx, w.tenant, by, queries.Paging{Page: 1, Size: plainObjects}))
}

// answers are what the reads say of all the objects.
func (w *randomWork) answers(ctx context.Context) (all []string) {
	add := func(answer any, err error) {
		all = append(all, fmt.Sprint(string(must(json.Marshal([]any{answer}))), err))
	}
	var values []value.Value
	for n := range plainObjects {
		add(w.queries.Object(ctx, w.user(), plainID(n)))
		add(w.queries.Versions(ctx, w.tenant, plainID(n), queries.Paging{Page: 1, Size: 100}))
		for variant := range plainVariants {
			values = append(values, value.Parse(plainDomain(n, variant)))
		}
	}
	add(w.queries.Lookup(ctx, w.tenant, values))
	add(w.queries.Search(ctx, w.user(), "plain"))
	add(w.list(ctx, queries.ObjectFilter{}), nil)
	page, err := w.queries.Poll(ctx, w.user(), queries.Poll{Limit: 1000, Selection: queries.Selection{Versions: []string{queries.AllVersions}}})
	page.Through = time.Time{} // the date of the log, which every event moves
	add(page, err)
	return all
}

// agreesWithModel reads a day after some ingest, when what has not been renewed since then has expired.
func (w *randomWork) agreesWithModel() {
	now := pick(w.dice, w.ingests...).time.Add(24 * time.Hour)
	ctx := w.moment(now)
	var standing, live, listed []string
	liveThrough := map[*plainSource][]string{}
	for n := range plainObjects {
		o := w.model.object(n)
		if !o.arrived {
			continue
		}
		w.objectAgrees(ctx, n, o)
		if o.current == nil {
			continue
		}
		standing = append(standing, o.current.String())
		if o.reason(now) == "" {
			live = append(live, o.current.String())
			for _, source := range o.through(now) {
				liveThrough[source] = slices.Compact(append(liveThrough[source], o.current.String()))
			}
		}
		for list := range o.carried {
			if list.listed || list.source != nil {
				listed = append(listed, cmp.Or(list.source, &plainSource{}).id+list.part+plainID(n))
			}
		}
	}
	w.listAgrees(ctx, queries.ObjectFilter{}, standing)
	w.listAgrees(ctx, queries.ObjectFilter{Words: "plain"}, standing)
	w.listAgrees(ctx, queries.ObjectFilter{Live: new(true)}, live)
	for _, source := range w.sources {
		w.listAgrees(ctx, queries.ObjectFilter{Live: new(true), SourceID: source.id}, liveThrough[source])
		worth := must(w.queries.Source(ctx, w.tenant, source.id)).Worth
		w.same("a source's worth", []string{fmt.Sprint(worth)}, []string{fmt.Sprint(w.model.worth(source, now))})
	}
	var polled []string
	for _, item := range must(w.queries.Poll(w.Context(), w.user(), queries.Poll{Limit: plainObjects, Bodies: true})).Items {
		polled = append(polled, string(item.Body))
	}
	w.same("over TAXII", sorted(polled), standing)
	rows, _ := w.pool.Query(w.Context(), `SELECT concat(source, part, id) FROM listing WHERE tenant = $1`, w.tenant)
	w.same("the listings", sorted(must(pgx.CollectRows(rows, pgx.RowTo[string]))), slices.Compact(sorted(listed)))
}

func sorted(texts []string) []string { return slices.Sorted(slices.Values(texts)) }

func (w *randomWork) listAgrees(ctx context.Context, by queries.ObjectFilter, want []string) {
	page := w.list(ctx, by)
	got := []string{strconv.Itoa(page.Total)}
	for _, o := range page.Items {
		got = append(got, string(o.Body))
	}
	w.same(fmt.Sprintf("the list %+v", by), sorted(got), append([]string{strconv.Itoa(len(want))}, want...))
}

func (w *randomWork) objectAgrees(ctx context.Context, n int, want plainObject) {
	got := must(w.queries.Object(ctx, w.user(), plainID(n)))
	if got.Retracted != (want.current == nil) || got.TLP != want.tlp {
		w.Fatalf("%s by event %d: %s is retracted %v, at %v; want %+v", w.tenant, *w.sequence, got.Body, got.Retracted, got.TLP, want)
	}
	var values []value.Value
	for variant := range plainVariants {
		values = append(values, value.Parse(plainDomain(n, variant)))
	}
	var found []string
	for _, answer := range must(w.queries.Lookup(ctx, w.tenant, values)) {
		for _, i := range answer.Indicators {
			found = append(found, fmt.Sprint(i.Reason, " ", answer.Live))
		}
	}
	reason := want.reason(queries.Now(ctx))
	w.same("the look-up of "+plainID(n), found, []string{fmt.Sprint(reason, " ", reason == "")})
	if want.current != nil {
		w.same("the object", []string{string(got.Body), fmt.Sprint(got.Withdrawn)}, []string{want.current.String(), fmt.Sprint(len(want.carried) == 0)})
	}
}
