package tree

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/custody/custody/internal/detection/rules/facts"
)

var (
	callForm    = regexp.MustCompile(`(?s)^\s*([\w-]+)\s*\((.*)\)\s*$`)
	joinedCalls = regexp.MustCompile(`(?i)\)\s*(and|or|&&|\|\||,)\s*(not\s+)?[a-z]+[_-][\w-]+\s*\(`)
)

// parseCall reads name(argument, …). A predicate's last argument takes the rest, so a name or a URL may hold commas.
// Any may be quoted.
func parseCall(text string) (name string, args []string, err error) {
	found := callForm.FindStringSubmatch(text)
	if found == nil {
		return "", nil, errors.New("a condition must be a predicate with its arguments in brackets, such as has_domain(bad.example)")
	}
	if joinedCalls.MatchString(found[2]) {
		return "", nil, errors.New("a condition is one predicate; join several with all_of or any_of")
	}
	name = strings.ReplaceAll(found[1], "-", "_")
	if strings.TrimSpace(found[2]) == "" {
		return name, nil, nil
	}
	most := -1
	if i := slices.IndexFunc(facts.Names(), func(s facts.Signature) bool { return s.Name == name }); i >= 0 {
		most = facts.Names()[i].Max
	}
	for _, arg := range strings.SplitN(found[2], ",", most) {
		if arg = strings.TrimSpace(arg); len(arg) >= 2 && arg[0] == arg[len(arg)-1] && strings.ContainsAny(arg[:1], `"'`) {
			arg = arg[1 : len(arg)-1]
		}
		args = append(args, arg)
	}
	return name, args, checkSatisfiable(name, args)
}

// checkSatisfiable refuses arguments with which the predicate could never hold, as a rule would then miss in silence.
func checkSatisfiable(name string, args []string) error {
	last := args[len(args)-1]
	switch {
	case slices.Contains(args, ""):
		return fmt.Errorf("%s: an argument is empty; * stands for any value", name)
	case name != "has_url" && last != facts.Any && strings.Contains(last, facts.Any):
		return fmt.Errorf("%s: * stands for a whole value, not for a part of one", name)
	case slices.Contains([]string{"has_domain", "has_email", "has_hash"}, name) && strings.ContainsAny(last, ", "):
		return fmt.Errorf("%s takes one value; list several under any_of", name)
	}
	return nil
}
