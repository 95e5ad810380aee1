// Package severity is the one scale of rules, alerts and investigations, which is that of Sigma's levels.
package severity

import "slices"

// Default is the severity of a rule or an alert that is given none.
const Default = "medium"

// Levels returns the scale, the lowest first.
func Levels() []string { return []string{"informational", "low", Default, "high", "critical"} }

// Rank is a level's place on the scale, from 1, or 0 for any other text.
func Rank(level string) int { return 1 + slices.Index(Levels(), level) }
