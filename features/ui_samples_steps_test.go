package features

import (
	"github.com/custody/custody/internal/testkit/documents"
)

func (s *uiSteps) reportedMailSteps(sc scenarioContext) {
	sc.Step(`^they drop `+quoted+`, a mail that says `+quoted+`, whose zip holds a document with a macro and a link to `+quoted+`$`,
		func(name, text, link string) { s.drop(name, s.reportedMail(s.expand(text), link)) })
	sc.Step(`^they drop `+quoted+`, a zip of `+quoted+` locked with `+quoted+`$`, func(name, member, password string) {
		maker := &sampleSteps{world: s.world, files: map[string][]byte{}}
		maker.lockedZip(name, member, "ZipCrypto", password)
		s.drop(name, maker.files[name])
	})
	sc.Step(`^axe passes the page, on a phone and on a desk$`, func() {
		axe := &axeSteps{uiSteps: s, seen: map[string]bool{}}
		s.browser.settle()
		axe.load(axe.readAxe())
		axe.judge("the page")
		s.expectList("violations", axe.violations, nil)
	})
	sc.Step(`^nothing on the page leads outside, or was made from a sample's markup$`, func() {
		s.expectList("links that lead outside", uiStrings(s.browser.ask("linksOutside")), nil)
		s.expectList("elements made from text", uiStrings(s.browser.ask("intruders")), nil)
	})
}

// reportedMail fails DMARC, and has markup in its subject and in its HTML body.
func (s *uiSteps) reportedMail(text, link string) []byte {
	const markup = "<img src=x onerror=alert(1)>"
	document := documents.Docx{Author: "Accounts", Link: link, Macro: "Sub AutoOpen()\r\n  MsgBox \"harmless\"\r\nEnd Sub\r\n"}
	maker := &sampleSteps{world: s.world, files: map[string][]byte{"invoice.docm": document.Bytes()}}
	maker.plainZip("invoice.zip", "invoice.docm")
	return documents.Mail{
		From: "billing@sender.example", Subject: "Overdue \u202e" + markup, Text: text, HTML: markup,
		Headers:     []string{"Authentication-Results: mx.office.example; spf=pass; dmarc=fail"},
		Attachments: []documents.Attachment{{Name: "invoice.zip", Content: maker.files["invoice.zip"]}},
	}.EML()
}
