package watch

import (
	"net/netip"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/custody/custody/internal/intel/value"
)

// recentKeys is how many keys a scanner remembers as not watched. They fit a processor's second cache, which a large set does not.
const recentKeys = 1 << 14

// longestAddress bounds the strings that may be, as a whole, one mail address at an international name.
const longestAddress = 1024

// scanner takes keys from strings: at least that of each of [valuesOf], and of all that covers one.
type scanner struct {
	keyer
	set *Set
	// gathered is nil if no filter is wanted.
	gathered *gathered
	// hit says that the set has a key of the current string.
	hit bool
	// afterURL says that one has begun in the current string. If it is malformed, what follows it is cut otherwise.
	afterURL bool
	recent   [recentKeys]uint64
}

// mayMatch reports whether the text may hold a value that one of the set covers.
func (s *scanner) mayMatch(text string) bool {
	s.hit, s.afterURL = false, false
	// Up to these places, a word and a run of colons have been read already.
	var wordEnd, colonsEnd int
	var isAddress bool
	for at := nextTrigger(text, 0); at < len(text); at = nextTrigger(text, at) {
		switch c := text[at]; {
		case c == '.' && byteAt(text, at-1) != '\\':
			at = s.run(text, inHost.start(text, at), false)
		case c == '@':
			at = s.run(text, at+1, true)
		case c == ':' && strings.HasPrefix(text[at:], "://"):
			s.fuzzyHash(text, at)
			at = s.run(text, at+len("://"), true)
			s.afterURL = true
		case c == ':':
			if at >= colonsEnd {
				colonsEnd, isAddress = s.ipv6(text, at)
			}
			if !isAddress {
				s.fuzzyHash(text, at)
			}
			at++
		case c >= utf8.RuneSelf:
			if at >= wordEnd {
				wordEnd = s.foreignWord(text, at)
			}
			at++
		case c == '.' || value.HasMarkAt(text, at):
			s.parse(text)
			return s.hit
		default:
			at++
		}
	}
	s.hashes(text)
	return s.hit
}

func nextTrigger(text string, at int) int {
	for ; at+4 <= len(text); at += 4 {
		four := text[at : at+4]
		if (classes[four[0]]|classes[four[1]]|classes[four[2]]|classes[four[3]])&trigger != 0 {
			break
		}
	}
	for at < len(text) && classes[text[at]]&trigger == 0 {
		at++
	}
	return at
}

// run reads the bytes of a host that begin at a place, and returns their end. Certain says that only a host can stand there.
func (s *scanner) run(text string, from int, certain bool) int {
	to := inHost.end(text, from)
	s.host(text, from, to, certain)
	if to-from < len("a.b-") || strings.IndexByte(text[from:to], '-') < 0 {
		return to
	}
	// Prose that is no value is cut at its hyphens.
	start := from
	for at := from; at < to; at++ {
		if text[at] == '-' {
			s.host(text, start, at, false)
			start = at + 1
		}
	}
	// The last part ends as the run does. It is a domain of its own only if something else keeps the run from being one.
	isMalformed := text[from] == '.' || to-from > longestHost || strings.Contains(text[from:to], "..")
	if isMalformed || isJoined(text, from) || (s.afterURL && !certain) {
		s.host(text, start, to, false)
	} else if address, ok := parseIPv4(unpadded(text[start:to])); ok {
		s.tryAddress(address)
	}
	return to
}

// isJoined reports whether what begins at a place is part of something that begins before it.
func isJoined(text string, at int) bool { return inWord.is(text, at-1) && !divider.is(text, at-1) }

// host takes the keys of an address, or those of a domain, its parents, and the mail address or URL that it is part of.
func (s *scanner) host(text string, from, to int, certain bool) {
	name := text[from:to]
	if address, ok := parseIPv4(unpadded(name)); ok {
		s.tryAddress(address)
		if digit.is(name, 0) && digit.is(name, len(name)-1) {
			return
		}
	}
	if name == "" || (!certain && !endsAsDomain(name)) {
		return
	}
	s.domains(name)
	if byteAt(text, from-1) == '@' {
		s.try(s.mailbox(text[:from-1], name))
	}
	if byteAt(text, to) == ':' {
		to = digit.end(text, to+1)
	}
	if next := byteAt(text, to); certain || next == '/' || next == '?' || next == '#' {
		s.try(s.page(name, text[to:]))
	}
}

// endsAsDomain leaves out numbers, and the files that logs name most.
func endsAsDomain(name string) bool {
	dot := strings.LastIndexByte(name[:padding.start(name, len(name))], '.')
	if dot < 0 || !letter.is(name, dot+1) {
		return false
	}
	switch name[dot+1:] {
	case "exe", "dll", "sys", "tmp", "log", "dat", "txt", "ini", "xml", "json", "ps1", "lnk", "EXE", "DLL",
		"js", "css", "html", "php", "png", "jpg", "gif", "svg", "pdf", "docx", "xlsx":
		return false
	}
	return true
}

func (s *scanner) domains(name string) {
	name = s.lower(name[:padding.start(name, len(name))])
	s.try(lowerName(name))
	last := strings.LastIndexByte(name, '.')
	for at := max(0, len(name)-longestHost-1); at < last; at++ {
		if name[at] == '.' {
			s.try(lowerName(name[at+1:]))
		}
	}
}

