package http

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/queries"
)

type metrics struct {
	registry *prometheus.Registry
	requests *prometheus.HistogramVec
}

func newMetrics(q *queries.Queries, registry *prometheus.Registry) *metrics {
	m := &metrics{
		registry: cmp.Or(registry, prometheus.NewRegistry()),
		requests: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "custody_http_request_duration_seconds", Help: "Time from a request's arrival to the end of its answer.",
		}, []string{"method", "route", "status"}),
	}
	m.registry.MustRegister(m.requests, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		&statusCollector{
			queries:  q,
			ready:    prometheus.NewDesc("custody_ready", "Whether the log, the projector and the database answer.", nil, nil),
			sequence: prometheus.NewDesc("custody_events_total", "Events in the read models.", nil, nil),
			parked:   prometheus.NewDesc("custody_parked_events", "Events that could not be applied to the read models.", nil, nil),
			jobs:     prometheus.NewDesc("custody_jobs", "Jobs that have not ended.", []string{"kind", "status"}, nil),
			sources:  prometheus.NewDesc("custody_sources", "Sources that are ok, failing or stopped.", []string{"state"}, nil),
		})
	return m
}

func (m *metrics) Mount(a *api.API) {
	handler := promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/metrics", Tag: "Server", Summary: "Prometheus metrics",
		Scope: auth.ScopeMetrics, Guard: ownsInstallation, Produces: []string{"text/plain"},
	}, func(c *api.Call, _ api.None) (api.Written, error) {
		handler.ServeHTTP(c.Writer, c.Request)
		return api.Written{}, nil
	})
}

func ownsInstallation(c *api.Call) error {
	if c.By.Tenant != auth.DefaultTenant {
		return fault.Forbidden("metrics span tenants, so they are for the tenant %s only", auth.DefaultTenant)
	}
	return nil
}

// observe times requests by route pattern, so that no caller can add a label value.
func (m *metrics) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, recorder := time.Now(), middleware.NewWrapResponseWriter(w, r.ProtoMajor)
		next.ServeHTTP(recorder, r)
		if route := chi.RouteContext(r.Context()).RoutePattern(); route != "" && recorder.Status() != http.StatusMethodNotAllowed {
			m.requests.WithLabelValues(r.Method, route, strconv.Itoa(recorder.Status())).Observe(time.Since(start).Seconds())
		}
	})
}

// statusCollector reads the installation's state at each scrape.
type statusCollector struct {
	queries                                *queries.Queries
	ready, sequence, parked, jobs, sources *prometheus.Desc
}

func (s *statusCollector) Describe(to chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{s.ready, s.sequence, s.parked, s.jobs, s.sources} {
		to <- desc
	}
}

func (s *statusCollector) Collect(to chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), probeLimit)
	defer cancel()
	status, err := s.queries.Status(ctx)
	if err != nil {
		to <- prometheus.MustNewConstMetric(s.ready, prometheus.GaugeValue, 0)
		return
	}
	to <- prometheus.MustNewConstMetric(s.ready, prometheus.GaugeValue, 1)
	to <- prometheus.MustNewConstMetric(s.sequence, prometheus.CounterValue, float64(status.Sequence))
	to <- prometheus.MustNewConstMetric(s.parked, prometheus.GaugeValue, float64(status.ParkedTotal))
	for _, sources := range status.Sources {
		to <- prometheus.MustNewConstMetric(s.sources, prometheus.GaugeValue, float64(sources.Count), sources.State)
	}
	for _, jobs := range status.Jobs {
		to <- prometheus.MustNewConstMetric(s.jobs, prometheus.GaugeValue, float64(jobs.Count), jobs.Kind, jobs.Status)
	}
}
