package document

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"net/textproto"
	"strings"

	"github.com/jhillyerd/enmime/v2"

	"github.com/custody/custody/internal/platform/lazy"
)

const maxMIMEParts, maxMIMEDepth = 1000, 50

const (
	mailCut      Cause = "cut short: its closing boundary is missing"
	partsMissing Cause = "damaged: no part has the boundary that it declares"
)

func readEML(f *file) error {
	preface, source, _ := splitMail(f.data)
	f.linksIn(string(preface))
	source, others := splitMailbox(preface, source)

	header, body := f.cutHeader(source)
	m := mimeReader{file: f, message: message{header: header}}
	m.walk(header, body, "text/plain", 0)
	f.readMessage(m.message)
	for _, other := range others {
		m.attachments = append(m.attachments, attachment{fmt.Sprintf("message-%d.eml", len(m.attachments)+1), other})
	}
	for i, a := range m.attachments {
		if !f.attach(i+1, a.name, a.content) {
			break
		}
	}
	return nil
}

// cutHeader returns the header of a mail or a part, which may have none, and what follows it.
func (f *file) cutHeader(source []byte) (header textproto.MIMEHeader, body []byte) {
	if !headerField().Match(source) {
		return textproto.MIMEHeader{}, bytes.TrimPrefix(bytes.TrimPrefix(source, []byte("\r")), []byte("\n"))
	}
	if end := blankLine().FindIndex(source); end != nil {
		source, body = source[:end[1]], source[end[1]:]
	}
	header, err := enmime.ReadHeader(bufio.NewReader(bytes.NewReader(source)), headerProblems{f})
	if err != nil {
		f.notOpened("a header", err)
		return textproto.MIMEHeader{}, body
	}
	return header, body
}

// headerProblems hears of lines that are no field. They may be a body that no blank line sets apart.
type headerProblems struct{ *file }

func (h headerProblems) AddError(_, format string, arguments ...any) {
	h.warn(format, arguments...)
	if len(arguments) > 0 {
		h.linksIn(fmt.Sprintf("%s", arguments[0]))
	}
}

func (h headerProblems) AddWarning(name, format string, arguments ...any) {
	h.AddError(name, format, arguments...)
}

type attachment struct {
	name    string
	content []byte
}

// mimeReader sorts the parts of a mail into bodies and attachments.
//
// The library decodes headers and content, but its own walk is not used: that converts an attached text to UTF-8,
// which changes its hash, and takes exponential time over nested parts that are not closed.
type mimeReader struct {
	*file
	message
	parts       int
	attachments []attachment
}

func (m *mimeReader) walk(header textproto.MIMEHeader, body []byte, defaultKind string, depth int) {
	where := "the mail"
	if depth > 0 {
		where = fmt.Sprintf("MIME part %d", m.parts)
	}
	kind, parameters := parseMediaType(cmp.Or(header.Get("Content-Type"), defaultKind))
	if !strings.HasPrefix(kind, "multipart/") {
		m.leaf(where, header, kind, parameters, body)
		return
	}
	if depth == maxMIMEDepth {
		m.notOpened(where, Cause(fmt.Sprintf("its MIME parts are nested more than %d deep", maxMIMEDepth)))
		return
	}
	parts, closed := splitParts(body, parameters["boundary"], maxMIMEParts+1)
	switch {
	case len(parts) == 0:
		m.notOpened(where, partsMissing)
		m.texts = append(m.texts, toUTF8("text/plain", "", body))
	case kind == "multipart/encrypted":
		m.notOpened(where, forRecipient)
	case !closed && len(parts) <= maxMIMEParts:
		m.notOpened(where, mailCut)
	}
	defaultKind = "text/plain"
	if kind == "multipart/digest" {
		defaultKind = "message/rfc822"
	}
	for _, part := range parts {
		if m.parts == maxMIMEParts {
			m.notOpened("the mail", Cause(fmt.Sprintf("it has more than %d MIME parts", maxMIMEParts)))
			return
		}
		m.parts++
		header, body := m.cutHeader(part)
		m.walk(header, body, defaultKind, depth+1)
	}
}

// splitParts returns up to limit parts of a multipart body, and whether its closing boundary was met.
func splitParts(body []byte, boundary string, limit int) (parts [][]byte, closed bool) {
	if boundary = strings.TrimSpace(boundary); boundary == "" {
		return nil, false
	}
	delimiter := []byte("--" + boundary)
	start, offset := -1, 0
	for line := range bytes.Lines(body) {
		offset += len(line)
		rest, isDelimiter := bytes.CutPrefix(line, delimiter)
		rest, closes := bytes.CutPrefix(rest, []byte("--"))
		exact := len(bytes.TrimSpace(rest)) == 0
		if !isDelimiter || !exact && !closes {
			continue
		}
		if start >= 0 { // the line break before a delimiter belongs to it
			part := bytes.TrimSuffix(body[start:offset-len(line)], []byte("\n"))
			parts = append(parts, bytes.TrimSuffix(part, []byte("\r")))
		}
		if start, closed = offset, closes; closes {
			start = -1
		}
		// Clients differ on whether parts may follow a closing boundary with other text on its line.
		if closes && exact || len(parts) == limit {
			return parts, closed
		}
	}
	if start >= 0 {
		parts = append(parts, body[start:])
	}
	return parts, closed
}

// bodyType matches what a mail client shows as the mail's own text, such as the report in a bounce.
var bodyType = lazy.Regexp(`^(?:text(?:/plain|/html|/enriched|/rfc822-headers)?|message/.*(?:status|notification|report|headers))$`)

func (m *mimeReader) leaf(where string, header textproto.MIMEHeader, kind string, parameters map[string]string, body []byte) {
	content, err := decodeTransfer(header.Get("Content-Transfer-Encoding"), body)
	if err != nil {
		m.notOpened(where, err)
	}
	disposition, placement := parseMediaType(header.Get("Content-Disposition"))
	name := decodeWords(cmp.Or(placement["filename"], parameters["name"]))
	if name == "" && strings.HasSuffix(kind, "pkcs7-mime") {
		name = "smime.p7m"
	} else if name == "" && kind == "message/rfc822" {
		name = fmt.Sprintf("attachment-%d.eml", len(m.attachments)+1)
	}
	switch {
	case name != "" || disposition == "attachment" || !bodyType().MatchString(kind):
		m.attachments = append(m.attachments, attachment{name, content})
	case kind == "text/html":
		m.pages = append(m.pages, toUTF8(kind, parameters["charset"], content))
	default:
		m.addText(parameters, content)
	}
}

var flowedBreak = lazy.Regexp(` \r?\n`)

func (m *mimeReader) addText(parameters map[string]string, content []byte) {
	content = uuencoded().ReplaceAllFunc(content, func(block []byte) []byte {
		m.attachments = append(m.attachments, uudecode(block))
		return nil
	})
	text := toUTF8("text/plain", parameters["charset"], content)
	if strings.EqualFold(parameters["delsp"], "yes") {
		text = flowedBreak().ReplaceAllString(text, "") // RFC 3676 lets these lines break inside a link
	}
	m.texts = append(m.texts, text)
}
