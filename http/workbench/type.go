package workbench

import "strings"

// stixType reads a type as people write it, "threat actor" too.
func stixType(typed string) string { return strings.Join(strings.Fields(typed), "-") }
