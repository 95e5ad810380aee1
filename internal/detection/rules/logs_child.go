package rules

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/custody/custody/internal/detection/logs"
	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/detection/rules/sigma"
	"github.com/custody/custody/internal/platform/isolate"
)

const (
	// logSetup makes a child one for logs.
	logSetup = "logs"
	// readyForText is a child's answer once it has the rules. Its next request is the segment's text, bare.
	readyForText = "ready"

	// A child keeps this many sets of rules, and this many compiled bodies from which to make the next.
	maxLogSets   = 32
	maxLogBodies = 32 << 10

	maxExamples = 10
)

// logRequest announces a segment. If the child lacks the rules of its Key, more requests bring them in parts.
type logRequest struct {
	Key     string
	Stated  logs.Source
	Arrived time.Time
	Time    time.Duration

	Add []Rule
	// Complete marks the last part.
	Complete bool
}

type logChild struct {
	bodies *lru.Cache[string, *sigma.Rule]
	sets   *lru.Cache[string, *logSet]
	reader logs.Reader

	// building gets the parts of a set.
	building *logSet
	// announced is the request whose text comes next, and set its rules.
	announced logRequest
	set       *logSet
}

// logSet has an entry in verdicts and in rules for each Sigma rule. One that does not compile is nil, and has an Error.
type logSet struct {
	verdicts []LogVerdict
	rules    []*sigma.Rule
	index    *sigma.Index
}

func newLogChild() (*logChild, error) {
	bodies, errBodies := lru.New[string, *sigma.Rule](maxLogBodies)
	sets, errSets := lru.New[string, *logSet](maxLogSets)
	return &logChild{bodies: bodies, sets: sets}, errors.Join(errBodies, errSets)
}

func (c *logChild) serve(message isolate.Request) ([]byte, error) {
	if set := c.set; set != nil {
		c.set = nil
		return encode(c.judge(set, message.Body))
	}
	var r logRequest
	if err := gob.NewDecoder(bytes.NewReader(message.Body)).Decode(&r); err != nil {
		return nil, err
	}
	for _, rule := range r.Add {
		c.add(rule)
	}
	if r.Complete {
		c.building.index = sigma.NewIndex(c.building.rules)
		c.sets.Add(r.Key, c.building)
	}
	if r.Key != "" {
		c.building = &logSet{}
	}
	set, ok := c.sets.Get(r.Key)
	if !ok {
		return nil, nil
	}
	c.announced, c.set = r, set
	return []byte(readyForText), nil
}

func (c *logChild) add(r Rule) {
	body, verdict := r.text(), LogVerdict{RuleID: r.ID, Version: r.Version, Name: r.Name}
	compiled, ok := c.bodies.Get(body)
	if !ok {
		var diagnostics []facts.Diagnostic
		switch compiled, diagnostics = sigma.Compile(body); {
		case compiled != nil:
			c.bodies.Add(body, compiled)
		case sigma.Is(body):
			verdict = failedOnLog(r, Explain(diagnostics))
		default:
			return
		}
	}
	c.building.verdicts, c.building.rules = append(c.building.verdicts, verdict), append(c.building.rules, compiled)
}

func (c *logChild) judge(set *logSet, text []byte) []LogVerdict {
	found := map[int]*LogVerdict{}
	// A slow rule is stopped from within, while the others still have time and the compiled rules can be kept.
	limit := c.announced.Time / 2
	c.reader.Reset(text, c.announced.Stated)
	stopped := set.index.Scan(&c.reader, limit, func(record *logs.Record, rules []int) {
		at, ok := record.Time()
		if !ok {
			at = c.announced.Arrived
		}
		for _, i := range rules {
			if found[i] == nil {
				found[i] = new(set.verdicts[i])
			}
			found[i].count(record, at)
		}
	})
	c.reader.Reset(nil, logs.Source{})

	var verdicts []LogVerdict
	for i := range set.verdicts {
		switch v := &set.verdicts[i]; {
		case slices.Contains(stopped, i):
			verdicts = append(verdicts, *v)
			verdicts[len(verdicts)-1].Error = fmt.Sprintf(
				"the rule was stopped: it took %s on one part of a log, which is half of --rule-timeout", limit)
		case v.Error != "":
			verdicts = append(verdicts, *v)
		case found[i] != nil:
			verdicts = append(verdicts, *found[i])
		}
	}
	return verdicts
}

func (v *LogVerdict) count(record *logs.Record, at time.Time) {
	if v.Count == 0 || at.Before(v.First) {
		v.First = at
	}
	if v.Count == 0 || at.After(v.Last) {
		v.Last = at
	}
	if v.Count++; v.Count <= maxExamples {
		v.Examples = append(v.Examples, record.Example())
	}
}
