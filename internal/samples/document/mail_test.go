package document_test

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/custody/custody/internal/samples/document"
	"github.com/custody/custody/internal/testkit/documents"
)

func mailCodes(opened document.Opened) string {
	var codes []string
	for _, finding := range opened.Findings {
		codes = append(codes, string(finding.Code))
	}
	slices.Sort(codes)
	return strings.Join(slices.Compact(codes), " ")
}

func reportedMail() documents.Mail {
	return documents.Mail{
		From: "billing@supplier.example", To: "accounts@office.example", Subject: "Rechnung für März",
		Headers: []string{
			"Received: from out.supplier.example\r\n\tby mx.office.example; Tue, 3 Mar 2026 08:30:02 +0000",
			"Authentication-Results: mx.office.example; spf=fail (dkim=pass) smtp.mailfrom=supplier.example; dmarc=fail",
			"Reply-To: Billing <billing@elsewhere.example>",
			"Date: Tue, 3 Mar 2026 03:30:00 EST",
		},
		Text:        "Grüße. The password is Tr0ub4dor.",
		HTML:        `<a href="https://elsewhere.example/pay?a=1&amp;b=2">www.supplier.example</a>`,
		Attachments: []documents.Attachment{{Name: "März.pdf.js", Content: bytes.Repeat([]byte("// harmless\n"), 500)}},
	}
}

func TestAMailGivesTheSameInBothFormats(t *testing.T) {
	mail := reportedMail()
	want := &document.Mail{
		From: mail.From, ReplyTo: "billing@elsewhere.example", To: []string{mail.To}, Subject: mail.Subject, Text: mail.Text,
		Date: "2026-03-03T08:30:00Z", Authentication: map[string]string{"spf": "fail", "dmarc": "fail"},
		Hops: []string{"from out.supplier.example by mx.office.example; Tue, 3 Mar 2026 08:30:02 +0000"},
	}
	for format, data := range map[string][]byte{document.FormatEML: mail.EML(), document.FormatMSG: mail.MSG()} {
		got := document.Read(data)
		if got.Format != format || !reflect.DeepEqual(got.Mail, want) {
			t.Errorf("%s: got %s %+v", format, got.Format, got.Mail)
		}
		if codes := mailCodes(got); codes != "auth_failed link_text_differs reply_to_differs risky_attachment" {
			t.Errorf("%s: found %s", format, codes)
		}
		if !slices.Contains(got.Links, "https://elsewhere.example/pay?a=1&b=2") || !slices.Contains(got.Passwords, "Tr0ub4dor") {
			t.Errorf("%s: links %q, passwords %q", format, got.Links, got.Passwords)
		}
		if !reflect.DeepEqual(got.Children, []document.Held{{Name: "März.pdf.js", Data: mail.Attachments[0].Content}}) {
			t.Errorf("%s: holds %.40q", format, got.Children)
		}
	}
}

func TestAMailIsReadHoweverItWasSaved(t *testing.T) {
	clean := string(reportedMail().EML())
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want := document.Read([]byte(clean))
	for name, saved := range map[string]string{
		"mbox":         "From billing@supplier.example Tue Mar  3 08:30:02 2026\n" + clean,
		"BOM":          "\ufeff" + clean,
		"blank line":   "\r\n\r\n" + clean,
		"title":        "Original message\n\n" + clean,
		"Apple's emlx": fmt.Sprintf("%d\n%s<?xml version=\"1.0\"?><plist/>", len(clean), clean),
		"LF":           strings.ReplaceAll(clean, "\r\n", "\n"),
		"CR":           strings.ReplaceAll(clean, "\r\n", "\r"),
		"UTF-16":       wide,
		"no last LF":   strings.TrimSpace(clean),
	} {
		if got := document.Read([]byte(saved)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got.Content)
		}
	}
}

func TestWhatOnlyResemblesAMailIsNone(t *testing.T) {
	for _, text := range []string{
		"from: here\nto: there\n",
		"HTTP/1.1 200 OK\r\nDate: Tue, 3 Mar 2026 08:30:02 GMT\r\nContent-Type: text/plain\r\n\r\nhello",
		"#!/bin/sh\nsendmail <<END\nFrom: a@mail.example\nTo: b@mail.example\n\nEND\n",
		"<html><pre>\nFrom: a@mail.example\nTo: b@mail.example\n\n</pre></html>",
	} {
		if got := document.Read([]byte(text)); got.Mail != nil {
			t.Errorf("%q is read as a mail", text)
		}
	}
}

