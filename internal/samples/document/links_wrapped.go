package document

import (
	"encoding/base64"
	"strings"

	"github.com/custody/custody/internal/platform/lazy"
)

// The host is matched whole. A page that only imitates a wrapper is itself the link.
var (
	safeLink = lazy.Regexp(`^https?://(?i:(?:[a-z0-9-]+\.)*safelinks\.protection\.` +
		`(?:outlook\.com|office365\.us|partner\.outlook\.cn))(?:/[^?#]*)?\?(?:[^#]*?[&;])??url=([^&#]+)`)
	urlDefense = lazy.Regexp(`^https?://(?i:urldefense(?:\.proofpoint)?\.(?:com|us))/` +
		`(?:v1/url\?u=([^&]+)|v2/url\?u=([^&]+)|v3/__(.+)__;([\w-]*))`)
	urlDefenseEscapes = strings.NewReplacer("-", "%", "_", "/")
	urlDefenseGap     = lazy.Regexp(`\*\*[\w-]|\*`)
)

// unwrapLink returns what a link of Microsoft's Safe Links or Proofpoint's URL Defense stands for, or else nothing.
func unwrapLink(link string) string {
	if parts := safeLink().FindStringSubmatch(link); parts != nil {
		return percentDecoded(parts[1])
	}
	parts := urlDefense().FindStringSubmatch(link)
	switch {
	case parts == nil:
		return ""
	case parts[3] != "":
		return fillGaps(parts[3], parts[4])
	}
	target := percentDecoded(parts[1] + urlDefenseEscapes.Replace(parts[2]))
	return strings.ReplaceAll(target, "&amp;", "&")
}

// fillGaps undoes version 3 of URL Defense, which moves some characters to the end, in base64.
// One star stands for one of them. Two stars and a digit of base64 stand for a run, of 2 bytes for A and 65 for _.
func fillGaps(target, encoded string) string {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	moved, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil {
		return target
	}
	return urlDefenseGap().ReplaceAllStringFunc(target, func(gap string) string {
		length := 1
		if gap != "*" {
			length = strings.IndexByte(digits, gap[2]) + 2
		}
		if length > len(moved) {
			return gap
		}
		run := moved[:length]
		moved = moved[length:]
		return string(run)
	})
}
