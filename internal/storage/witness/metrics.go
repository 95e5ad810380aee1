package witness

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

const scrapeLimit = 2 * time.Second

// Metrics reads the witnesses' statuses at each scrape, so every process tells the same.
func Metrics(statuses func(context.Context) ([]Status, error)) prometheus.Collector {
	describe := func(name, help string) *prometheus.Desc {
		return prometheus.NewDesc("custody_witness_"+name, help, []string{"witness"}, nil)
	}
	return &collector{
		statuses: statuses,
		size:     describe("size", "Events that the witness's last cosignature covers."),
		cosigned: describe("cosigned_timestamp_seconds", "When the witness last cosigned, or 0."),
		failing:  describe("failing", "Whether the witness is down or refuses."),
		refused:  describe("refused", "Whether the witness refuses to cosign the log."),
	}
}

type collector struct {
	statuses                         func(context.Context) ([]Status, error)
	size, cosigned, failing, refused *prometheus.Desc
}

func (c *collector) Describe(to chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{c.size, c.cosigned, c.failing, c.refused} {
		to <- desc
	}
}

func (c *collector) Collect(to chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeLimit)
	defer cancel()
	statuses, err := c.statuses(ctx)
	if err != nil {
		return // custody_ready tells of it
	}
	for _, s := range statuses {
		values := map[*prometheus.Desc]float64{c.size: float64(s.Size), c.cosigned: 0, c.failing: 0, c.refused: 0}
		if s.CosignedAt != nil {
			values[c.cosigned] = float64(s.CosignedAt.Unix())
		}
		if s.Error != "" {
			values[c.failing] = 1
		}
		if s.Refused {
			values[c.refused] = 1
		}
		for desc, value := range values {
			to <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, s.Name)
		}
	}
}
