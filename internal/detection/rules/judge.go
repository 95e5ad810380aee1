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
)

// parsedGrowth is about how many times its size a set takes once it is parsed.
const parsedGrowth = 8

// Source writes the objects of a set with [facts.Write].
type Source func(io.Writer) error

// Judge returns each rule's verdict on one set. Unless detailed is set, they have no details.
// A rule's own failure is its verdict's Error. An error of the call means that none has a verdict.
func (e *Engines) Judge(ctx context.Context, rules []Rule, source Source, detailed bool) ([]facts.Verdict, error) {
	file, size, err := spool(source)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	j := judging{Engines: e, rules: rules, verdicts: make([]facts.Verdict, len(rules)), set: file, size: size, token: rand.Text(), detailed: detailed}

	var confined, prologs []int
	for i, rule := range rules {
		switch {
		case len(rule.Diagnostics) > 0:
			j.verdicts[i].Error = Explain(rule.Diagnostics)
		case rule.Engine == Prolog:
			prologs = append(prologs, i)
		default:
			confined = append(confined, i)
		}
	}
	if err := errors.Join(j.inChild(ctx, confined), j.inProlog(ctx, prologs)); err != nil {
		return nil, err
	}
	for i := range j.verdicts {
		tidy(&j.verdicts[i], detailed)
	}
	return j.verdicts, nil
}

// spool puts a set in a file without a name, so that it is in this process's memory only if Prolog needs it.
func spool(source Source) (file *os.File, size int64, err error) {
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

type judging struct {
	*Engines
	rules    []Rule
	verdicts []facts.Verdict
	set      *os.File
	size     int64
	// token lets a child keep the parsed set from one request to the next.
	token    string
	detailed bool
}

// inChild sends the YAML rules together, since they cannot loop, and each Hy rule with a time limit of its own.
func (j *judging) inChild(ctx context.Context, chosen []int) error {
	if len(chosen) == 0 {
		return nil
	}
	// With no rule, so that a set that is itself too large is not blamed on one rule after another.
	if _, err := j.ask(ctx, nil); isolate.IsFault(err) {
		j.fail(chosen, "the objects are too many for one evaluation: "+j.limit(err))
		return nil
	} else if err != nil {
		return err
	}
	var together []int
	for _, i := range chosen {
		if j.rules[i].Engine == YAML {
			together = append(together, i)
		} else if err := j.halving(ctx, []int{i}); err != nil {
			return err
		}
	}
	return j.halving(ctx, together)
}

// halving splits a group that meets a limit, until the rule at fault stands alone.
func (j *judging) halving(ctx context.Context, chosen []int) error {
	if len(chosen) == 0 {
		return nil
	}
	verdicts, err := j.ask(ctx, chosen)
	switch {
	case isolate.IsFault(err) && len(chosen) > 1:
		return errors.Join(j.halving(ctx, chosen[:len(chosen)/2]), j.halving(ctx, chosen[len(chosen)/2:]))
	case isolate.IsFault(err):
		j.fail(chosen, "the rule was stopped: "+j.limit(err))
		return nil
	case err != nil:
		return err
	}
	return j.keep(chosen, verdicts)
}

func (j *judging) ask(ctx context.Context, chosen []int) (verdicts []facts.Verdict, err error) {
	// The child's own limit comes first, since it can say on which line the rule was.
	r := request{Token: j.token, Size: j.size, Detailed: j.detailed, Time: j.options.Time * 9 / 10}
	for _, i := range chosen {
		r.Judge = append(r.Judge, j.rules[i])
	}
	err = ask(ctx, j.judges, r, j.set, &verdicts)
	return verdicts, err
}

// inProlog needs the set here, since this process answers the predicates that swipl asks.
func (j *judging) inProlog(ctx context.Context, chosen []int) error {
	switch {
	case len(chosen) == 0:
		return nil
	case j.prolog == nil:
		j.fail(chosen, prolog.ErrMissing.Error())
		return nil
	case j.size*parsedGrowth > int64(j.options.Memory):
		j.fail(chosen, "the objects are too many for one evaluation: "+j.limit(isolate.ErrMemory))
		return nil
	}
	set, err := facts.Read(io.NewSectionReader(j.set, 0, j.size))
	if err != nil {
		return err
	}
	bodies := make([]string, len(chosen))
	for n, i := range chosen {
		bodies[n] = j.rules[i].text()
	}
	verdicts, err := j.prolog.Judge(ctx, bodies, set)
	if err != nil {
		return err
	}
	return j.keep(chosen, verdicts)
}

func (j *judging) keep(chosen []int, verdicts []facts.Verdict) error {
	if len(verdicts) != len(chosen) {
		return fmt.Errorf("an engine gave %d verdicts for %d rules", len(verdicts), len(chosen))
	}
	for n, i := range chosen {
		j.verdicts[i] = verdicts[n]
	}
	return nil
}

func (j *judging) fail(chosen []int, why string) {
	for _, i := range chosen {
		j.verdicts[i] = facts.Verdict{Error: why}
	}
}

// tidy makes a verdict safe to store: its text came from a rule and from foreign objects.
func tidy(v *facts.Verdict, detailed bool) {
	ids := func(list []string) []string {
		for i, id := range list {
			list[i] = fmt.Sprintf("%.128s", stix.Printable(id))
		}
		return list
	}
	v.Error, v.ObjectIDs = printable(v.Error), ids(facts.IDs(v.ObjectIDs))
	if !detailed {
		v.Details = nil
	}
	for i, d := range v.Details {
		v.Details[i] = facts.Detail{Condition: printable(d.Condition), Matched: d.Matched, ObjectIDs: ids(facts.IDs(d.ObjectIDs)), Message: printable(d.Message)}
	}
}

func printable(text string) string { return fmt.Sprintf("%.1000s", stix.Printable(text)) }
