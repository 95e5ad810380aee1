package facts

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

// parseNumberArgument reads an argument. Any stands for the given value, which passes everything.
func parseNumberArgument(text string, forAny float64) (float64, error) {
	if text == Any {
		return forAny, nil
	}
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(n) || n < 0 {
		return 0, fmt.Errorf("%.30q is not a number from 0 up", text)
	}
	return n, nil
}

func countIndicators(args []string) (test, error) {
	args = append(args, Any)
	least, errLeast := parseNumberArgument(args[0], 0)
	most, errMost := parseNumberArgument(args[1], math.Inf(1))
	if errMost == nil && most < least {
		errMost = errors.New("the least is greater than the most")
	}
	return func(s *Set) finding {
		ids := s.where(func(o Object) bool { return o.Type() == "indicator" })
		slices.Sort(ids)
		ids = slices.Compact(ids)
		return finding{
			float64(len(ids)) >= least && float64(len(ids)) <= most, ids, fmt.Sprintf("the number of indicators is %d", len(ids)),
		}
	}, errors.Join(errLeast, errMost)
}

// everyObject holds if the test can be put to some object, and none fails it.
func everyObject(nothing, failing string, passes func(Object) (pass, applies bool)) (test, error) {
	return func(s *Set) finding {
		var passed, failed []string
		for _, o := range s.objects {
			if pass, applies := passes(o); applies && pass {
				passed = append(passed, o.ID())
			} else if applies {
				failed = append(failed, o.ID())
			}
		}
		switch {
		case len(failed) > 0:
			return finding{false, failed, fmt.Sprintf("%s: %d", failing, len(failed))}
		case len(passed) == 0:
			return finding{message: nothing}
		}
		return foundAny(passed)
	}, nil
}

func confidenceAbove(args []string) (test, error) {
	threshold, err := parseNumberArgument(args[0], -1)
	if err != nil || threshold > 1 {
		return nil, errors.New("the confidence must be a number from 0 to 1")
	}
	return everyObject("no object states a confidence", "objects whose confidence is not above that",
		func(o Object) (bool, bool) {
			confidence, stated := o.Get("confidence").Number()
			return confidence/100 > threshold, stated
		})
}

func tlpAtMost(args []string) (_ test, err error) {
	ceiling := stix.Red
	if args[0] != Any {
		if ceiling, err = stix.ParseTLP("the level", args[0]); err != nil {
			return nil, errors.New(fault.Message(err))
		}
	}
	return everyObject("there is no object", "objects marked above that", func(o Object) (bool, bool) {
		return o.TLP <= ceiling, true
	})
}

// lastObserved returns when an object was last seen. Without such a time, it is that of its own making.
func lastObserved(o Object) (last time.Time, dated bool) {
	for _, properties := range [][]string{
		{"first_observed", "last_observed", "first_seen", "last_seen"}, {"valid_from"}, {"created"},
	} {
		var times []time.Time
		for _, property := range properties {
			if t, err := time.Parse(time.RFC3339Nano, o.Text(property)); err == nil {
				times = append(times, t)
			}
		}
		if len(times) > 0 {
			return slices.MaxFunc(times, time.Time.Compare), true
		}
	}
	return last, false
}

// timeTest compares when an object was last seen with an argument.
func timeTest(text string, compare func(last, limit time.Time) bool) (func(Object) (pass, dated bool), error) {
	limit, err := input.Time("the time", text)
	if err != nil && text != Any {
		return nil, errors.New(fault.Message(err))
	}
	return func(o Object) (bool, bool) {
		last, dated := lastObserved(o)
		return dated && (text == Any || compare(last, limit)), dated
	}, nil
}

func observedAfter(args []string) (test, error) {
	after, err := timeTest(args[0], time.Time.After)
	if err != nil {
		return nil, err
	}
	return anyObject(func(o Object) bool {
		pass, _ := after(o)
		return pass
	})
}

func observedBefore(args []string) (test, error) {
	before, err := timeTest(args[0], time.Time.Before)
	if err != nil {
		return nil, err
	}
	return everyObject("no object has a time", "objects observed then or later", before)
}
