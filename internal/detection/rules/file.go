package rules

import (
	"path"
	"strings"
)

// IsRuleFile reports whether a file of a rule set may hold a Sigma rule. Its path is clean, and has forward slashes.
func IsRuleFile(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return (extension == ".yml" || extension == ".yaml") && !IsHidden(name)
}

// IsHidden reports whether a path leads through what tools keep for themselves, such as .git.
func IsHidden(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if part == "__MACOSX" || strings.HasPrefix(part, ".") && part != "." && part != ".." {
			return true
		}
	}
	return false
}
