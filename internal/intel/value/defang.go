package value

import "strings"

// Defang leaves nothing of which a terminal or a chat would make a link. What was defanged already stays as it is.
func Defang(text string) string {
	return strings.NewReplacer(
		"[.]", "[.]", "[@]", "[@]", "[://]", "[://]", ".", "[.]", "@", "[@]", "://", "[://]",
	).Replace(text)
}
