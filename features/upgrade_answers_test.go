package features

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// upgradeCorrection is a value that a release got wrong, and that is answered otherwise on purpose.
// The path is as a failure prints it, such as "items.*.score". The field itself must stay.
type upgradeCorrection struct {
	route, path, reason string
	// gains, for a list, are the words or the warnings' codes that may be new in it. The rest must then be as it was.
	gains []string
	// loses, for a list, is the type of the items that may be gone from it. The rest must then be as it was.
	loses string
}

func upgradeCorrections() []upgradeCorrection {
	return []upgradeCorrection{{
		route: "/api/investigations/{id}/graph", path: "nodes", loses: "relationship",
		reason: "a relationship that lacks an end is not drawn",
	}, {
		route: "/ingest/{id}", path: "objects.*.warnings", gains: []string{"after_revocation", "marking_lowered"},
		reason: "these follow from the versions before an object, so a rebuild finds them in old ingests too",
	}, {
		route: me, path: "permissions", gains: []string{"intel.manage"},
		reason: "the allowlist has a permission of its own",
	}, {
		route: redTeamAPI + "/runs/{id}/report", path: "executive_summary.risk_rating",
		reason: "a run with a step that was refused, failed or never taken is no longer of low risk",
	}}
}

// These answers are built in, not stored, so their lists may gain entries.
const (
	upgradeCatalogue = "/api/v1/intel/techniques"
	upgradeSchema    = "/schemas/investigation-context/v1"
)

// upgradeOrigin is a server's own address, whose port differs from one start to the next.
var upgradeOrigin = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

func upgradeSteady(body []byte) []byte {
	body = upgradeOrigin.ReplaceAll(body, []byte("http://127.0.0.1"))
	return replayCountdown.ReplaceAll(body, []byte(`"token_remaining_seconds":0`))
}

// stillGiven holds a caller to recorded answers. Without asOf, it asks about the present.
func (s *upgradeSteps) stillGiven(answers []replayAnswer, by *caller, asOf string) {
	s.require(len(answers) > 0, "no answer was recorded")
	faults := map[string]string{}
	for _, want := range answers {
		path := replayAsOf(want.path, asOf)
		if lost := want.lostIn(replayAnswer{Response: s.read(by, path)}); lost != nil {
			faults[want.route] = fmt.Sprintf("%s (%s)\n  %s", want.route, path, strings.Join(lost[:min(len(lost), 10)], "\n  "))
		}
	}
	s.require(len(faults) == 0, "seed %d:\n%s", s.seed, strings.Join(slices.Sorted(maps.Values(faults)), "\n"))
}

func (a replayAnswer) lostIn(today replayAnswer) []string {
	kind, kindToday := a.Header.Get("Content-Type"), today.Header.Get("Content-Type")
	then, now := upgradeSteady(a.Body), upgradeSteady(today.Body)
	switch {
	case a.Status != today.Status || kind != kindToday:
		return []string{fmt.Sprintf("it was %d %s, and is %d %s: %.300s", a.Status, kind, today.Status, kindToday, now)}
	case bytes.Equal(then, now):
		return nil
	case !strings.Contains(kind, "json"):
		from := replayFork(then, now)
		return []string{fmt.Sprintf("it was …%.300s\n  and is …%.300s", then[from:], now[from:])}
	}
	want, err := parse(then)
	if err != nil {
		return []string{"the recorded answer is not JSON: " + err.Error()}
	}
	got, err := parse(now)
	if err != nil {
		return []string{"the answer is not JSON: " + err.Error()}
	}
	return upgradeLosses(a.route, "", want, got)
}

// upgradeLosses names each value of a recorded answer that today's lacks or has changed.
func upgradeLosses(route, path string, then, now value) (lost []string) {
	for _, c := range upgradeCorrections() {
		switch {
		case c.route != route || c.path != path || c.reason == "":
		case c.loses != "" && then.list() != nil:
			then = value{slices.DeleteFunc(slices.Clone(then.raw.([]any)), func(item any) bool { return value{item}.text("type") == c.loses })}
		case c.loses != "":
		case c.gains == nil:
			return nil
		case now.list() != nil:
			now = value{slices.DeleteFunc(slices.Clone(now.raw.([]any)), func(item any) bool {
				return slices.Contains(c.gains, value{item}.String()) || slices.Contains(c.gains, value{item}.text("code"))
			})}
		}
	}
	below := func(name string) string { return strings.TrimPrefix(path+"."+name, ".") }
	items, itemsNow := then.list(), now.list()
	switch {
	case then.fields() != nil && now.fields() != nil:
		for _, name := range slices.Sorted(maps.Keys(then.fields())) {
			if now.has(name) {
				lost = append(lost, upgradeLosses(route, below(name), value{then.fields()[name]}, value{now.fields()[name]})...)
			} else {
				lost = append(lost, below(name)+" is missing")
			}
		}
	case len(items) > 0 && len(items) == len(itemsNow):
		for i, item := range items {
			lost = append(lost, upgradeLosses(route, below("*"), item, itemsNow[i])...)
		}
	case len(itemsNow) > len(items) && (route == upgradeCatalogue || route == upgradeSchema):
		for _, item := range items {
			if !slices.ContainsFunc(itemsNow, func(other value) bool { return upgradeLosses(route, below("*"), item, other) == nil }) {
				lost = append(lost, fmt.Sprintf("%s no longer has %.200s", path, item))
			}
		}
	case !bytes.Equal(encode(then.raw), encode(now.raw)):
		lost = append(lost, fmt.Sprintf("%s was %.200s, and is %.200s", path, encode(then.raw), encode(now.raw)))
	}
	return lost
}
