package document

import (
	"fmt"
	"net/mail"
	"net/textproto"
	"strings"
	"time"

	"github.com/custody/custody/internal/samples/document/msg"
)

func readMSG(f *file) error {
	saved, damage := msg.Parse(f.data)
	m := message{header: f.headerOf(saved), texts: []string{saved.Text}}
	if saved.HTML != "" {
		m.pages = append(m.pages, saved.HTML)
	}
	switch rich := saved.RTF; {
	case rich.IsHTML:
		m.pages = append(m.pages, rich.Content)
	case saved.Text == "":
		m.texts = []string{rich.Content}
	default:
		f.linksIn(rich.Content)
	}
	f.readMessage(m)
	f.fact("class", saved.Class)
	f.linksInCode(saved.RTF.Fields)
	if saved.RTF.HasObject {
		f.notOpened("an object in the body", noReader("objects in RTF"))
	}

	for i, a := range saved.Attachments {
		f.link(a.Location)
		content, err := a.Read()
		if err != nil && (a.Location == "" || len(content) > 0) {
			f.notOpened(fmt.Sprintf("attachment %d", i+1), err)
		}
		if !f.attach(i+1, a.Name, content) {
			break
		}
	}
	return damage
}

// headerOf returns the header with which a message arrived, completed from what Outlook keeps beside it.
func (f *file) headerOf(saved msg.Message) textproto.MIMEHeader {
	_, source, _ := splitMail([]byte(saved.Headers))
	header, _ := f.cutHeader(source)
	from := saved.FromName
	if saved.From != "" {
		from = (&mail.Address{Name: saved.FromName, Address: saved.From}).String()
	}
	for name, text := range map[string]string{
		"From": from, "Reply-To": saved.ReplyTo,
		"To": strings.Join(saved.To, ", "), "Cc": strings.Join(saved.Cc, ", "), "Bcc": strings.Join(saved.Bcc, ", "),
	} {
		if text != "" && len(addressesIn(header.Values(name))) == 0 {
			header.Set(name, text)
		}
	}
	if saved.Subject != "" {
		header.Set("Subject", saved.Subject) // Outlook shows this one
	}
	if saved.ID != "" {
		header.Set("Message-Id", saved.ID)
	}
	if dateOf(header.Get("Date")) == "" && !saved.Date.IsZero() {
		header.Set("Date", saved.Date.Format(time.RFC1123Z))
	}
	return header
}
