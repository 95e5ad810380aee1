package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"
)

const (
	sigmaRules       = 1000
	telemetryObjects = 10_000
	ruleRounds       = 5
	hitTimeout       = 5 * time.Minute
)

// benchRules times an ingest to its receipt with active rules and with none, and then until its hits can be read.
func benchRules(ctx context.Context, binary string) (lines []line, err error) {
	_, attack, err := attackBundle()
	if err != nil {
		return nil, err
	}

	err = withInstallation(ctx, binary, nil, func(bare installation) error {
		return withInstallation(ctx, binary, nil, func(ruled installation) error {
			watched, err := activateRules(ctx, ruled)
			if err != nil {
				return err
			}
			m := &ruleComparison{withoutRules: bare, withRules: ruled, watched: watched}
			intelligence, err := m.compare(ctx, fmt.Sprintf("ATT&CK enterprise (%d objects)", len(attack)),
				func() []any { return renamed(attack) })
			if err != nil {
				return err
			}
			events, err := m.compare(ctx, fmt.Sprintf("%d processes and log events", telemetryObjects), telemetry)
			lines = append(intelligence, events...)
			return err
		})
	})
	return lines, err
}

// ruleComparison is two installations that take turns at the same ingests, so that only their rules differ.
type ruleComparison struct {
	withoutRules, withRules installation
	// watched are the paths of the rules that the planted objects match, and rounds the hits that each should have.
	watched []string
	rounds  int
}

// compare gives medians. No ingest starts before the matching of the last one has ended.
func (m *ruleComparison) compare(ctx context.Context, what string, objects func() []any) ([]line, error) {
	var without, with, untilHit []time.Duration
	for range ruleRounds {
		body, err := json.Marshal(append(objects(), plantedObjects()...))
		if err != nil {
			return nil, err
		}
		base, err := timeToReceipt(ctx, m.withoutRules, body)
		if err != nil {
			return nil, err
		}
		start := time.Now()
		ruled, err := timeToReceipt(ctx, m.withRules, body)
		if err != nil {
			return nil, err
		}
		m.rounds++
		if err := m.awaitHits(ctx); err != nil {
			return nil, err
		}
		without, with, untilHit = append(without, base), append(with, ruled), append(untilHit, time.Since(start))
	}
	return []line{
		timeRatio(fmt.Sprintf("Ingest of %s under %d Sigma rules and one of each other kind", what, sigmaRules),
			median(with), "no rules", median(without), 1.5),
		timeRatio("The same, until its hits can be read", median(untilHit), "its receipt", median(with), noTarget),
	}, nil
}

// timeToReceipt then reads, untimed, so that the read models do not catch up during the next turn.
func timeToReceipt(ctx context.Context, r installation, body []byte) (time.Duration, error) {
	var receipt struct{ Rejected int }
	took, err := timed(func() error { return r.admin.Call(ctx, http.MethodPost, "/ingest", body, http.StatusOK, &receipt) })
	if err != nil {
		return 0, err
	}
	if receipt.Rejected > 0 {
		return 0, fmt.Errorf("%d objects were rejected", receipt.Rejected)
	}
	return took, r.admin.Call(ctx, http.MethodGet, "/api/objects?page_size=1", nil, http.StatusOK, nil)
}

func (m *ruleComparison) awaitHits(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, hitTimeout, errors.New("a planted object was not hit"))
	defer cancel()
	for _, path := range m.watched {
		var hits struct{ Total int }
		for {
			if err := m.withRules.admin.Call(ctx, http.MethodGet, path+"/hits?page_size=1", nil, http.StatusOK, &hits); err != nil {
				return err
			}
			if hits.Total >= m.rounds {
				break
			}
			time.Sleep(10 * time.Millisecond)
		}
	}
	return nil
}

// activateRules returns the paths of the last Sigma rule and of the other kinds, which the planted objects match.
func activateRules(ctx context.Context, r installation) (watched []string, err error) {
	type source struct{ engine, body string }
	var sources []source
	for n := range sigmaRules {
		sources = append(sources, source{"yaml", sigmaRule(n)})
	}
	sources = append(sources,
		source{"yaml", "conditions:\n  all_of:\n    - has_domain(planted.example)\n"},
		source{"hy", `(defn match [inv] (and (has-domain "planted.example") (> (len (.get-stix-objects inv "domain-name")) 0)))`},
		source{"prolog", "match(D) :- node(D, 'domain-name'), property(D, value, 'planted.example')."},
	)
	for n, s := range sources {
		path, err := activateRule(ctx, r, fmt.Sprint("Rule ", n), s.engine, s.body)
		if err != nil {
			return nil, err
		}
		if n >= sigmaRules-1 {
			watched = append(watched, path)
		}
	}
	return watched, nil
}

