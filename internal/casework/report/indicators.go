package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/custody/custody/internal/intel/value"

	"github.com/custody/custody/internal/intel/stix"
)

// criterion is one thing that an indicator looks for: a value, or a pattern that cannot be reduced to values.
type criterion struct {
	indicator *entry
	// value is zero for a pattern.
	value value.Value
	// dormant is why it is not live, if it is not.
	dormant value.Reason
}

func (r *parsedDossier) readCriteria() (criteria []criterion) {
	for _, e := range r.readable["indicator"] {
		if len(e.actionable) == 0 {
			whole := e.object.Indicates(value.Value{}, e.Standing)
			criteria = append(criteria, criterion{indicator: e, dormant: whole.Reason(whole.Value, nil, r.now)})
		}
		for _, indicated := range e.actionable {
			criteria = append(criteria, criterion{e, indicated.Value, indicated.Reason(indicated.Value, r.Allowlist, r.now)})
		}
	}
	return criteria
}

func (c criterion) text() string {
	if c.value.Kind == "" {
		if name := c.indicator.object.Text("name"); name == "" {
			return code(defang(c.indicator.Label))
		}
		return c.indicator.name()
	}
	return valueCode(c.value)
}

func valueNoun(v value.Value) string {
	switch v.Kind {
	case value.IP:
		if _, isRange := v.Prefix(); isRange {
			return "address range"
		}
		return "IP address"
	case value.Domain:
		return "domain"
	case value.URL:
		return "URL"
	case value.Email:
		return "email address"
	case value.Hash:
		return "hash"
	}
	return "detection pattern"
}

func byKind(criteria []criterion) []group[criterion] {
	return groupBy(criteria, func(c criterion) string { return valueNoun(c.value) })
}

// texts returns each value or pattern once.
func texts(criteria []criterion) []string {
	all := make([]string, len(criteria))
	for i, c := range criteria {
		all[i] = c.text()
	}
	return distinct(all)
}

// countCriteria counts each value or pattern once, as in "2 domains and 1 hash".
func countCriteria(criteria []criterion) string {
	var kinds []string
	for _, g := range byKind(criteria) {
		kinds = append(kinds, count(len(texts(g.members)), g.key))
	}
	return list(kinds)
}

func (w writer) indicators() string {
	all := w.readable["indicator"]
	if len(all) == 0 {
		return ""
	}
	var tables []string
	for _, g := range byKind(w.criteria) {
		if w.detailLimits.rows > 0 {
			tables = append(tables, w.criteriaTable(g))
		}
	}
	overview := sentences(
		fmt.Sprintf("The evidence holds %s, for %s.", count(len(all), "indicator"), countCriteria(w.criteria)),
		w.indicatedTargets(all), lapsedCounts(all),
	)
	return titled("Indicators", append([]string{overview}, tables...)...)
}

// indicatedTargets says what indicators indicate, and how many of them do.
func (w writer) indicatedTargets(indicators []*entry) string {
	var indicated []*entry
	for _, e := range indicators {
		indicated = append(indicated, relatedBy(e.out, "indicates")...)
	}
	targets := groupBy(indicated, func(e *entry) string { return e.ID })
	switch {
	case len(targets) == 0:
		return "The evidence here does not say what " + agree(len(indicators), "it indicates.", "they indicate.")
	case len(indicators) == 1:
		return "It indicates " + listAtMost(indicated, w.detailLimits.names, (*entry).name) + "."
	}
	slices.SortStableFunc(targets, func(a, b group[*entry]) int { return cmp.Compare(len(b.members), len(a.members)) })
	return "They point to " + listAtMost(targets, w.detailLimits.names, func(g group[*entry]) string {
		return fmt.Sprintf("%s (%s)", g.members[0].name(), count(len(g.members), "indicator"))
	}) + "."
}

func lapsedCounts(indicators []*entry) string {
	var parts []string
	for _, g := range groupBy(indicators, func(e *entry) string { return e.lapsed }) {
		switch n := len(g.members); {
		case g.key == "":
		case len(indicators) == 1:
			parts = append(parts, "It is "+g.key)
		default:
			parts = append(parts, number(n)+agree(n, " is ", " are ")+g.key)
		}
	}
	return withFullStop(list(parts))
}

func (w writer) criteriaTable(g group[criterion]) string {
	rows := []string{"| " + capital(g.key) + " | Indicates | Status |", "|---|---|---|"}
	shown, rest := cut(g.members, w.detailLimits.rows)
	for _, c := range shown {
		text := c.text()
		if c.value.Algorithm != "" {
			text += " (" + plain(c.value.Algorithm) + ")"
		}
		indicated := listAtMost(relatedBy(c.indicator.out, "indicates"), 3, (*entry).name)
		rows = append(rows, fmt.Sprintf("| %s | %s | %s |", text, cmp.Or(indicated, "Not stated"), w.status(c)))
	}
	if rest > 0 {
		rows = append(rows, "| And "+number(rest)+" more, under Evidence | | |")
	}
	return strings.Join(rows, "\n")
}

func (w writer) status(c criterion) string {
	e := c.indicator
	var parts []string
	switch from, until := e.object.Time("valid_from"), e.until; {
	case e.lapsed == "revoked":
		parts = []string{strong("Revoked")}
	case e.lapsed == "expired":
		parts = []string{strong("Expired") + " " + date(until)}
	case e.lapsed == "withdrawn":
		parts = []string{strong("Withdrawn")}
	case from.After(w.now):
		parts = []string{"Not valid before " + date(from)}
	case !until.IsZero():
		parts = []string{"Valid until " + date(until)}
	case !from.IsZero():
		parts = []string{"Valid from " + date(from)}
	default:
		parts = []string{"No dates given"}
	}
	if why := map[value.Reason]string{
		value.Benign: "marked benign", value.Allowed: "on the allowlist", value.Reserved: "reserved", value.Unproven: "unproven",
	}[c.dormant]; why != "" {
		parts = append(parts, why)
	}
	if e.sightings > 0 {
		parts = append(parts, count(e.sightings, "sighting"))
	}
	if e.LinkType == stix.Suggested {
		parts = append(parts, "link only suggested")
	}
	return strings.Join(parts, "; ")
}

// bareValues returns the values that objects hold and no indicator looks for.
func (w writer) bareValues() (values []value.Value) {
	seen := map[string]bool{}
	for _, c := range w.criteria {
		seen[c.value.Text] = true
	}
	for _, e := range w.entries {
		for _, v := range e.values {
			if e.Type != "indicator" && e.lapsed == "" && !seen[v.Text] {
				seen[v.Text] = true
				values = append(values, v)
			}
		}
	}
	return values
}

func (w writer) observed() string {
	var points []string
	for _, g := range groupBy(w.bareValues(), valueNoun) {
		points = append(points, count(len(g.members), g.key)+": "+listAtMost(g.members, w.detailLimits.names, valueCode))
	}
	return titled("Other values",
		prefixed("These are in the evidence, but no indicator here calls them malicious on their own.\n\n", bullets(points...)))
}
