package runner

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/commands/job"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/queries"
)

func steps(done Done, all ...Step) handler {
	return func(ctx context.Context, j *Job) (Done, error) {
		for _, step := range all {
			if err := j.Step(ctx, step); err != nil {
				return Done{}, err
			}
		}
		return done, nil
	}
}

func (s *site) watch(j queries.Job, after int64) string {
	var seen []string
	for revision, update := range s.queries.WatchJob(s.ctx, j, after) {
		switch u := update.(type) {
		case queries.JobProgress:
			seen = append(seen, fmt.Sprintf("%d:%v", revision, u.Progress))
		case queries.JobResult:
			seen = append(seen, fmt.Sprintf("%d:%s", revision, u.Result))
		case queries.JobError:
			seen = append(seen, fmt.Sprintf("%d:%s", revision, u.Error))
		case queries.JobDone:
			seen = append(seen, fmt.Sprintf("%d:%s", revision, u.Status))
		}
	}
	s.must(s.ctx.Err())
	return strings.Join(seen, " ")
}

func TestAWatcherSeesEveryStepAndOneEnd(t *testing.T) {
	s := newSite(t)
	id := s.request()
	pending := s.poll(id)
	result := jsontext.Value(`{"name":"\u0000","n":1e200000}`)
	s.work(s.config(longLease), steps(Done{Result: result},
		Step{Progress: 0.5, Resume: "kept", Output: output(), Results: []any{"a", "b"}},
		Step{Progress: 0.25},
		Step{Progress: math.NaN()},
	))
	const everything = `2:"a" 3:"b" 4:0.5 5:0.5 6:0.5 7:1 8:success`
	same(s, "watching from the start", s.watch(pending, -1), everything)
	same(s, "watching a live job from beyond its end", s.watch(pending, 99), everything)

	ended := s.ends(id, events.JobSuccess)
	same(s, "progress", ended.Progress, 1)
	same(s, "result", string(ended.Inline), string(result))
	same(s, "watching late", s.watch(ended, -1), everything)
	same(s, "resuming", s.watch(ended, 6), "7:1 8:success")
	same(s, "resuming after the end", s.watch(ended, 8), "")
	same(s, "resuming beyond the end", s.watch(ended, 99), "")

	state, err := job.Load(s.ctx, s.store.Log, id)
	s.must(err)
	same(s, "resume", string(state.Resume), `"kept"`)
}

func TestAWatcherIsToldWhyAJobFailed(t *testing.T) {
	s := newSite(t)
	id := s.request()
	s.work(s.config(longLease), func(context.Context, *Job) (Done, error) { return Done{}, fault.Invalid("why") })
	same(s, "updates", s.watch(s.poll(id), -1), "1:why 2:failed")
}

func TestOutputIsTheRequestersAndClaimsAreTheSystems(t *testing.T) {
	s := newSite(t)
	id, requests := s.request(), make(chan events.Recorded, 1)
	s.work(s.config(longLease), func(ctx context.Context, j *Job) (Done, error) {
		requests <- j.Request
		return steps(Done{Output: output()}, Step{Output: output()})(ctx, j)
	})
	s.ends(id, events.JobSuccess)
	request := receive(s, requests)
	for _, e := range s.stream(id) {
		by := owner
		if _, claim := e.Event.(events.JobClaimed); claim {
			by = auth.System(owner.Tenant)
		}
		same(s, "the actor of "+e.Type, auth.Actor(e.Actor), by.Actor)
		same(s, "the tenant of "+e.Type, e.Tenant, owner.Tenant)
		same(s, "the cause of "+e.Type, e.CausationID, request.ID.String())
		same(s, "the correlation of "+e.Type, e.CorrelationID, request.CorrelationID)
	}
}

// awaitRecorder notes the positions that workers wait for.
type awaitRecorder struct {
	Projector
	awaited chan eventlog.Position
}

func (r awaitRecorder) Await(ctx context.Context, position eventlog.Position) error {
	r.awaited <- position
	return r.Projector.Await(ctx, position)
}

func TestAStepWaitsForTheOneBeforeToBeProjected(t *testing.T) {
	s := newSite(t)
	id, c := s.request(), s.config(longLease)
	recorder := awaitRecorder{Projector: s.projector, awaited: make(chan eventlog.Position, 10)}
	c.Projector = recorder
	s.work(c, steps(Done{}, Step{}, Step{}, Step{}))
	s.ends(id, events.JobSuccess)
	for record, err := range s.store.Log.Read(s.ctx, events.JobStream(id), 0, 3) {
		s.must(err)
		same(s, fmt.Sprint("the wait of step ", record.Revision+1), receive(s, recorder.awaited), record.Position)
	}
}

func TestAJobIsForItsOwnerAndTheAdminsOfItsTenant(t *testing.T) {
	s := newSite(t)
	first, ofAnotherAPI, second := s.request(), s.requestAs("analysis", 0), s.request()
	admin := user("root", owner.Tenant, auth.Admin)
	refusal := func(by auth.Principal, id string) fault.Kind {
		_, err := s.queries.Job(s.ctx, by, id)
		return fault.KindOf(err)
	}
	_, err := s.queries.Job(s.ctx, admin, first)
	s.must(err)
	same(s, "a colleague", refusal(user("bob", owner.Tenant, auth.SeniorAnalyst), first), fault.KindForbidden)
	same(s, "another tenant's admin", refusal(user("eve", "globex", auth.Admin), first), fault.KindNotFound)
	same(s, "another API's job", refusal(owner, ofAnotherAPI), fault.KindNotFound)

	listed := func(by auth.Principal, status string) (ids string) {
		page, err := s.queries.Jobs(s.ctx, by, status, queries.Paging{Page: 1, Size: 10})
		s.must(err)
		for _, j := range page.Items {
			ids += j.ID
		}
		return ids
	}
	s.must(s.jobs.Cancel(s.ctx, admin, first))
	same(s, "the owner's list", listed(owner, ""), second+first)
	same(s, "the owner's cancelled jobs", listed(owner, events.JobCancelled), first)
	same(s, "the admin's list", listed(admin, ""), "")
}
