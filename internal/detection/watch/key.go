package watch

import (
	"net/netip"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/custody/custody/internal/intel/value"
)

// These bound the parts of a key.
const (
	longestHost    = 253
	longestStem    = 128
	longestMailbox = 64
)

// keyer makes keys. A key is a fingerprint of the part of a value that stays the same wherever the text around it is cut,
// so the scanner need not know where the value begins and ends. Several values may share one.
//
// Stored filters hold keys, so the key of a value must never change.
type keyer struct{ buffer []byte }

// of returns the key of a value whose host is no address.
func (k *keyer) of(v value.Value) uint64 {
	switch v.Kind {
	case value.URL:
		rest := v.Text[len(v.Scheme()):]
		return k.page(v.Host().Text, rest[max(0, strings.IndexByte(rest, '/')):])
	case value.Email:
		return k.mailbox(v.Text[:max(0, strings.LastIndexByte(v.Text, '@'))], v.Host().Text)
	case value.Hash:
		if last := strings.LastIndexByte(v.Text, ':'); last >= 0 {
			return k.ssdeep(v.Text[:last])
		}
	}
	return k.name(v.Text)
}

// name is for a domain, or a hash in hexadecimal.
func (k *keyer) name(text string) uint64 { return lowerName(k.lower(text)) }

// lowerName is name for a text in lower case.
func lowerName(text string) uint64 { return xxh3.HashString(unpadded(text)) }

// lower returns a string that holds until the next key is made.
func (k *keyer) lower(text string) string {
	k.buffer = appendLower(k.buffer[:0], text)
	return borrow(k.buffer)
}

// page is for a URL: its host, and its path up to the first punctuation. The rest of the text may follow the path.
func (k *keyer) page(host, path string) uint64 {
	key := append(appendLower(k.buffer[:0], unpadded(host)), '/')
	limit := len(key) + longestStem
	for at := 1; byteAt(path, 0) == '/' && at < len(path) && len(key) < limit; at++ {
		c := path[at]
		if c == '%' && hexDigit.is(path, at+1) && hexDigit.is(path, at+2) {
			c = nibble(path[at+1])<<4 | nibble(path[at+2])
			at += 2
		}
		if classes[c]&inStem == 0 {
			break
		}
		key = append(key, c)
	}
	for key[len(key)-1] == '.' || key[len(key)-1] == '_' {
		key = key[:len(key)-1]
	}
	k.buffer = key
	return xxh3.Hash(key)
}

// mailbox is for a mail address: what follows the last punctuation before its @, and its host.
func (k *keyer) mailbox(before, host string) uint64 {
	before = before[max(0, len(before)-longestMailbox):]
	local := unpadded(before[inMailbox.start(before, len(before)):])
	k.buffer = appendLower(append(appendLower(k.buffer[:0], local), '@'), unpadded(host))
	return xxh3.Hash(k.buffer)
}

// ssdeep is for the first two parts of such a hash.
func (k *keyer) ssdeep(start string) uint64 { return xxh3.HashString(start) }

// address is not stored: a filter lists its addresses, since it may be asked for any range.
func (k *keyer) address(a netip.Addr) uint64 {
	k.buffer, _ = a.AppendBinary(k.buffer[:0]) // never fails
	return xxh3.Hash(k.buffer)
}

// whole is a fingerprint of all that tells a value from another, but for a URL's scheme. It is not stored.
func (k *keyer) whole(v value.Value) uint64 {
	k.buffer = v.AppendKey(k.buffer[:0])
	return xxh3.Hash(k.buffer)
}

func unpadded(text string) string {
	text = text[padding.end(text, 0):]
	return text[:padding.start(text, len(text))]
}

func appendLower(key []byte, text string) []byte {
	start := len(key)
	key = append(key, text...)
	for i, c := range key[start:] {
		if c-'A' <= 'Z'-'A' {
			key[start+i] = c | 0x20
		}
	}
	return key
}

func nibble(hex byte) byte { return hex&0xf + 9*(hex>>6) }
