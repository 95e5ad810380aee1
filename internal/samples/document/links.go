package document

import (
	"iter"
	"net/url"
	"slices"
	"strings"

	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/lazy"
)

const maxLinks = 1000

const tooManyLinks Cause = "it has too many links to keep them all"

// link notes where a reference leads, if that is another machine.
func (f *file) link(reference string) {
	switch target := destination(reference); {
	case target == "", slices.Contains(f.Links, target):
	case len(f.Links) == maxLinks:
		f.notOpened("links", tooManyLinks)
	default:
		f.Links = append(f.Links, target)
	}
}

// linksIn notes the links in a text.
func (f *file) linksIn(text string) {
	for target := range destinationsIn(text) {
		f.link(target)
	}
}

// destinationsIn yields where a text's URLs lead, and its names that begin with "www.", of which mail clients make links too.
func destinationsIn(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for found := range value.Find(text) {
			if found.Kind != value.URL && (found.Kind != value.Domain || !strings.HasPrefix(found.Text, "www.")) {
				continue
			}
			written := value.Refang(text[found.Start:found.End])
			if found.Scheme() == "" {
				written = "http://" + written
			}
			if target := destination(written); target != "" && !yield(target) {
				return
			}
		}
	}
}

// linksInCode notes the URLs in a script or a command. They need a scheme, since "a.top/2" is arithmetic there.
func (f *file) linksInCode(source string) {
	for _, reference := range urlInCode().FindAllString(source, -1) {
		f.link(strings.TrimRight(reference, ".,;"))
	}
}

var urlInCode = lazy.Regexp("(?i)(?:https?|ftp)://[^\\s\"'`<>()|\\\\]+")

// destination returns the URL that a reference leads to, without the wrappers of mail gateways.
// It is empty if the reference names no host, as a relative one or a mail address does.
func destination(reference string) string {
	const maxWrappers = 10 // a mail gains one each time that it is forwarded
	target := absoluteURL(reference)
	for range maxWrappers {
		inner := absoluteURL(unwrapLink(target))
		if inner == "" {
			break
		}
		target = inner
	}
	return target
}

var (
	webURL      = lazy.Regexp(`(?i)^(?:(https?|ftp):[/\\]*|//)([^/\\?#]+)([^?#]*)(.*)$`)
	networkPath = lazy.Regexp(`(?i)^(?:file:/*\\\\|file:/{4,}|file://|\\\\)([^/\\@]+)(?:@[^/\\]*)?(.*)$`)
	// handlerPrefix hands the URL after it to a program, as in mhtml:https://… and ms-word:ofe|u|https://….
	handlerPrefix = lazy.Regexp(`(?i)^(?:mhtml:|blob:|view-source:|microsoft-edge:|ms-[a-z]+:[a-z]+\|u\|)`)
	lineBreaks    = strings.NewReplacer("\t", "", "\r", "", "\n", "")
)

// absoluteURL keeps a reference as it is written, but for what a browser or Windows would mend before following it.
func absoluteURL(reference string) string {
	target := lineBreaks.Replace(strings.TrimFunc(reference, func(r rune) bool { return r <= ' ' }))
	target = handlerPrefix().ReplaceAllString(target, "")
	if parts := webURL().FindStringSubmatch(target); parts != nil {
		scheme, host, path, query := strings.ToLower(parts[1]), parts[2], parts[3], parts[4]
		if scheme == "" {
			scheme = "https"
		}
		user := strings.LastIndexByte(host, '@') + 1
		host = strings.ReplaceAll(host[:user], " ", "%20") + percentDecoded(host[user:])
		target = scheme + "://" + host + strings.ReplaceAll(path, `\`, "/") + query
	} else if parts := networkPath().FindStringSubmatch(target); parts != nil {
		if strings.HasSuffix(parts[1], ":") || parts[1] == "." {
			return "" // a drive or a device
		}
		target = "file://" + parts[1] + strings.ReplaceAll(parts[2], `\`, "/")
	}
	if value.Parse(target).Scheme() == "" {
		return ""
	}
	return target
}

// percentDecoded undoes the escapes of a URL. Like a browser, it leaves a percent sign that begins none.
func percentDecoded(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return percentEscape().ReplaceAllStringFunc(s, percentDecoded)
}

var percentEscape = lazy.Regexp(`%[0-9A-Fa-f]{2}`)