// parseIPv4 is that of package netip, without the cost of an error.
func parseIPv4(text string) (netip.Addr, bool) {
	if len(text) < len("0.0.0.0") || len(text) > len("255.255.255.255") {
		return netip.Addr{}, false
	}
	var bytes [4]byte
	at := 0
	for i := range bytes {
		start, number := at, 0
		for ; digit.is(text, at); at++ {
			number = 10*number + int(text[at]-'0')
		}
		if at == start || number > 255 || (i < len(bytes)-1 && byteAt(text, at) != '.') {
			return netip.Addr{}, false
		}
		bytes[i] = byte(number)
		at++
	}
	return netip.AddrFrom4(bytes), at > len(text)
}

// ipv6 reads the run of digits and colons whose first colon is at a place. That colon may also be a label's.
func (s *scanner) ipv6(text string, colon int) (end int, found bool) {
	end = inIPv6.end(text, colon)
	if alphanumeric.is(text, end) {
		return end, false
	}
	start := hexDigit.start(text, colon)
	if !alphanumeric.is(text, start-1) {
		found = s.tryIPv6(text[start:], end-start)
	}
	standsAlone := !isJoined(text, start) && strings.IndexByte("/&?", byteAt(text, start-1)) < 0 && hexDigit.is(text, end-1)
	if !found || !standsAlone {
		found = s.tryIPv6(text[colon+1:], end-colon-1) || found
	}
	return end, found
}

// tryIPv6 reads the first bytes of a text.
func (s *scanner) tryIPv6(text string, length int) bool {
	run := text[:length]
	if colons := strings.Count(run, ":"); colons < 2 || (colons < 6 && !strings.Contains(run, "::")) {
		return false
	}
	end := len(strings.TrimRight(run, ".:"))
	if strings.HasPrefix(run[end:], "::") {
		end += len("::")
	}
	address, err := netip.ParseAddr(run[:end])
	if err != nil {
		return false
	}
	s.tryAddress(address.Unmap())
	if address.Is4In6() && byteAt(text, length) == '/' {
		s.parse(text[:digit.end(text, length+1)]) // its mask says whether it is IPv4
	}
	return true
}

// fuzzyHash reads the ssdeep whose first colon is at a place.
func (s *scanner) fuzzyHash(text string, colon int) {
	start := digit.start(text, colon)
	if start == colon || letter.is(text, start-1) {
		return
	}
	second := inSSDeep.end(text, colon+1)
	if byteAt(text, second) != ':' {
		return
	}
	end := inSSDeep.end(text, second+1)
	goesOn := byteAt(text, end) == ':' && alphanumeric.is(text, end+1)
	if end-start > len("00:00:00") && !goesOn {
		s.try(s.ssdeep(text[start:second]))
	}
}

// hashes looks at one byte in 32, since no hash in hexadecimal can lie between two of them.
func (s *scanner) hashes(text string) {
	const shortest, tlsh, longest = 32, 70, 128
	for at := shortest - 1; at < len(text); at += shortest {
		if !hexDigit.is(text, at) {
			continue
		}
		start := hexDigit.start(text, at)
		at = hexDigit.end(text, at)
		if at-start == tlsh+1 { // after the T of T1
			start++
		}
		if n := at - start; n == tlsh || (n >= shortest && n <= longest && n%8 == 0) {
			s.try(s.name(text[start:at]))
		}
	}
}

// foreignWord reads the word that has a byte beyond ASCII at a place, which may be an international name. It returns its end.
func (s *scanner) foreignWord(text string, at int) int {
	end := inWord.end(text, at)
	switch word := text[inWord.start(text, at):end]; {
	case strings.Contains(word, "@") && len(text) <= longestAddress:
		s.parse(word)
		s.parse(text) // the part before the @ may be in quotes
	case strings.ContainsAny(word, ".:。．｡"):
		s.parse(word)
	}
	return end
}

// parse takes the keys of a text the slow way.
func (s *scanner) parse(text string) {
	// The seed keeps the text apart from a key that is spelt the same.
	fingerprint := xxh3.HashStringSeed(text, 1)
	recent := &s.recent[fingerprint%recentKeys]
	if *recent == fingerprint {
		return
	}
	for v := range valuesOf(text) {
		if network, ok := v.Host().Network(); ok {
			s.tryAddress(network.Addr())
			continue
		}
		for _, coverer := range v.Coverers() {
			s.try(s.of(coverer))
		}
	}
	if !s.hit {
		*recent = fingerprint
	}
}

func (s *scanner) try(key uint64) {
	if s.recent[key%recentKeys] == key {
		return
	}
	if s.gathered != nil {
		s.gathered.keys = append(s.gathered.keys, key)
	}
	s.settle(key, s.set.has(key))
}

func (s *scanner) tryAddress(address netip.Addr) {
	key := s.address(address)
	if s.recent[key%recentKeys] == key {
		return
	}
	if s.gathered != nil {
		s.gathered.addAddress(address)
	}
	s.settle(key, s.set.has(key) || s.set.inRange(address))
}

func (s *scanner) settle(key uint64, watched bool) {
	if watched {
		s.hit = true
	} else {
		s.recent[key%recentKeys] = key
	}
}
