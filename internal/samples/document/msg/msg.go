// Package msg reads the files in which Outlook saves a message (MS-OXMSG).
//
// Any bytes may be given to it. What it returns is bounded by a multiple of their size.
package msg

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/custody/custody/internal/samples/document/compound"
)

// Message is a mail, or another item of Outlook's. Addresses are bare, and empty where only Exchange knows them.
type Message struct {
	Class, ID, Subject string
	From, FromName     string
	// ReplyTo is text that holds the addresses for replies.
	ReplyTo     string
	To, Cc, Bcc []string
	Date        time.Time
	// Headers are those with which the message arrived. A draft, or a message that was sent, has none.
	Headers    string
	Text, HTML string
	// RTF is the formatted body.
	RTF         RichText
	Attachments []Attachment
}

// Attachment is a file, or a reference to one.
type Attachment struct {
	Name string
	// Location is the path or URL of a file that is attached by reference.
	Location string
	// Read returns the file, or with an error what there is of it. An attached message or OLE object becomes a compound file.
	Read func() ([]byte, error)
}

// Detect reports whether a file is a message, even one whose directory is damaged.
func Detect(data []byte) bool {
	if !compound.Is(data) {
		return false
	}
	root, err := compound.Open(data)
	if err != nil {
		inUTF16 := strings.Join(strings.Split(variablePrefix, ""), "\x00")
		return bytes.Contains(data, []byte(inUTF16))
	}
	return len(properties{storage: root}.numbered(variablePrefix)) > 0
}

// Parse returns all that can be read of a message. An error says why some of it could not.
func Parse(data []byte) (Message, error) {
	root, err := compound.Open(data)
	if err != nil {
		return Message{}, err
	}
	p := properties{root, &reading{}}
	p.narrow = p.codePage()
	m := Message{
		Class: p.text(messageClass), ID: p.text(internetMessageID), Subject: p.text(subject),
		From:     p.address(sentRepresentingSMTP, sentRepresentingEmail, senderSMTP, senderEmail),
		FromName: p.text(sentRepresentingName, senderName),
		ReplyTo:  p.replyTo(),
		Date:     p.time(clientSubmitTime, messageDeliveryTime),
		Headers:  p.text(transportHeaders), Text: p.text(body), HTML: p.text(bodyHTML),
	}
	if html := p.stream(nameOf(bodyHTML, typeBinary)); len(html) > 0 {
		m.HTML = decode(cmp.Or(p.integer(internetCodePage), p.narrow), html)
	}
	if compressed := p.stream(nameOf(rtfCompressed, typeBinary)); len(compressed) > 0 {
		rtf, err := decompress(compressed)
		m.RTF, p.damage = readRTF(rtf), cmp.Or(p.damage, err)
	}
	for _, recipient := range p.numbered("__recip_version1.0_") {
		m.addRecipient(recipient)
	}
	for _, attachment := range p.numbered("__attach_version1.0_") {
		m.Attachments = append(m.Attachments, attachment.attachment(root.Child(namesStorage)))
	}
	return m, p.damage
}

// codePage is that of the narrow strings. Older versions of Outlook do not state it, and use the one of their locale.
func (p properties) codePage() int {
	if stated := p.integer(messageCodePage); stated != 0 {
		return stated
	}
	if locale := p.integer(messageLocaleID); locale != 0 {
		return codePageOfLocale(locale)
	}
	return codePageOfCharset(p.integer(internetCodePage))
}

// replyTo finds the addresses in a list of entry ids, where each is a string of its own, narrow or wide.
func (p properties) replyTo() string {
	entries := string(p.stream(nameOf(replyRecipientEntries, typeBinary)))
	for _, marker := range []struct{ kind, end string }{{"S\x00M\x00T\x00P\x00\x00\x00", "\x00\x00"}, {"SMTP\x00", "\x00"}} {
		if _, rest, found := strings.Cut(entries, marker.kind); found {
			address, _, _ := strings.Cut(rest, marker.end)
			return strings.ReplaceAll(address, "\x00", "")
		}
	}
	return p.text(replyRecipientNames)
}

func (m *Message) addRecipient(p properties) {
	address := p.address(smtpAddress, emailAddress)
	if address == "" {
		return
	}
	const cc, bcc, kindBits = 2, 3, 0xf
	switch p.integer(recipientType) & kindBits {
	case cc:
		m.Cc = append(m.Cc, address)
	case bcc:
		m.Bcc = append(m.Bcc, address)
	default:
		m.To = append(m.To, address)
	}
}

func (p properties) attachment(names *compound.Entry) Attachment {
	a := Attachment{
		Name:     p.text(attachLongFilename, attachFilename, displayName),
		Location: p.text(attachLongPathname, attachPathname),
		Read:     p.storage.Child(nameOf(attachData, typeBinary)).Read,
	}
	switch object := p.storage.Child(nameOf(attachData, typeObject)); {
	case object.Child(fixedStream) != nil:
		a.Name = strings.TrimSuffix(cmp.Or(a.Name, "message"), ".msg") + ".msg"
		a.Read = func() ([]byte, error) { return detach(object, names) }
	case object != nil:
		a.Read = func() ([]byte, error) { return compound.Write(object.Children) }
	}
	return a
}

// detach saves an attached message as Outlook would: with a longer header, and with the outer message's names of properties.
func detach(message, names *compound.Entry) ([]byte, error) {
	const attachedHeader, topHeader = 24, 32
	old := message.Child(fixedStream)
	fixed, damage := old.Read()
	cut := min(attachedHeader, len(fixed))
	entries := slices.DeleteFunc(slices.Clone(message.Children), func(e *compound.Entry) bool { return e == old })
	entries = append(entries, compound.NewStream(fixedStream, slices.Concat(fixed[:cut], make([]byte, topHeader-cut), fixed[cut:])))
	if names != nil && message.Child(namesStorage) == nil {
		entries = append(entries, names)
	}
	file, err := compound.Write(entries)
	return file, cmp.Or(damage, err)
}
