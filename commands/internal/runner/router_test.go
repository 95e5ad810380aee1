package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/platform/fault"
)

func TestAHandlerIsGivenItsRequestAndAnyOtherFailsTheJob(t *testing.T) {
	s := newSite(t)
	ingest := func(_ context.Context, _ *Job, request events.IngestRequested) (Done, error) {
		return Done{Result: request.JobID}, nil
	}
	hunt := func(context.Context, *Job, events.HuntRequested) (Done, error) { return Done{}, nil }
	id, first, second := s.request(), s.requestAs(events.KindBuild, 0), s.requestAs(events.KindExpand, 0)
	mistyped := s.requestAs(events.KindGaps, 0)
	s.background(func(ctx context.Context) error {
		return Run(ctx, s.config(longLease), NewKind(events.KindIngest, ingest), NewKind(events.KindGaps, hunt),
			NewKindOfEither(events.KindBuild, ingest, hunt), NewKindOfEither(events.KindExpand, hunt, ingest))
	})
	for _, id := range []string{id, first, second} {
		same(s, "result", string(s.ends(id, events.JobSuccess).Inline), `"`+id+`"`)
	}
	same(s, "reason", *s.ends(mistyped, events.JobFailed).Error, fault.Message(errors.ErrUnsupported))
}

func TestAMessageCarriesItsJob(t *testing.T) {
	s := newSite(t)
	id := s.request()
	s.work(s.config(longLease), func(_ context.Context, j *Job) (Done, error) {
		m := newMessage(j)
		same(s, "id", m.UUID, id)
		same(s, "kind", m.Metadata.Get(kindKey), events.KindIngest)
		same(s, "request type", m.Metadata.Get(requestTypeKey), events.IngestRequested{}.Type())
		same(s, "the payload names the job", strings.Contains(string(m.Payload), `"job_id":"`+id+`"`), true)
		return Done{}, nil
	})
	s.ends(id, events.JobSuccess)
}

func TestAttemptsAreCountedByKindAndOutcome(t *testing.T) {
	s := newSite(t)
	c, registry, panics := s.config(longLease), prometheus.NewRegistry(), s.request()
	c.Metrics = registry
	stop := s.work(c, func(_ context.Context, j *Job) (Done, error) {
		if j.ID == panics {
			panic("secret")
		}
		return Done{}, nil
	})
	s.ends(panics, events.JobFailed)
	s.ends(s.request(), events.JobSuccess)
	s.ends(s.request(), events.JobSuccess)
	stop()

	families, err := registry.Gather()
	s.must(err)
	var got strings.Builder
	for _, family := range families {
		got.WriteString(family.GetName())
		for _, series := range family.GetMetric() {
			for _, label := range series.GetLabel() {
				fmt.Fprintf(&got, " %s=%s", label.GetName(), label.GetValue())
			}
			fmt.Fprintf(&got, ":%d", series.GetHistogram().GetSampleCount())
		}
	}
	same(s, "metrics", got.String(),
		"custody_job_handler_execution_time_seconds handler_name=ingest success=false:1 handler_name=ingest success=true:2")
}

func TestAJobTellsItsLossFromAShutdown(t *testing.T) {
	s := newSite(t)
	started, lost := make(chan struct{}, 2), make(chan bool, 2)
	stop := s.work(s.config(shortLease), func(ctx context.Context, j *Job) (Done, error) {
		started <- struct{}{}
		<-ctx.Done()
		lost <- j.Lost()
		return Done{}, ctx.Err()
	})
	id := s.request()
	receive(s, started)
	s.must(s.jobs.Cancel(s.ctx, owner, id))
	same(s, "lost when cancelled", receive(s, lost), true)
	s.request()
	receive(s, started)
	stop()
	same(s, "lost at shutdown", receive(s, lost), false)
}
