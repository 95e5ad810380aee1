package msg

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/custody/custody/internal/samples/document/codepage"
	"github.com/custody/custody/internal/samples/document/compound"
)

// The properties that are read, named as in MS-OXPROPS.
const (
	messageClass          = 0x001a
	subject               = 0x0037
	clientSubmitTime      = 0x0039
	sentRepresentingName  = 0x0042
	replyRecipientEntries = 0x004f
	replyRecipientNames   = 0x0050
	sentRepresentingEmail = 0x0065
	transportHeaders      = 0x007d
	recipientType         = 0x0c15
	senderName            = 0x0c1a
	senderEmail           = 0x0c1f
	messageDeliveryTime   = 0x0e06
	body                  = 0x1000
	rtfCompressed         = 0x1009
	bodyHTML              = 0x1013
	internetMessageID     = 0x1035
	displayName           = 0x3001
	emailAddress          = 0x3003
	attachData            = 0x3701
	attachFilename        = 0x3704
	attachLongFilename    = 0x3707
	attachPathname        = 0x3708
	attachLongPathname    = 0x370d
	smtpAddress           = 0x39fe
	internetCodePage      = 0x3fde
	messageLocaleID       = 0x3ff1
	messageCodePage       = 0x3ffd
	senderSMTP            = 0x5d01
	sentRepresentingSMTP  = 0x5d02
)

// The types of a property.
const (
	typeInteger = 0x0003
	typeObject  = 0x000d
	typeString8 = 0x001e
	typeUnicode = 0x001f
	typeTime    = 0x0040
	typeBinary  = 0x0102
)

const (
	fixedStream    = "__properties_version1.0"
	variablePrefix = "__substg1.0_"
	namesStorage   = "__nameid_version1.0"
)

// properties are those of a message, a recipient or an attachment. One that is missing has its type's zero value.
type properties struct {
	storage *compound.Entry
	*reading
}

// reading is what the parts of one message share.
type reading struct {
	// narrow is the code page of the strings that are not in UTF-16.
	narrow int
	// damage is the first that was met.
	damage error
}

func (p properties) stream(name string) []byte {
	entry := p.storage.Child(name)
	if entry == nil {
		return nil
	}
	data, err := entry.Read()
	p.damage = cmp.Or(p.damage, err)
	return data
}

// numbered returns the recipients or attachments, by the prefix of their storages.
func (p properties) numbered(prefix string) (found []properties) {
	for _, child := range p.storage.Children {
		if strings.HasPrefix(strings.ToLower(child.Name), prefix) {
			found = append(found, properties{child, p.reading})
		}
	}
	return found
}

func nameOf(id, kind uint16) string { return fmt.Sprintf("%s%04X%04X", variablePrefix, id, kind) }

// text returns the first of these properties that is not empty.
func (p properties) text(ids ...uint16) string {
	for _, id := range ids {
		if text := decode(codepage.UTF16, p.stream(nameOf(id, typeUnicode))); text != "" {
			return text
		}
		if text := decode(p.narrow, p.stream(nameOf(id, typeString8))); text != "" {
			return text
		}
	}
	return ""
}

// address returns the first of these properties that is a mail address, and not a name in Exchange's directory.
func (p properties) address(ids ...uint16) string {
	for _, id := range ids {
		if text := p.text(id); strings.Contains(text, "@") && !strings.HasPrefix(text, "/") {
			return text
		}
	}
	return ""
}

func (p properties) fixed(id, kind uint16) uint64 {
	const entrySize = 16
	tag := binary.LittleEndian.AppendUint32(nil, uint32(id)<<16|uint32(kind))
	// The header has 8, 24 or 32 bytes. What is left of it after this cut is read as entries, and has no such tag.
	entries := p.stream(fixedStream)
	for entry := range slices.Chunk(entries[len(entries)%entrySize:], entrySize) {
		if bytes.HasPrefix(entry, tag) {
			return binary.LittleEndian.Uint64(entry[8:])
		}
	}
	return 0
}

func (p properties) integer(id uint16) int { return int(uint32(p.fixed(id, typeInteger))) }

func (p properties) time(ids ...uint16) time.Time {
	const ticksInSecond, secondsFrom1601To1970 = 10_000_000, 11_644_473_600
	for _, id := range ids {
		if ticks := p.fixed(id, typeTime); ticks != 0 {
			return time.Unix(int64(ticks/ticksInSecond)-secondsFrom1601To1970, 0).UTC()
		}
	}
	return time.Time{}
}

func decode(page int, data []byte) string {
	return strings.TrimRight(codepage.Decode(page, data), "\x00")
}
