package tree

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/custody/custody/internal/rules/facts"
)

var callForm = regexp.MustCompile(`(?s)^\s*([\w-]+)\s*\((.*)\)\s*$`)

// parseCall reads name(argument, …). A predicate's last argument takes the rest, so a name or a URL may hold commas. Any may be quoted.
func parseCall(text string) (name string, args []string, err error) {
	found := callForm.FindStringSubmatch(text)
	if found == nil {
		return "", nil, errors.New("a condition must be a predicate with its arguments in brackets, such as has_domain(bad.example)")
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
	return name, args, nil
}
