package documents

import (
	"fmt"
	"strings"
	"unicode/utf16"
)

// MSG returns the mail as Outlook saves it, with other mails attached to it.
func (m Mail) MSG(attached ...Mail) []byte {
	streams := m.msgStreams(32)
	for i, inner := range attached {
		storage := fmt.Sprintf("__attach_version1.0_#%08X/", len(m.Attachments)+i)
		streams[storage+"__substg1.0_3001001F"] = msgString(inner.Subject)
		for name, content := range inner.msgStreams(24) {
			streams[storage+"__substg1.0_3701000D/"+name] = content
		}
	}
	return Compound(streams)
}

func (m Mail) msgStreams(headerSize int) map[string][]byte {
	m = m.withDefaults()
	const internetCodePage, utf8 = 0x3FDE0003, 65001
	streams := map[string][]byte{
		"__properties_version1.0": packed(make([]byte, headerSize), []uint32{internetCodePage, 0, utf8, 0}),
		"__substg1.0_001A001F":    msgString("IPM.Note"),
		"__substg1.0_0037001F":    msgString(m.Subject),
		"__substg1.0_007D001F":    msgString(strings.Join(m.Headers, "\r\n")),
		"__substg1.0_0C1F001F":    msgString(m.From),
		"__substg1.0_1000001F":    msgString(m.Text),
		"__substg1.0_10130102":    []byte(m.HTML),

		"__recip_version1.0_#00000000/__substg1.0_3003001F": msgString(m.To),
	}
	for i, a := range m.Attachments {
		storage := fmt.Sprintf("__attach_version1.0_#%08X/", i)
		streams[storage+"__substg1.0_3707001F"], streams[storage+"__substg1.0_37010102"] = msgString(a.Name), a.Content
	}
	return streams
}

func msgString(text string) []byte { return packed(utf16.Encode([]rune(text))) }
