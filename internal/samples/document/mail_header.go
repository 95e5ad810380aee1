package document

import (
	"cmp"
	"io"
	"mime"
	"net/mail"
	"net/textproto"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jhillyerd/enmime/v2"

	"github.com/custody/custody/internal/platform/lazy"
)

func (f *file) readMailHeader(header textproto.MIMEHeader) {
	from := firstMailbox(header.Get("From"))
	f.Mail = &Mail{
		From: from.Address, To: addressesIn(header.Values("To")), Subject: decodeWords(header.Get("Subject")),
		Date: dateOf(header.Get("Date")), Authentication: authenticationOf(header), Hops: []string{},
	}
	for _, hop := range header.Values("Received") {
		f.Mail.Hops = append(f.Mail.Hops, strings.Join(strings.Fields(hop), " "))
	}
	f.fact("from_name", from.Name)
	f.fact("sender", firstMailbox(header.Get("Sender")).Address)
	f.fact("return_path", firstMailbox(header.Get("Return-Path")).Address)
	f.fact("cc", strings.Join(addressesIn(header.Values("Cc")), ", "))
	f.fact("bcc", strings.Join(addressesIn(header.Values("Bcc")), ", "))
	f.fact("message_id", header.Get("Message-Id"))
	f.fact("mailer", cmp.Or(header.Get("X-Mailer"), header.Get("User-Agent")))
	if senders := addressesIn(header.Values("From")); len(senders) > 1 {
		f.warn("it names several senders: %s", strings.Join(senders, ", "))
	}
	if date := header.Get("Date"); date != "" && f.Mail.Date == "" {
		f.warn("its date cannot be read: %s", excerpt(date))
	}

	for _, address := range addressesIn(header.Values("Reply-To")) {
		f.Mail.ReplyTo = cmp.Or(f.Mail.ReplyTo, address)
		if from.Address != "" && siteOf(address) != siteOf(from.Address) {
			f.find(ReplyToDiffers, "it is from %s, and replies go to %s", from.Address, address)
		}
	}
	if failed := failedChecks(f.Mail.Authentication); len(failed) > 0 {
		f.find(AuthFailed, "%s", strings.Join(failed, ", "))
	}
}

// decodeWords undoes RFC 2047. A word in an unknown character set keeps its ASCII.
func decodeWords(text string) string {
	text = toUTF8("text/plain", "", []byte(text))
	decoder := mime.WordDecoder{CharsetReader: func(charset string, word io.Reader) (io.Reader, error) {
		data, err := io.ReadAll(word)
		charset, _, _ = strings.Cut(charset, "*") // a language may follow
		return strings.NewReader(toUTF8("text/plain", charset, data)), err
	}}
	decoded, err := decoder.DecodeHeader(encodedWord().ReplaceAllStringFunc(text, padWord))
	if err != nil {
		return text
	}
	return decoded
}

var encodedWord = lazy.Regexp(`=\?[^?\s]+\?[bB]\?[^?\s]*\?=`)

// padWord mends the padding of a word in base64, which mail clients do not insist on.
func padWord(word string) string {
	word = strings.TrimRight(strings.TrimSuffix(word, "?="), "=")
	length := len(word) - strings.LastIndexByte(word, '?') - 1
	return word + strings.Repeat("=", -length&3) + "?="
}

var (
	bracketedAddress = lazy.Regexp(`<\s*(?:[^<>:]*:)?([^<>\s]+@[^<>\s]+)\s*>`)
	looseAddress     = lazy.Regexp(`([^\s<>()\[\],;:"']+@[^\s<>()\[\],;:"']+)`)
)