func TestAMailsFindings(t *testing.T) {
	headers := func(lines ...string) documents.Mail { return documents.Mail{Headers: lines} }
	link := func(text string) documents.Mail {
		return documents.Mail{HTML: `<a href="https://go.shop.example/a">` + text + `</a>`}
	}
	file := func(name, content string) documents.Mail {
		return documents.Mail{Attachments: []documents.Attachment{{Name: name, Content: []byte(content)}}}
	}
	const results = "Authentication-Results: "
	for _, c := range []struct {
		mail documents.Mail
		want string
	}{
		{headers(results + "spf=fail (sender IP is 192.0.2.1) smtp.mailfrom=a.example; dkim=none"), "auth_failed"},
		{headers(results + "mx.example; spf=fail; dkim=pass; dmarc=pass"), ""},
		{headers(results + "mx.example; dkim=fail; dkim=pass"), ""},
		{headers(results+"mx.example; spf=fail", results+"sender.example; dmarc=pass"), "auth_failed"},
		{headers(results+"spf.mx.example; spf=pass", results+"dmarc.mx.example; dmarc=fail"), "auth_failed"},
		{headers("Received-SPF: Fail (mx.example: not permitted)"), "auth_failed"},
		{headers("Reply-To: help@support.mail.example"), ""},
		{headers("Reply-To: help@mail.example, help@other.example"), "reply_to_differs"},
		{link("https://shop.example/"), ""},
		{link("report.pdf"), ""},
		{link("As seen on example.com today"), ""},
		{link("<b>https://bank</b>.example/login"), "link_text_differs"},
		{link("example.com"), "link_text_differs"},
		{file("notes.txt", "text"), ""},
		{file("Setup.EXE. ", "text"), "risky_attachment"},
		{file("photo\u202egpj.sh", "text"), "risky_attachment"},
		{file("photo.jpg", "MZ....PE\x00\x00"), "risky_attachment"},
		{file("smime.p7m", "\x30\x80\x06\x09"), "not_opened"},
		{documents.Mail{Text: "-----BEGIN PGP MESSAGE-----\n\nhQ=="}, "not_opened"},
	} {
		if got := mailCodes(document.Read(c.mail.EML())); got != c.want {
			t.Errorf("%q: found %q, want %q", c.mail, got, c.want)
		}
	}
}

func TestTheSenderIsTheAddressAndNotItsName(t *testing.T) {
	for _, from := range []string{
		`"boss@office.example" <real@mail.example>`,
		`boss@office.example <real@mail.example>`,
		`"Boss <boss@office.example>" <real@mail.example>`,
		`Office, Boss of the <real@mail.example>`,
		`=?x-unknown?Q?Boss?= <real@mail.example>`,
		`real@mail.example (boss@office.example)`,
		`Boss(a \) comment) <real(another)@mail.example>`,
	} {
		if got := document.Read(documents.Mail{From: from}.EML()).Mail.From; got != "real@mail.example" {
			t.Errorf("%s: got %q", from, got)
		}
	}
}

func TestAMailGivesItsPassword(t *testing.T) {
	for text, want := range map[string]string{
		"Password: s3cret":                                    "s3cret",
		"PASSWORD=s3cret":                                     "s3cret",
		"password s3cret":                                     "s3cret",
		`The password is "open sesame", as agreed.`:           "open sesame",
		"The password is “open sesame”.":                      "open sesame",
		"Password: open sesame\nRegards":                      "open sesame",
		"The password for the attached archive is: winter.":   "winter",
		"Your password is Winter2026!":                        "Winter2026!",
		"Your password is winter!":                            "winter",
		"The password ends in a dot. Password: a.b.":          "a.b.",
		"Open it with this password:\r\n\r\n  winter\r\n\r\n": "winter",
		"Use the password below to see the file\nwinter\n":    "winter",
		"Use password (winter) to open it":                    "winter",
		"pwd - *winter*":                                      "winter",
		"Das Kennwort lautet winter":                          "winter",
		"解压密码：8812":                                           "8812",
		"The file is password-protected, so that it stays private. Please keep the password to yourself.\n\nPassword: winter": "winter",
	} {
		got := document.Read(documents.Mail{Text: text}.EML(), "given", "infected").Passwords
		if !slices.Contains(got, want) || got[0] != "given" || got[1] != "infected" {
			t.Errorf("%q gives %q", text, got)
		}
	}
	table := documents.Mail{Text: "See the HTML.", HTML: "<table><tr><td>Pass<b>word</b></td><td>a&amp;b</td></tr></table>"}
	if got := document.Read(table.EML()).Passwords; !slices.Contains(got, "a&b") {
		t.Errorf("the table gives %q", got)
	}
}

func mailWithParts(parts ...string) []byte {
	return []byte("From: a@mail.example\nContent-Type: multipart/mixed; boundary=b\n\n--b\n" + strings.Join(parts, "\n--b\n") + "\n--b--\n")
}

