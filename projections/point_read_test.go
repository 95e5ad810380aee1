package projections_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/postgres"
	"github.com/custody/custody/projections"
	"github.com/custody/custody/queries"
)

func analyst(tenant, id string) auth.Principal {
	return auth.Principal{Actor: auth.Actor{Kind: auth.KindUser, ID: id}, Tenant: tenant, Role: auth.Analyst}
}

// openWith opens an investigation, and files the notes with these numbers in it.
func (s *site) openWith(owner auth.Principal, numbers ...int) string {
	id, request := uuid.NewString(), events.IngestRequested{IngestID: uuid.NewString(), JobID: uuid.NewString()}
	must(commands.NewStore(s.log, s.log.Reader()).Append(s.Context(), owner, events.InvestigationStream(id), eventlog.NoStream,
		events.InvestigationCreated{InvestigationID: id, Title: "Heron", OwnerID: owner.ID}))
	batch := []events.Event{request}
	for i, n := range numbers {
		batch = append(batch, events.IngestDecided{
			IngestID: request.IngestID, Index: i, Outcome: events.Filed, Object: jsontext.Value(note(n)),
			Link: &events.Link{InvestigationID: id, Origin: "sensor", LinkType: []string{"confirmed", "inferred"}[i%2]},
		})
	}
	s.append(owner.Tenant, batch...)
	return id
}

// keptScans makes each kind of point read on a new connection, and returns how the plans that it keeps find rows.
func (s *site) keptScans() (scans []string) {
	ctx, by, id := s.Context(), analyst("acme", uuid.NewString()), uuid.NewString()
	pool := must(postgres.Connect(ctx, s.pool.Config().ConnString(), projections.SessionSettings(), 1))
	defer pool.Close()
	q := queries.New(pool, s.log.Reader(), s.blobs, s.projector, nil)
	for _, filter := range []queries.ObjectFilter{{}, {Type: "note"}, {Value: "c2.example"}} {
		must(q.Objects(ctx, "acme", filter, queries.Paging{Page: 1, Size: 50}))
	}
	_, noObject := q.Object(ctx, by, "note--0")
	_, _, noAlert := q.Alert(ctx, "acme", id)
	_, noAnalysis := q.Analysis(ctx, "acme", id)
	_, noInvestigation := q.Investigation(ctx, by, id)
	for _, err := range []error{noObject, noAlert, noAnalysis, noInvestigation} {
		if fault.KindOf(err) != fault.KindNotFound {
			s.Fatalf("a read of nothing gave %v", err)
		}
	}

	texts := func(sql string) []string {
		return must(pgx.CollectRows(must(pool.Query(ctx, sql, pgx.QueryExecModeSimpleProtocol)), pgx.RowTo[string]))
	}
	must(pool.Exec(ctx, `SET plan_cache_mode = force_generic_plan`))
	scan := regexp.MustCompile(`(Seq Scan on \w+|Bitmap|Gather)|using (\w+).*(?:\n *Index Cond: \(+(\w+))?`)
	for _, explain := range texts(`SELECT format('EXPLAIN EXECUTE %I (%s)', name,
			array_to_string(array_fill('NULL'::text, ARRAY[cardinality(parameter_types)]), ', '))
		FROM pg_prepared_statements WHERE statement LIKE 'WITH locked_first%'`) {
		for _, found := range scan.FindAllStringSubmatch(strings.Join(texts(explain), "\n"), -1) {
			scans = append(scans, cmp.Or(found[1], found[2]+" by "+found[3]))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(scans)))
}

// A kept plan outlives the statistics that it was made with, and an ingest can add 40,000 rows before they are renewed.
func TestPointReadsFindRowsByKeyWhateverTheStatistics(t *testing.T) {
	want := []string{
		"Seq Scan on source", "alert_action_pkey by alert", "alert_example_pkey by alert", "alert_match_alert_ingest_idx by alert",
		"analysis_pkey by id", "analysis_tag_pkey by analysis", "arrival_key_idx by key", "arrival_pkey by sequence",
		"evidence_count_pkey by investigation", "evidence_pkey by key", "hypothesis_investigation_sequence_idx by investigation",
		"ingest_pkey by id", "investigation_pkey by id", "note_pkey by investigation", "object_count_pkey by tenant",
		"object_pkey by key", "raised_alert_pkey by id", "read_evidence by investigation", "read_objects by tenant",
		"read_objects_of_type by tenant", "read_values by value", "retraction_tenant_sequence_idx by tenant",
		"source_pkey by id", "tagged_pkey by key", "verdict_pkey by analysis",
	}
	s := newSite(t)
	check := func(statistics string) {
		if got := s.keptScans(); !slices.Equal(got, want) {
			t.Errorf("with %s the plans scan\n%q", statistics, got)
		}
	}
	check("no statistics")
	must(s.pool.Exec(t.Context(), `ANALYZE`))
	check("the statistics of empty tables")
	s.openWith(analyst("acme", uuid.NewString()), 1)
	s.ingest("acme", `{"type":"domain-name","id":"domain-name--1","value":"c2.example"}`)
	must(s.total("acme"))
	must(s.pool.Exec(t.Context(), `ANALYZE`))
	check("the statistics of a few rows")
}

