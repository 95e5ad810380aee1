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