// mailboxesIn reads a list of addresses. In one that breaks the rules it takes what a mail client would,
// and so prefers an address in angle brackets to one that poses as the name.
func mailboxesIn(list string) (found []*mail.Address) {
	if parsed, err := enmime.ParseAddressList(list); err == nil && len(parsed) >= strings.Count(list, "<") && !posingName().MatchString(list) {
		return parsed
	}
	for _, text := range []string{headerComment().ReplaceAllString(list, ""), decodeWords(list)} {
		for _, pattern := range []*regexp.Regexp{bracketedAddress(), looseAddress()} {
			for _, match := range pattern.FindAllStringSubmatch(text, -1) {
				found = append(found, &mail.Address{Address: match[1]})
			}
			if len(found) > 0 {
				name, _, _ := strings.Cut(list, "<")
				found[0].Name = strings.Trim(decodeWords(name), `" `)
				return found
			}
		}
	}
	return nil
}

// posingName matches an address without quotes in the place of a name, which the library takes for one more mailbox.
var posingName = lazy.Regexp(`@[^",<>]*<`)

func firstMailbox(list string) mail.Address {
	if found := mailboxesIn(list); len(found) > 0 {
		return *found[0]
	}
	return mail.Address{Name: decodeWords(list)}
}

func addressesIn(lists []string) []string {
	addresses := []string{}
	for _, list := range lists {
		for _, mailbox := range mailboxesIn(list) {
			addresses = append(addresses, mailbox.Address)
		}
	}
	return addresses
}

// namedZones are the zones of RFC 5322 that Go takes for UTC, unless the host is in them.
var namedZones = strings.NewReplacer(" EDT", " -0400", " EST", " -0500", " CDT", " -0500", " CST", " -0600",
	" MDT", " -0600", " MST", " -0700", " PDT", " -0700", " PST", " -0800")

func dateOf(text string) string {
	date, err := mail.ParseDate(namedZones.Replace(strings.Join(strings.Fields(headerComment().ReplaceAllString(text, " ")), " ")))
	if err != nil {
		return ""
	}
	return date.UTC().Format(time.RFC3339)
}

var (
	// headerComment matches quoted text too.
	headerComment = lazy.Regexp(`\((?:\\.|[^()]|\([^()]*\))*\)|"[^"]*"`)
	checkResult   = lazy.Regexp(`(?:^|;)\s*(spf|dkim|dmarc)\s*=\s*([a-z]+)`)
	firstWord     = lazy.Regexp(`^\s*([a-z0-9.-]+)(?:[\s;]|$)`)
)

// authenticationOf believes only the server that wrote the newest results: the sender can write any below them.
func authenticationOf(header textproto.MIMEHeader) map[string]string {
	results, receiver := map[string]string{}, ""
	for _, line := range header.Values("Authentication-Results") {
		line = headerComment().ReplaceAllString(strings.ToLower(decodeWords(line)), " ")
		server := "" // Microsoft's do not name themselves
		if word := firstWord().FindStringSubmatch(line); word != nil {
			server = siteOf(word[1])
		}
		if len(results) == 0 {
			receiver = server
		} else if server != receiver || server == "" {
			break
		}
		stated := map[string]string{}
		for _, match := range checkResult().FindAllStringSubmatch(line, -1) {
			// Of several signatures, one that holds is enough.
			if check, result := match[1], match[2]; stated[check] == "" || check == "dkim" && result == "pass" {
				stated[check] = result
			}
		}
		for check, result := range stated {
			results[check] = cmp.Or(results[check], result)
		}
	}
	if word := firstWord().FindStringSubmatch(strings.ToLower(header.Get("Received-Spf"))); word != nil {
		results["spf"] = cmp.Or(results["spf"], word[1])
	}
	return results
}

// failedChecks is empty if DMARC passed, since forwarding breaks SPF and a mailing list breaks DKIM.
func failedChecks(results map[string]string) (failed []string) {
	for _, check := range []string{"spf", "dkim", "dmarc"} {
		if results["dmarc"] != "pass" && slices.Contains([]string{"fail", "hardfail"}, results[check]) {
			failed = append(failed, check+"="+results[check])
		}
	}
	return failed
}