func TestReadsThatShareARoundTripEachGetWhatIsTheirs(t *testing.T) {
	s := newSite(t)
	owner := analyst("acme", uuid.NewString())
	s.openWith(owner, 0, 1, 2, 3, 4, 5, 6, 7)
	var readers sync.WaitGroup
	for n := range 120 {
		by := []auth.Principal{owner, analyst("acme", "00000000-0000-4000-8000-000000000001"), analyst("globex", owner.ID)}[n%3]
		readers.Go(func() {
			got, err := s.queries.Object(t.Context(), by, fmt.Sprint("note--", n%10))
			if by.Tenant != "acme" || n%10 > 7 {
				if fault.KindOf(err) != fault.KindNotFound {
					t.Errorf("%s reads the note %d as %s (%v)", by.Tenant, n%10, got.Body, err)
				}
			} else if string(got.Body) != note(n%10) || (len(got.Links) == 1) != (by.ID == owner.ID) {
				t.Errorf("%s reads the note %d as %s with the links %v (%v)", by.ID, n%10, got.Body, got.Links, err)
			}
		})
	}
	readers.Wait()
}

func TestValueSearchesThatShareARoundTripEachGetTheirOwnPage(t *testing.T) {
	s := newSite(t)
	domain := func(n, twin int) string {
		return fmt.Sprintf(`{"type":"domain-name","id":"domain-name--%d-%d","value":"h%[1]d.example"}`, n, twin)
	}
	for n := range 5 {
		for twin := range n {
			s.ingest("acme", domain(n, twin))
		}
	}
	var readers sync.WaitGroup
	for reader := range 100 {
		readers.Go(func() {
			n := reader % 5
			var got, want []string
			for twin := n - 1; twin >= max(n-2, 0); twin-- {
				want = append(want, domain(n, twin))
			}
			by := queries.ObjectFilter{Value: fmt.Sprintf("h%d.example", n)}
			page, err := s.queries.Objects(t.Context(), "acme", by, queries.Paging{Page: 1, Size: 2})
			for _, o := range page.Items {
				got = append(got, string(o.Body))
			}
			if err != nil || page.Total != n || !slices.Equal(got, want) {
				t.Errorf("%s is held by %d, first by %v (%v)", by.Value, page.Total, got, err)
			}
		})
	}
	readers.Wait()
}

func TestAnInvestigationListsTheFirstThousandInTheOrderOfFiling(t *testing.T) {
	s, owner := newSite(t), analyst("acme", uuid.NewString())
	var numbers []int
	var ids []string
	for n := range 1010 {
		numbers, ids = append(numbers, n), append(ids, fmt.Sprint("note--", n))
	}
	id := s.openWith(owner, numbers...)
	if got := must(s.queries.Investigation(t.Context(), owner, id)); !slices.Equal(got.Observables, ids[:1000]) || got.EvidenceCount != 1010 {
		t.Errorf("of %d it lists %v", got.EvidenceCount, got.Observables)
	}
	if _, err := s.queries.Investigation(t.Context(), analyst("acme", uuid.NewString()), id); fault.KindOf(err) != fault.KindForbidden {
		t.Errorf("a colleague got %v", err)
	}
}

func TestAPointReadWaitsOutARewind(t *testing.T) {
	s, owner := newSite(t), analyst("acme", uuid.NewString())
	id := s.openWith(owner, 1)
	for name, read := range map[string]func() error{
		"an object":        func() error { _, err := s.queries.Object(t.Context(), owner, "note--1"); return err },
		"an investigation": func() error { _, err := s.queries.Investigation(t.Context(), owner, id); return err },
	} {
		must(s.total("acme"))
		must(projections.New(s.pool, openLog(t).Reader(), s.blobs, nil).Rebuild(t.Context(), false, func(int64) {}))
		if err := read(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheTotalOfAListIsWhatItsPagesHold(t *testing.T) {
	s, owner := newSite(t), analyst("acme", uuid.NewString())
	s.openWith(owner, 0, 1)
	s.openWith(owner, 1, 2)
	s.openWith(analyst("globex", owner.ID), 3)
	s.ingest("acme", note(3))
	s.ingest("acme", `{"type":"domain-name","id":"domain-name--1","value":"c2.example"}`)
	for filter, want := range map[queries.ObjectFilter]int{
		{}: 5, {Type: "note"}: 4, {Type: "Note"}: 4, {Type: "not"}: 0, {Filed: new(true)}: 3,
		{Filed: new(false)}: 2, {Type: "note", Filed: new(false)}: 1, {Type: "Domain-Name", Filed: new(false)}: 1,
	} {
		page := must(s.queries.Objects(t.Context(), "acme", filter, queries.Paging{Page: 1, Size: 50}))
		if page.Total != want || len(page.Items) != want {
			t.Errorf("%+v lists %d of %d, not %d", filter, len(page.Items), page.Total, want)
		}
	}
}
