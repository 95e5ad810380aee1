package documents

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"mime"
	"mime/quotedprintable"
	"slices"
)

// Mail is a harmless mail. Its sender, recipient and subject have defaults.
type Mail struct {
	From, To, Subject string
	// Headers are further lines, such as "Reply-To: a@example.com".
	Headers     []string
	Text, HTML  string
	Attachments []Attachment
}

// Attachment is a file in a [Mail].
type Attachment struct {
	Name    string
	Content []byte
}

func (m Mail) withDefaults() Mail {
	m.From, m.To = cmp.Or(m.From, "sender@mail.example"), cmp.Or(m.To, "recipient@office.example")
	m.Subject = cmp.Or(m.Subject, "A test")
	return m
}

// EML returns the mail in MIME. Its bodies are quoted-printable, and its attachments in base64.
func (m Mail) EML() []byte {
	m = m.withDefaults()
	var out bytes.Buffer // writes to it cannot fail
	for _, line := range m.Headers {
		out.WriteString(line + "\r\n")
	}
	fmt.Fprintf(&out, "From: %s\r\nTo: %s\r\nSubject: %s\r\n", m.From, m.To, mime.QEncoding.Encode("utf-8", m.Subject))
	out.WriteString("Date: Tue, 03 Mar 2026 09:30:00 +0100\r\nMIME-Version: 1.0\r\n" +
		"Content-Type: multipart/mixed; boundary=\"=_part\"\r\n\r\n")
	for _, body := range [][2]string{{"plain", m.Text}, {"html", m.HTML}} {
		if body[1] == "" && (body[0] == "html" || m.HTML != "") {
			continue
		}
		fmt.Fprintf(&out, "--=_part\r\nContent-Type: text/%s; charset=utf-8\r\n", body[0])
		out.WriteString("Content-Transfer-Encoding: quoted-printable\r\n\r\n")
		encoder := quotedprintable.NewWriter(&out)
		fmt.Fprint(encoder, body[1])
		encoder.Close()
		out.WriteString("\r\n")
	}
	for _, a := range m.Attachments {
		out.WriteString("--=_part\r\nContent-Type: application/octet-stream\r\nContent-Transfer-Encoding: base64\r\n")
		fmt.Fprintf(&out, "Content-Disposition: %s\r\n\r\n", mime.FormatMediaType("attachment", map[string]string{"filename": a.Name}))
		for line := range slices.Chunk([]byte(base64.StdEncoding.EncodeToString(a.Content)), 76) {
			fmt.Fprintf(&out, "%s\r\n", line)
		}
	}
	out.WriteString("--=_part--\r\n")
	return out.Bytes()
}
