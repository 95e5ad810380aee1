package document

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/custody/custody/internal/platform/lazy"
)

var (
	headerField = lazy.Regexp(`^([A-Za-z][\w.-]*)[ \t]*:`)
	blankLine   = lazy.Regexp(`\n\r?\n`)
	// otherFormat matches a line that shows the file to be something else, which only quotes a mail.
	otherFormat = lazy.Regexp(`^\s*(?:[<{%]|#!)|[\x00-\x08]`)
	// nextInMailbox is the line before each mail of an mbox, and the start of that mail.
	nextInMailbox = lazy.Regexp(`\n(From \S+ +\w{3} \w{3} +\d.*\n)[\w-]+:`)
)

func isEML(data []byte) bool {
	const headBytes = 256 << 10
	_, _, found := splitMail(data[:min(len(data), headBytes)])
	return found
}

// splitMail finds where a mail begins. Clients and people put a few lines before it: an mbox's, a length, a title.
func splitMail(data []byte) (preface, source []byte, found bool) {
	const maxPrefaceLines = 3
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what is not valid
	}
	data = bytes.TrimPrefix(data, []byte("\xef\xbb\xbf"))
	if !bytes.Contains(data, []byte("\n")) {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	source = data
	for range maxPrefaceLines + 1 {
		source = bytes.TrimLeft(source, " \t\r\n")
		line, rest, _ := bytes.Cut(source, []byte("\n"))
		if otherFormat().Match(line[:min(len(line), 1000)]) {
			break
		}
		if headerField().Match(line) && isMailHeader(source) {
			return data[:len(data)-len(source)], source, true
		}
		source = rest
	}
	return nil, data, false
}

// isMailHeader tells a mail's header from other lines with colons, as in YAML or HTTP.
func isMailHeader(source []byte) bool {
	if end := blankLine().FindIndex(source); end != nil {
		source = source[:end[0]]
	}
	known, telling := map[string]bool{}, false
	for line := range strings.Lines(strings.ToLower(string(source))) {
		name, text, _ := strings.Cut(line, ":")
		switch name = strings.TrimRight(name, " \t"); name {
		case "content-type":
			if strings.HasPrefix(strings.TrimSpace(text), "multipart/") {
				return true
			}
			known[name] = true
		case "received", "message-id", "mime-version", "return-path", "content-transfer-encoding":
			known[name], telling = true, true
		case "from", "to", "cc", "reply-to", "subject", "date":
			known[name], telling = true, telling || bytes.Contains(source, []byte("@"))
		}
	}
	return telling && len(known) >= 2
}

// splitMailbox returns the first mail of an mbox, and the others.
func splitMailbox(preface, source []byte) (first []byte, others [][]byte) {
	if !bytes.HasPrefix(bytes.TrimSpace(preface), []byte("From ")) {
		return source, nil
	}
	var mails [][]byte
	start := 0
	for _, match := range nextInMailbox().FindAllSubmatchIndex(source, -1) {
		mails, start = append(mails, source[start:match[2]]), match[3]
	}
	mails = append(mails, source[start:])
	return mails[0], mails[1:]
}
