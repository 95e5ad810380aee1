package rules

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/detection/rules/prolog"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/isolate"
	"github.com/custody/custody/internal/platform/truncate"
)

// parsedSizeFactor is about how many times its size a set takes once it is parsed.
const parsedSizeFactor = 8

// Source writes the objects of a set with [facts.Write].
type Source func(io.Writer) error

// Judge returns each rule's verdict on one set. Unless detailed is set, they have no details.
// A rule's own failure is its verdict's Error. An error of the call means that none has a verdict.
func (e *Engines) Judge(ctx context.Context, rules []Rule, source Source, detailed bool) ([]facts.Verdict, error) {
	file, size, err := writeTempFile(source)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	j := evaluation{
		Engines: e, rules: rules, verdicts: make([]facts.Verdict, len(rules)), set: file, size: size,
		token: rand.Text(), detailed: detailed,
	}

	var confined, prologRules []int
	for i, rule := range rules {
		switch {
		case len(rule.Diagnostics) > 0:
			j.verdicts[i].Error = Explain(rule.Diagnostics)
		case rule.Engine == Prolog:
			prologRules = append(prologRules, i)
		default:
			confined = append(confined, i)
		}
	}
	if err := errors.Join(j.judgeInChild(ctx, confined), j.judgeInProlog(ctx, prologRules)); err != nil {
		return nil, err
	}
	for i := range j.verdicts {
		sanitiseVerdict(&j.verdicts[i], detailed)
	}
	return j.verdicts, nil
}

// writeTempFile puts a set in a file without a name, so that it is in this process's memory only if Prolog needs it.
func writeTempFile(source Source) (file *os.File, size int64, err error) {
	if file, err = os.CreateTemp("", "custody-set-"); err != nil {
		return nil, 0, err
	}
	buffered := bufio.NewWriterSize(file, 64<<10)
	if err = errors.Join(os.Remove(file.Name()), source(buffered), buffered.Flush()); err == nil {
		size, err = file.Seek(0, io.SeekEnd)
	}
	if err != nil {
		file.Close()
	}
	return file, size, err
}

type evaluation struct {
	*Engines
	rules    []Rule
	verdicts []facts.Verdict
	set      *os.File
	size     int64
	// token lets a child keep the parsed set from one request to the next.
	token    string
	detailed bool
}

// judgeInChild sends the YAML rules together, since they cannot loop, and each Hy rule with a time limit of its own.
func (j *evaluation) judgeInChild(ctx context.Context, indexes []int) error {
	if len(indexes) == 0 {
		return nil
	}
	// With no rule, so that a set that is itself too large is not blamed on one rule after another.
	if _, err := j.ask(ctx, nil); isolate.IsFault(err) {
		j.fail(indexes, "the objects are too many for one evaluation: "+j.describeFault(err))
		return nil
	} else if err != nil {
		return err
	}
	var yamlRules []int
	for _, i := range indexes {
		if j.rules[i].Engine == YAML {
			yamlRules = append(yamlRules, i)
		} else if err := j.judgeBisecting(ctx, []int{i}); err != nil {
			return err
		}
	}
	return j.judgeBisecting(ctx, yamlRules)
}

// judgeBisecting splits a group that meets a limit, until the rule at fault stands alone.
func (j *evaluation) judgeBisecting(ctx context.Context, indexes []int) error {
	if len(indexes) == 0 {
		return nil
	}
	verdicts, err := j.ask(ctx, indexes)
	switch {
	case isolate.IsFault(err) && len(indexes) > 1:
		return errors.Join(j.judgeBisecting(ctx, indexes[:len(indexes)/2]), j.judgeBisecting(ctx, indexes[len(indexes)/2:]))
	case isolate.IsFault(err):
		j.fail(indexes, "the rule was stopped: "+j.describeFault(err))
		return nil
	case err != nil:
		return err
	}
	return j.setVerdicts(indexes, verdicts)
}

func (j *evaluation) ask(ctx context.Context, indexes []int) (verdicts []facts.Verdict, err error) {
	// The child's own limit comes first, since it can say on which line the rule was.
	r := request{Token: j.token, Size: j.size, Detailed: j.detailed, Time: j.options.Time * 9 / 10}
	for _, i := range indexes {
		r.Judge = append(r.Judge, j.rules[i])
	}
	err = askChild(ctx, j.judgePool, r, j.set, &verdicts)
	return verdicts, err
}

// judgeInProlog needs the set here, since this process answers the predicates that swipl asks.
func (j *evaluation) judgeInProlog(ctx context.Context, indexes []int) error {
	switch {
	case len(indexes) == 0:
		return nil
	case j.prolog == nil:
		j.fail(indexes, prolog.ErrMissing.Error())
		return nil
	case j.size*parsedSizeFactor > int64(j.options.Memory):
		j.fail(indexes, "the objects are too many for one evaluation: "+j.describeFault(isolate.ErrMemory))
		return nil
	}
	set, err := facts.Read(io.NewSectionReader(j.set, 0, j.size))
	if err != nil {
		return err
	}
	bodies := make([]string, len(indexes))
	for n, i := range indexes {
		bodies[n] = j.rules[i].text()
	}
	verdicts, err := j.prolog.Judge(ctx, bodies, set)
	if err != nil {
		return err
	}
	return j.setVerdicts(indexes, verdicts)
}

func (j *evaluation) setVerdicts(indexes []int, verdicts []facts.Verdict) error {
	if len(verdicts) != len(indexes) {
		return fmt.Errorf("an engine gave %d verdicts for %d rules", len(verdicts), len(indexes))
	}
	for n, i := range indexes {
		j.verdicts[i] = verdicts[n]
	}
	return nil
}

func (j *evaluation) fail(indexes []int, why string) {
	for _, i := range indexes {
		j.verdicts[i] = facts.Verdict{Error: why}
	}
}

// sanitiseVerdict makes a verdict safe to store: its text came from a rule and from foreign objects.
func sanitiseVerdict(v *facts.Verdict, detailed bool) {
	ids := func(list []string) []string {
		for i, id := range list {
			list[i] = truncate.Runes(stix.Printable(id), 128)
		}
		return list
	}
	v.Error, v.ObjectIDs = printable(v.Error), ids(facts.IDs(v.ObjectIDs))
	if !detailed {
		v.Details = nil
	}
	for i, d := range v.Details {
		v.Details[i] = facts.Detail{
			Condition: printable(d.Condition), Matched: d.Matched, ObjectIDs: ids(facts.IDs(d.ObjectIDs)),
			Message: printable(d.Message),
		}
	}
}

func printable(text string) string { return truncate.Runes(stix.Printable(text), 1000) }