func TestAnAttachmentKeepsItsNameAndBytes(t *testing.T) {
	const inner = "From: b@mail.example\nSubject: inner\n\nhello"
	for part, want := range map[string][2]string{
		"Content-Type: text/plain; charset=iso-8859-1; name=a.txt\nContent-Transfer-Encoding: quoted-printable\n\ncaf=E9": {"a.txt", "caf\xe9"},
		"Content-Type: text/html\nContent-Disposition: attachment; filename*=iso-8859-1''caf%E9.htm\n\nx":                 {"café.htm", "x"},
		"Content-Type: image/png; name*0*=utf-8''caf%C3; name*1*=%A9.png\n\nx":                                            {"café.png", "x"},
		"Content-Disposition: inline; filename=a.bin\nContent-Transfer-Encoding: BASE64;\n\naG!Vs\nbG8=":                  {"a.bin", "hello"},
		"Content-Type: application/pdf; boundary=x; name=a.pdf\n\nx":                                                      {"a.pdf", "x"},
		"Content-Type: image/png; name=a\nContent-Transfer-Encoding: base64\n\naGU=\nbGw=\n-- a footer":                   {"a", "hell"},
		"Content-Type: message/rfc822\n\n" + inner:                                                                        {"attachment-1.eml", inner},
		"\nSee below.\nbegin 644 a.txt\n%:&5L;&\\\n`\nend\n":                                                              {"a.txt", "hello"},
	} {
		got := document.Read(mailWithParts(part))
		if !reflect.DeepEqual(got.Children, []document.Held{{Name: want[0], Data: []byte(want[1])}}) || len(got.Causes) > 0 {
			t.Errorf("%q holds %q, with %v", part, got.Children, got.Findings)
		}
	}
}

func TestLinksAreFoundInEncodedBodies(t *testing.T) {
	for _, part := range []string{
		"Content-Type: text/plain; format=flowed; delsp=yes\n\nhttps://a.example/lo \nng",
		"Content-Type: text/plain; charset=utf-7\n\nhttps+ADo-//a.example/long",
		"Content-Type: text/plain; charset=no-such\n\nhttps://a.example/long",
		"Content-Type: text/html\nContent-Transfer-Encoding: quoted printable\n\n<a href=3D\"https://a.exa=\nmple/long\">x</a>",
	} {
		if got := document.Read(mailWithParts(part)).Links; !slices.Equal(got, []string{"https://a.example/long"}) {
			t.Errorf("%q gives %q", part, got)
		}
	}
}

func TestAMailHoldsOtherMails(t *testing.T) {
	inner := reportedMail()
	const separator = "From a@mail.example Tue Mar  3 08:30:02 2026\n"
	for format, data := range map[string][]byte{
		document.FormatMSG: documents.Mail{}.MSG(inner),
		document.FormatEML: fmt.Appendf(nil, "%s%s\n%[1]s%[3]s", separator, documents.Mail{}.EML(), inner.EML()),
	} {
		outer := document.Read(data)
		if len(outer.Children) != 1 || len(outer.Findings) > 0 {
			t.Fatalf("%s: %d children, %v", format, len(outer.Children), outer.Findings)
		}
		got := document.Read(outer.Children[0].Data)
		if got.Format != format || got.Mail.Text != inner.Text || !bytes.Equal(got.Children[0].Data, inner.Attachments[0].Content) {
			t.Errorf("%s: the inner mail is %+v", format, got.Content)
		}
	}
}

func TestADamagedMailNeverLooksExamined(t *testing.T) {
	eml, msg := reportedMail().EML(), reportedMail().MSG()
	damaged := map[string][]byte{
		"cut short":       eml[:len(eml)-100],
		"msg cut short":   msg[:len(msg)-600],
		"wrong boundary":  bytes.Replace(eml, []byte(`"=_part"`), []byte(`"other"`), 1),
		"too many parts":  mailWithParts(slices.Repeat([]string{"\ntext"}, 1001)...),
		"broken base64":   mailWithParts("Content-Type: image/png\nContent-Transfer-Encoding: base64\n\naGVsb"),
		"endless nesting": mailWithParts(nestedParts(100)),
	}
	for name, data := range damaged {
		if got := document.Read(data); len(got.Causes) == 0 || got.Mail == nil {
			t.Errorf("%s: %+v", name, got.Content)
		}
	}
}

func nestedParts(depth int) string {
	var parts strings.Builder
	for i := range depth {
		fmt.Fprintf(&parts, "Content-Type: multipart/mixed; boundary=n%dn\n\n--n%[1]dn\n", i)
	}
	return parts.String()
}

func FuzzMail(f *testing.F) {
	f.Add(reportedMail().EML())
	f.Add(mailWithParts("\nbegin 644 a.txt\n%:&5L;&\\\n`\nend\n", "Content-Type: image/png; name*=koi8-r''%C3\n\nx"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if got := document.Read(data); got.Format == document.FormatEML && got.Mail == nil {
			t.Errorf("the reader failed: %v", got.Findings)
		}
	})
}

func TestAPasswordIsFoundWhereverTheSentencePutsIt(t *testing.T) {
	for _, text := range []string{
		"Use tulip as the password.",
		"zip_password: tulip",
		"Your password is safe: really. Reset your password at our site today, thanks. Forgot password? Click here now.\nArchive password tulip",
	} {
		if got := document.Read(documents.Mail{Text: text}.EML()).Passwords; !slices.Contains(got, "tulip") {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestPartsWithoutADeclaredBoundaryAreNotOpened(t *testing.T) {
	got := document.Read([]byte("From: a@a.example\nContent-Type: multipart/mixed\n\nhttps://a.example/x\n-- \n" +
		"--a\nContent-Transfer-Encoding: base64\n\nUEsDBA==\n--a--\n"))
	if len(got.Causes) != 1 || len(got.Links) != 1 {
		t.Errorf("the causes are %q, and the links %q", got.Causes, got.Links)
	}
}