func activateRule(ctx context.Context, r installation, name, engine, body string) (path string, err error) {
	var rule struct{ ID string }
	request := map[string]string{"name": name, "engine": engine, "body": body}
	if err := r.admin.Call(ctx, http.MethodPost, "/api/rules", request, http.StatusCreated, &rule); err != nil {
		return "", err
	}
	path = "/api/rules/" + rule.ID
	return path, r.admin.Call(ctx, http.MethodPost, path+"/promote", nil, http.StatusOK, nil)
}

// sigmaRule varies the shapes that published rules have. Any rule matches the command line of plantedTool(n).
func sigmaRule(n int) string {
	shapes := []string{
		"{Image|endswith: ['/tool%[1]d', '/tool%[1]d.bin'], CommandLine|contains|all: [' --dump ', ' -o ']}",
		"{CommandLine|contains: ['stage%[1]d.sh', 'drop%[1]d.py', 'beacon-%[1]d', 'implant_%[1]d']}",
		`{CommandLine|re: 'tool%[1]d\s+-[a-z]{2,4}\s+\d+'}`,
		"{CommandLine|windash|contains: ' -mode%[1]d ', ParentImage|startswith: /opt/}",
		"{CommandLine: '*curl*host%[1]d.example*sh'}",
		"{CommandLine|base64offset|contains: 'payload number %[1]d'}",
		"{EventID: %[1]d, DestinationIp|cidr: 203.0.113.0/24}",
		"['keyword%[1]d found', 'alarm %[1]d raised']",
	}
	return fmt.Sprintf(`title: Tool %[1]d
logsource: {category: process_creation, product: linux}
detection:
  selection_shape: `+shapes[n%len(shapes)]+`
  selection_name: {CommandLine|startswith: '%[2]s'}
  filter: {User: [backup, monitor%[1]d]}
  condition: 1 of selection_* and not filter
`, n, plantedTool(n))
}

func plantedTool(n int) string { return fmt.Sprintf("/tmp/planted%d --run", n) }

func observable(kind, property string, value any) map[string]any {
	return map[string]any{"type": kind, "spec_version": "2.1", "id": kind + "--" + uuid.NewString(), property: value}
}

func plantedObjects() []any {
	return []any{observable("process", "command_line", plantedTool(sigmaRules-1)), observable("domain-name", "value", "planted.example")}
}

// telemetry is ordinary activity with distinct command lines, half as processes and half as raw records.
func telemetry() []any {
	programs := []string{
		"/usr/bin/curl -fsS https://mirror.example/index", "/usr/bin/python3 -m worker --queue",
		"/bin/sh -c /etc/cron.daily/rotate", "/usr/bin/git fetch origin topic",
	}
	objects := make([]any, telemetryObjects)
	for n := range objects {
		command := fmt.Sprintf("%s-%d --log /var/log/task-%d.log", programs[n/2%len(programs)], n, n%97)
		objects[n] = observable("process", "command_line", command)
		if n%2 == 1 {
			objects[n] = observable("x-log-event", "fields", map[string]any{
				"EventID": 1, "CommandLine": command, "Image": strings.Fields(command)[0], "ParentImage": "/usr/lib/systemd/systemd",
				"User": fmt.Sprint("user", n%50), "DestinationIp": fmt.Sprint("192.0.2.", n%250),
			})
		}
	}
	return objects
}

// renamed gives every id a new first group, so that each round's objects are new and still refer to each other.
func renamed(objects []json.RawMessage) []any {
	group, replacement := regexp.MustCompile(`--[0-9a-f]{8}-`), []byte("--"+uuid.NewString()[:9])
	fresh := make([]any, len(objects))
	for i, object := range objects {
		fresh[i] = json.RawMessage(group.ReplaceAllLiteral(object, replacement))
	}
	return fresh
}
