package logs

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/custody/custody/events"
)

// metrics count the work of one process, so a segment that is matched again after a failure counts again.
type metrics struct {
	bytes            prometheus.Counter
	records, matches *prometheus.CounterVec
}

func newMetrics(registry prometheus.Registerer) metrics {
	add := promauto.With(registry)
	return metrics{
		bytes: add.NewCounter(prometheus.CounterOpts{Name: "custody_log_bytes_total", Help: "Bytes of logs matched, before compression."}),
		records: add.NewCounterVec(prometheus.CounterOpts{
			Name: "custody_log_records_total", Help: "Log records that were read with a logsource, read without one, or skipped.",
		}, []string{"outcome"}),
		matches: add.NewCounterVec(prometheus.CounterOpts{
			Name: "custody_log_matches_total", Help: "Pairs of a log record and an indicator's value or a rule.",
		}, []string{"kind"}),
	}
}

func (m metrics) count(segment events.LogSegment, matched events.LogSegmentMatched) {
	m.bytes.Add(float64(segment.Bytes))
	m.records.WithLabelValues("read").Add(float64(matched.Records - matched.WithoutLogsource))
	m.records.WithLabelValues("without_logsource").Add(float64(matched.WithoutLogsource))
	m.records.WithLabelValues("skipped").Add(float64(matched.Skipped))
	m.matches.WithLabelValues("indicator").Add(float64(matched.IndicatorMatches))
	m.matches.WithLabelValues("rule").Add(float64(matched.RuleMatches))
}
