package document

import (
	"bytes"
	"cmp"
	"fmt"
	"net/textproto"
	"path"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"
	"golang.org/x/net/publicsuffix"

	"github.com/custody/custody/internal/intel/value"
)

const forRecipient Cause = "encrypted for its recipient, or wrapped in a signature"

// message is a mail in either format, but for its attachments.
type message struct {
	header textproto.MIMEHeader
	// texts and pages are its bodies, in plain text and in HTML.
	texts, pages []string
}

// readMessage comes before the attachments, so that they are tried with the passwords that it gives.
func (f *file) readMessage(m message) {
	f.readMailHeader(m.header)
	var shown []string
	for _, source := range m.pages {
		page := f.readPage(source)
		shown = append(shown, page.text)
		for _, a := range page.anchors {
			f.compareAnchor(a)
		}
	}
	plain := strings.TrimSpace(strings.ReplaceAll(strings.Join(m.texts, "\n\n"), "\r\n", "\n"))
	formatted := strings.Join(shown, "\n\n")
	f.Mail.Text = cmp.Or(plain, formatted)
	f.linksIn(plain)
	f.linksIn(f.Mail.Subject)
	if strings.Contains(plain+formatted, "-----BEGIN PGP MESSAGE-----") {
		f.notOpened("a PGP message", forRecipient)
	}
	const fromUpload = 2 // the password field, and "infected". This mail's words come before those of a mail around it.
	f.passwords = slices.Insert(f.passwords, min(fromUpload, len(f.passwords)), passwordsIn(f.Mail.Subject, plain, formatted)...)
}

func (f *file) compareAnchor(a anchor) {
	for found := range value.Find(a.text) {
		// A name inside a sentence, as in "read it on example.com", promises no address.
		whole := strings.Trim(a.text[:found.Start]+a.text[found.End:], " <>[]().,/") == ""
		if found.Kind == value.Email || found.Kind == value.Hash || !whole && found.Scheme() == "" {
			continue
		}
		shown := cmp.Or(destination(a.text[found.Start:found.End]), found.Text)
		if siteOf(shown) != siteOf(a.target) {
			f.find(LinkTextDiffers, "%s leads to %s", excerpt(a.text), a.target)
		}
	}
}

// siteOf returns the domain that the owner of a URL, a host or a mail address has registered.
func siteOf(text string) string {
	host := value.Parse(text).Host()
	if site, err := publicsuffix.EffectiveTLDPlusOne(host.Text); err == nil && host.Kind == value.Domain {
		return site
	}
	return host.Text
}

// attach reports whether there is room for another attachment. One without a name is called by its number.
func (f *file) attach(number int, name string, content []byte) bool {
	if strings.TrimSpace(name) == "" {
		name = fmt.Sprintf("attachment-%d%s", number, mimetype.Detect(content).Extension())
	}
	f.checkRisk(name, content)
	if extension := strings.ToLower(path.Ext(name)); extension == ".rpmsg" || extension == ".p7m" && !isEML(content) {
		f.notOpened("an attachment", forRecipient)
	}
	return len(content) == 0 || f.hold(name, bytes.NewReader(content))
}
