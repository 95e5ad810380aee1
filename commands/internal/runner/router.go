package runner

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill/components/metrics"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/ThreeDotsLabs/watermill/message/router/middleware"
	"github.com/prometheus/client_golang/prometheus"
)

// The keys of a message's metadata.
const (
	kindKey        = "kind"
	requestTypeKey = "request_type"
)

// newMessage describes a claimed job: the id is the job's, and the payload is its request as stored.
func newMessage(j *Job) *message.Message {
	m := message.NewMessage(j.ID, message.Payload(j.Request.Data))
	m.Metadata.Set(kindKey, j.kind.Name)
	m.Metadata.Set(requestTypeKey, j.Request.Type)
	middleware.SetCorrelationID(j.Request.CorrelationID, m)
	return m
}

// newRouter gives each kind a handler. The first middleware is the outermost, so the metrics see a
// whole attempt, and a panic has become an error by the time that the attempt records its outcome.
func newRouter(c Config, claims *subscriber) (*message.Router, error) {
	quiet := watermill.NewSlogLoggerWithLevelMapping(c.Logger, map[slog.Level]slog.Level{slog.LevelInfo: slog.LevelDebug})
	router, err := message.NewRouter(message.RouterConfig{CloseTimeout: time.Second}, quiet)
	if err != nil {
		return nil, fmt.Errorf("make the router for jobs: %w", err)
	}
	router.AddMiddleware(alwaysAck)
	if c.Metrics != nil {
		router.AddMiddleware(measure(c.Metrics))
	}
	router.AddMiddleware(asAttempt(claims), middleware.Recoverer)
	for name := range claims.topics {
		router.AddConsumerHandler(name, name, claims, func(m *message.Message) error {
			return claims.job(m.UUID).run(m.Context())
		})
	}
	return router, nil
}

// alwaysAck keeps an attempt's error from the router, which would log it a second time.
// Whether a job is tried again is decided by its stream, never by a nack.
func alwaysAck(next message.HandlerFunc) message.HandlerFunc {
	return func(m *message.Message) ([]*message.Message, error) {
		_, _ = next(m)
		return nil, nil
	}
}

func measure(registry prometheus.Registerer) message.HandlerMiddleware {
	builder := metrics.NewPrometheusMetricsBuilder(registry, "custody", "job")
	builder.HandlerBuckets = []float64{0.01, 0.05, 0.25, 1, 5, 15, 60, 300, 1800}
	return builder.NewRouterMiddleware().Middleware
}

// asAttempt runs what follows as an attempt at the message's job.
func asAttempt(claims *subscriber) message.HandlerMiddleware {
	return func(next message.HandlerFunc) message.HandlerFunc {
		return func(m *message.Message) ([]*message.Message, error) {
			return nil, claims.job(m.UUID).attempt(m.Context(), func(ctx context.Context) error {
				m.SetContext(ctx)
				_, err := next(m)
				return err
			})
		}
	}
}
