package document

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/jhillyerd/enmime/v2"
	"github.com/jhillyerd/enmime/v2/mediatype"

	"github.com/custody/custody/internal/platform/lazy"
	"github.com/custody/custody/internal/samples/document/codepage"
)

var (
	errTransferEncoding = errors.New("its transfer encoding is damaged")
	extendedParameter   = lazy.Regexp(`([\w-]+)(\*(?:0\*)?)="?([\w-]*)'[\w-]*'([^;"]*)"?`)
	notBase64           = lazy.Regexp(`[^A-Za-z0-9+/\r\n]`)
	mediaParameter      = lazy.Regexp(`([\w-]+)\s*=\s*(?:"([^"]*)|([^\s;]+))`)
)

// parseMediaType never fails, since a mail client still shows a part whose type is badly written.
func parseMediaType(header string) (kind string, parameters map[string]string) {
	// The library drops a value of RFC 2231 that is not in UTF-8, so it is told that all are, and they are converted here.
	extended := extendedParameter().FindAllStringSubmatch(header, -1)
	kind, parameters, _, err := mediatype.Parse(extendedParameter().ReplaceAllString(header, "${1}${2}=utf-8''${4}"))
	if err != nil {
		kind, _, _ = strings.Cut(strings.ToLower(strings.TrimSpace(header)), ";")
		kind, _, _ = strings.Cut(kind, " ")
		parameters = map[string]string{}
		for _, match := range mediaParameter().FindAllStringSubmatch(header, -1) {
			parameters[strings.ToLower(match[1])] = match[2] + match[3]
		}
	}
	if parameters == nil {
		parameters = map[string]string{}
	}
	for _, match := range extended {
		name, charset := strings.ToLower(match[1]), match[3]
		parameters[name] = toUTF8("text/plain", charset, []byte(cmp.Or(parameters[name], percentDecoded(match[4]))))
	}
	return kind, parameters
}

// decodeTransfer undoes a Content-Transfer-Encoding. With an error it returns what came before the damage.
func decodeTransfer(encoding string, content []byte) ([]byte, error) {
	switch encoding = strings.ToLower(encoding); {
	case strings.Contains(encoding, "base64"):
		return decodeBase64(content)
	case strings.Contains(encoding, "quoted"):
		return decodePart("Content-Type: application/octet-stream\r\nContent-Transfer-Encoding: quoted-printable", content)
	case strings.Contains(encoding, "uue"):
		block := uuencoded().Find(content)
		if block == nil {
			return content, errTransferEncoding
		}
		return uudecode(block).content, nil
	}
	return content, nil
}

// decodeBase64 ignores stray characters, as RFC 2045 asks. Padding may be followed by more base64, or by a list's footer.
func decodeBase64(content []byte) (decoded []byte, err error) {
	for run := range bytes.SplitSeq(content, []byte("=")) {
		if len(decoded) > 0 && notBase64().Match(bytes.TrimSpace(run)) {
			break
		}
		if decoded, err = base64.RawStdEncoding.AppendDecode(decoded, bytes.Map(base64Only, run)); err != nil {
			return decoded, errTransferEncoding
		}
	}
	return decoded, nil
}

func base64Only(r rune) rune {
	if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '+' || r == '/' {
		return r
	}
	return -1
}

// toUTF8 converts a text from its character set. Where none is stated, the library guesses.
func toUTF8(kind, charset string, content []byte) string {
	if strings.EqualFold(charset, "us-ascii") {
		charset = "" // it is also the default, and so says little
	}
	if charset == "" && utf8.Valid(content) {
		return string(content)
	}
	text, _ := decodePart(fmt.Sprintf("Content-Type: %s; charset=%q", kind, charset), content) // it keeps what it cannot convert
	if charset == "" && !utf8.Valid(text) {
		return codepage.Decode(codepage.Western, text)
	}
	return strings.ToValidUTF8(string(text), "\ufffd")
}

// decodePart has the library decode content as it would a part with this header.
func decodePart(header string, content []byte) (decoded []byte, damage error) {
	keep := func(*enmime.Part, error) bool {
		damage = errTransferEncoding
		return true
	}
	parser := enmime.NewParser(enmime.DisableCharacterDetection(true), enmime.SetReadPartErrorPolicy(keep), enmime.MaxStoredPartErrors(1))
	part, err := parser.ReadParts(io.MultiReader(strings.NewReader(header+"\r\n\r\n"), bytes.NewReader(content)))
	if err != nil {
		return content, errTransferEncoding
	}
	return part.Content, damage
}

// uuencoded matches a file that is written into a text, and that Outlook shows as an attachment.
var uuencoded = lazy.Regexp("(?m)^begin [0-7]{3,4} .+\n(?:[ -`]*\r?\n)+end\\b")

func uudecode(block []byte) attachment {
	lines := strings.Split(strings.ReplaceAll(string(block), "\r", ""), "\n")
	a := attachment{name: strings.SplitN(lines[0], " ", 3)[2]}
	for _, line := range lines[1 : len(lines)-1] {
		// Each character holds six bits. Spaces at the end of a line may have been stripped.
		bits := func(i int) byte {
			if i >= len(line) {
				return 0
			}
			return (line[i] - ' ') & 0x3f
		}
		for n := range int(bits(0)) {
			at, shift := 1+n/3*4+n%3, 2*(n%3+1)
			a.content = append(a.content, bits(at)<<shift|bits(at+1)>>(6-shift))
		}
	}
	return a
}
