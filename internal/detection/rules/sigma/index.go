package sigma

import (
	"slices"
	"time"

	"github.com/custody/custody/internal/detection/logs"
)

// maxSources bounds what an index remembers, since a record's source comes from the record.
const maxSources = 1024

// Index puts many rules to the records of a log. It gives the hits that each rule would give by itself, and spares
// nearly all of the work: a record meets only the rules of its logsource, and of those only the ones for which it
// has a text that they cannot match without. Unlike a [Rule], it is not for concurrent use.
type Index struct {
	record *record
	groups []*group
	// fitting has the groups that see each source met so far.
	fitting map[logs.Source][]*group
	// spent is the time that each rule has taken in this scan.
	spent []time.Duration
}

// NewIndex knows each rule by its position. A nil rule matches nothing.
func NewIndex(rules []*Rule) *Index {
	x := &Index{record: newRecord(), fitting: map[logs.Source][]*group{}, spent: make([]time.Duration, len(rules))}
	groups := map[logs.Source]*group{}
	for position, r := range rules {
		if r == nil {
			continue
		}
		g := groups[r.logsource]
		if g == nil {
			g = &group{logsource: r.logsource, record: x.record}
			groups[r.logsource], x.groups = g, append(x.groups, g)
		}
		g.members = append(g.members, &member{position: position, rule: r})
	}
	return x
}

// Scan calls hit for each record that any rule matches, with those rules. It must not keep either.
// A rule that has taken longer than limit sees no more records, and is among those returned.
func (x *Index) Scan(records *logs.Reader, limit time.Duration, hit func(*logs.Record, []int)) (stopped []int) {
	clear(x.spent)
	began := time.Now()
	var candidates []*member
	var matched []int
	for r := records.Next(); r != nil; r = records.Next() {
		groups := x.groupsFor(r.Source())
		if len(groups) == 0 {
			continue
		}
		x.record.load(r.Fields(), slices.ContainsFunc(groups, (*group).hasKeywords))
		candidates, matched = candidates[:0], matched[:0]
		for _, g := range groups {
			candidates = g.appendCandidates(candidates)
		}

		last := time.Since(began)
		for _, m := range candidates {
			if x.spent[m.position] > limit {
				continue
			}
			if m.matches() {
				matched = append(matched, m.position)
			}
			now := time.Since(began)
			x.spent[m.position] += now - last
			last = now
			if x.spent[m.position] > limit {
				stopped = append(stopped, m.position)
			}
		}
		if len(matched) > 0 {
			hit(r, matched)
		}
	}
	return stopped
}

// groupsFor prepares a group when the first record for it comes, so rules for other products cost nothing.
func (x *Index) groupsFor(source logs.Source) []*group {
	groups, ok := x.fitting[source]
	if ok {
		return groups
	}
	for _, g := range x.groups {
		if source.Fits(g.logsource) {
			g.prepare()
			groups = append(groups, g)
		}
	}
	if len(x.fitting) == maxSources {
		clear(x.fitting)
	}
	x.fitting[source] = groups
	return groups
}
