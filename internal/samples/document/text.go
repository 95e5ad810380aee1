package document

import "github.com/gabriel-vasile/mimetype"

// isText holds for scripts, tables, calendars and Internet shortcuts too.
func isText(data []byte) bool {
	for kind := mimetype.Detect(data); kind != nil; kind = kind.Parent() {
		if kind.Is("text/plain") {
			return len(data) > 0
		}
	}
	return false
}

func isTextWithLinks(data []byte) bool {
	if !isText(data) {
		return false
	}
	text, _ := textOf(data) // a text that cannot be decoded has no links
	for range destinationsIn(text) {
		return true
	}
	return false
}

func readText(f *file) error {
	text, err := textOf(f.data)
	if err != nil {
		return err
	}
	f.linksIn(text)
	return unreadFormat(f.data) // RTF and PostScript are text too, and hide more than it shows
}
