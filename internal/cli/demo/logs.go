package demo

import (
	"context"
	"net/http"
	"time"
)

// sendLogs has a shipper send what Zeek and the build server logged last night. One domain in it is not known yet.
func (s *story) sendLogs(ctx context.Context) {
	shipper := s.server
	shipper.Key = s.post(ctx, s.admin, "/api/admin/keys", object{"name": "log-shipper", "scopes": []string{"logs"}}).text("key")
	ago := func(minutes int) int64 { return s.exampleData.now.Add(-time.Duration(minutes) * time.Minute).Unix() }
	zeek := func(log string, minutes int, from, to string, port int, fields object) object {
		fields["_path"], fields["ts"] = log, ago(minutes)
		fields["id.orig_h"], fields["id.resp_h"], fields["id.resp_p"] = from, to, port
		return fields
	}
	const buildServer, laptop, resolver = "192.0.2.42", "192.0.2.61", "192.0.2.53"
	network := []object{
		zeek("dns", 540, laptop, resolver, 53, object{"query": "intranet.corp.test"}),
		zeek("dns", 525, laptop, resolver, 53, object{"query": "sso.payroll-update.example"}),
		zeek("http", 410, laptop, "198.51.100.80", 80, object{"method": "GET", "host": "code-review.example", "uri": "/login"}),
		zeek("dns", 182, buildServer, resolver, 53, object{"query": "cdn.plugin-mirror.example", "answers": []string{"198.51.100.23"}}),
		zeek("ssl", 181, buildServer, "198.51.100.23", 443, object{"server_name": "cdn.plugin-mirror.example"}),
	}
	for minutes := 180; minutes >= 60; minutes -= 10 {
		network = append(network, zeek("conn", minutes, buildServer, "203.0.113.77", 443, object{"proto": "tcp", "orig_bytes": 412}))
	}
	processes := []object{
		{"ts": ago(181), "host": "build-02.corp.test", "Image": "/bin/sh", "CommandLine": "/bin/sh postinstall.sh"},
		{"ts": ago(180), "host": "build-02.corp.test", "Image": "/usr/bin/uname", "CommandLine": "uname -a"},
		{"ts": ago(180), "host": "build-02.corp.test", "Image": "/usr/bin/cut", "CommandLine": "/usr/bin/cut -d: -f1 /etc/passwd"},
	}

	var counts struct {
		Indicators int `json:"indicator_matches"`
		Rules      int `json:"rule_matches"`
	}
	s.call(ctx, shipper, http.MethodPost, "/logs", network, &counts)
	s.require(counts.Indicators == 16, "the network's logs match %d values, and should match 16", counts.Indicators)
	s.call(ctx, shipper, http.MethodPost, "/logs?product=linux&category=process_creation", processes, &counts)
	s.require(counts.Rules == 2, "the host's logs match %d rules, and should match 2", counts.Rules)
}

// workAlerts waits for the source's domain to meet the kept logs, and has the analyst take one alert and close another.
func (s *story) workAlerts(ctx context.Context) {
	s.tour.alert = s.alertOf(ctx, "payroll-update.example")
	s.patch(ctx, s.analyst, "/api/alerts/"+s.alertOf(ctx, "203.0.113.77"), object{
		"status": "acknowledged", "note": "The build server calls it every ten minutes.",
	})
	s.patch(ctx, s.analyst, "/api/alerts/"+s.alertOf(ctx, "https://code-review.example/login"), object{
		"status": "closed", "resolution": "true_positive", "note": "The user opened the page, and their password has been reset.",
	})
}

// alertOf waits for the alert of a value.
func (s *story) alertOf(ctx context.Context, value string) (id string) {
	s.await(ctx, "the alert of "+value, func() bool {
		var page struct {
			Items []object `json:"items"`
		}
		s.call(ctx, s.analyst, http.MethodGet, "/api/alerts?value="+value, nil, &page)
		if len(page.Items) > 0 {
			id = page.Items[0].id()
		}
		return id != ""
	})
	return id
}
