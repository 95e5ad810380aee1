package analysis

import (
	"strings"
	"time"

	"github.com/custody/custody/internal/intel/stix/author"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/samples/document"
)

// Member is a file in the tree of an upload.
type Member struct {
	ID, ParentID                                string
	SHA256, SHA1, MD5, SSDeep, TLSH, Name, MIME string
	Size                                        int64
}

func (m Member) object() author.Object {
	hashes := author.Object{"MD5": m.MD5, "SHA-1": m.SHA1, "SHA-256": m.SHA256}.With("SSDEEP", m.SSDeep).
		With("TLSH", strings.TrimPrefix(m.TLSH, "T1"))
	return author.Observable("file", author.Object{"hashes": author.Object{"MD5": m.MD5}}.With("name", m.Name)).
		With("hashes", hashes).With("size", m.Size).With("mime_type", m.MIME)
}

// addContent adds what the readers found in a file: the message, the links and the files that it holds.
// They are observables, and never indicators.
func (b *builder) addContent(file string, found Findings) {
	holder := file
	if content := found.Content; content != nil {
		if content.Mail != nil {
			holder = b.addMessage(*content.Mail)
			b.addRelationship(file, "contains", holder)
		}
		for _, link := range content.Links {
			// A mail address in a link may be a recipient's.
			if v := value.Parse(link); v.Kind == value.URL || v.Kind == value.Domain || v.Kind == value.IP {
				b.addRelationship(holder, "links-to", b.add(author.ObservableOf(v)))
			}
		}
	}
	holders := map[string]string{b.record.ID: holder}
	for _, member := range found.Held {
		holders[member.ID] = b.add(member.object())
	}
	for _, member := range found.Held {
		if parent := holders[member.ParentID]; parent != "" {
			b.addRelationship(parent, "contains", holders[member.ID])
		}
	}
}

// addMessage leaves out the body and the recipients.
func (b *builder) addMessage(mail document.Mail) (id string) {
	from, replyTo := b.addAddress(mail.From), b.addAddress(mail.ReplyTo)
	// The standard's id is of the sender, the subject and the body, so without the body it would join different mails.
	message := author.Observable("email-message", author.Object{"body": b.record.SHA256})
	delete(message, "body")
	message.With("is_multipart", false).With("from_ref", from).With("subject", mail.Subject)
	if sent, err := time.Parse(time.RFC3339, mail.Date); err == nil {
		message.With("date", author.Timestamp(sent))
	}
	id = b.add(message)
	if from != "" {
		b.addRelationship(id, "sent-from", from)
	}
	if replyTo != "" {
		b.addRelationship(id, "replies-to", replyTo)
	}
	return id
}

// addAddress gives "" for what is no mail address.
func (b *builder) addAddress(address string) (id string) {
	if v := value.Parse(address); v.Kind == value.Email {
		return b.add(author.ObservableOf(v))
	}
	return ""
}
