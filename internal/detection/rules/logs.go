package rules

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"time"

	"github.com/custody/custody/internal/detection/logs"
	"github.com/custody/custody/internal/platform/isolate"
)

const (
	// logChildIdle keeps compiled rules across the pauses of a sender.
	logChildIdle = 30 * time.Minute
	// bodyBytesAtOnce is how much is compiled under one time limit.
	bodyBytesAtOnce = 256 << 10
)

// LogRules are the rules that judge a log. Only those written in Sigma see it. The zero value has none.
type LogRules struct {
	// Key names these versions for ever: a child that has compiled them is not sent them again.
	Key string
	// Load is called only if they must be sent, and always gives the same list.
	Load func(context.Context) ([]Rule, error)
}

// LogRulesOf returns one saved version as [LogRules].
func LogRulesOf(r Rule) LogRules {
	return LogRules{
		Key:  fmt.Sprintf("rule %s %d", r.ID, r.Version),
		Load: func(context.Context) ([]Rule, error) { return []Rule{r}, nil },
	}
}

// Segment is a part of a log, as [logs.Cutter] wrote it.
type Segment struct {
	Text []byte
	// Stated is the source that the sender named, or zero.
	Stated logs.Source
	// Arrived is the time of the records that have none.
	Arrived time.Time
}

// LogVerdict is what one rule found in a segment, or else its Error.
type LogVerdict struct {
	RuleID  string
	Version int
	Name    string

	// Count is the number of records that match. First and Last are the earliest and the latest of their times.
	Count       int
	First, Last time.Time
	// Examples are the first 10 of them, as [logs.Record.Example] gives them.
	Examples []string

	Error string
}

// JudgeLog returns a verdict for each rule that matched a record or failed, in the order of the rules.
// A rule that meets a limit fails alone. An error of the call means that none has a verdict.
func (e *Engines) JudgeLog(ctx context.Context, rules LogRules, segment Segment) ([]LogVerdict, error) {
	if rules.Key == "" || len(segment.Text) == 0 {
		return nil, nil
	}
	verdicts, fault := e.askLogChild(ctx, rules, segment)
	if !isolate.IsFault(fault) {
		return verdicts, fault
	}
	// With no rule, so that a segment that cannot be read at all is not blamed on one rule after another.
	if _, err := e.askLogChild(ctx, listed("no rules", nil), segment); err != nil {
		return nil, fmt.Errorf("reading a segment for Sigma: %w", err)
	}
	list, err := rules.Load(ctx)
	if err != nil {
		return nil, err
	}
	return e.judgeLogHalves(ctx, rules.Key, list, segment, fault)
}

// judgeLogHalves splits rules that have met a limit together, until the one at fault stands alone.
func (e *Engines) judgeLogHalves(
	ctx context.Context, key string, list []Rule, segment Segment, fault error,
) (all []LogVerdict, _ error) {
	switch len(list) {
	case 0:
		return nil, fault
	case 1:
		return []LogVerdict{failedOnLog(list[0], "the rule was stopped: "+e.describeFault(fault))}, nil
	}
	for i, half := range [][]Rule{list[:len(list)/2], list[len(list)/2:]} {
		key := fmt.Sprintf("%s/%d", key, i)
		verdicts, err := e.askLogChild(ctx, listed(key, half), segment)
		if isolate.IsFault(err) {
			verdicts, err = e.judgeLogHalves(ctx, key, half, segment, err)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, verdicts...)
	}
	return all, nil
}

func listed(key string, list []Rule) LogRules {
	return LogRules{key, func(context.Context) ([]Rule, error) { return list, nil }}
}

func failedOnLog(r Rule, why string) LogVerdict {
	return LogVerdict{RuleID: r.ID, Version: r.Version, Name: r.Name, Error: printable(why)}
}

func (e *Engines) askLogChild(ctx context.Context, rules LogRules, segment Segment) (verdicts []LogVerdict, _ error) {
	err := e.logPool.Hold(ctx, func(ctx context.Context, child *isolate.Child) error {
		open := logRequest{Key: rules.Key, Stated: segment.Stated, Arrived: segment.Arrived, Time: e.options.Time}
		ready, err := askIfReady(ctx, child, open)
		if err != nil {
			return err
		}
		if !ready {
			if err := sendRules(ctx, child, rules, open); err != nil {
				return err
			}
		}
		answer, err := child.Ask(ctx, isolate.Request{Body: segment.Text})
		if err != nil {
			return err
		}
		return gob.NewDecoder(bytes.NewReader(answer)).Decode(&verdicts)
	})
	return verdicts, err
}

// sendRules leaves the child ready for the text.
func sendRules(ctx context.Context, child *isolate.Child, rules LogRules, open logRequest) error {
	list, err := rules.Load(ctx)
	if err != nil {
		return err
	}
	var part []Rule
	var size int
	for _, r := range list {
		if r.Engine != YAML {
			continue
		}
		if size >= bodyBytesAtOnce {
			if _, err := askIfReady(ctx, child, logRequest{Add: part}); err != nil {
				return err
			}
			part, size = nil, 0
		}
		part, size = append(part, r), size+len(r.Body)
	}
	open.Add, open.Complete = part, true
	_, err = askIfReady(ctx, child, open)
	return err
}

func askIfReady(ctx context.Context, child *isolate.Child, r logRequest) (bool, error) {
	body, err := encode(r)
	if err != nil {
		return false, err
	}
	answer, err := child.Ask(ctx, isolate.Request{Body: body})
	return string(answer) == readyForText, err
}
