package watch

// class is a set of the parts that a byte can play.
type class uint16

const (
	digit class = 1 << iota
	letter
	hexDigit
	// inHost is what a host's name has, and padding what may stand around one without being part of it.
	inHost
	padding
	inIPv6
	inSSDeep
	// inStem never ends a URL, and inMailbox never begins a mail address, in the middle of a word.
	inStem
	inMailbox
	// inWord is all that prose does not divide words at. Of that, divider divides values.
	inWord
	divider
	// trigger is where the scanner stops. Every value but a hash in hexadecimal has one.
	trigger

	alphanumeric = digit | letter
)

var classes = func() (table [256]class) {
	mark := func(c class, members string) {
		for _, member := range []byte(members) {
			table[member] |= c
		}
	}
	const digits, letters = "0123456789", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	mark(digit, digits)
	mark(letter, letters)
	mark(inHost|inSSDeep|inStem|inMailbox, digits+letters)
	mark(hexDigit|inIPv6, digits+"abcdefABCDEF")
	mark(inHost|padding, "._-")
	mark(inIPv6, ".:")
	mark(inSSDeep, "+/")
	mark(inStem, "/._-~+")
	mark(inMailbox, "._+")
	mark(divider, ",;()[]{}'=!/&?:")
	mark(trigger, ".:@([{")
	for c := '!'; c <= 0xff; c++ {
		table[c] |= inWord
		if c >= 0x80 {
			table[c] |= trigger
		}
	}
	for _, c := range "\"<>`|\\" {
		table[c] &^= inWord
	}
	return table
}()

// is reports whether the text has a byte of the class at that place, which may be outside it.
func (c class) is(text string, at int) bool {
	return uint(at) < uint(len(text)) && classes[text[at]]&c != 0
}

// end returns where the run of the class ends that begins at a place.
func (c class) end(text string, at int) int {
	for c.is(text, at) {
		at++
	}
	return at
}

// start returns where the run of the class begins that ends at a place.
func (c class) start(text string, at int) int {
	for c.is(text, at-1) {
		at--
	}
	return at
}

// byteAt returns 0 outside the text.
func byteAt(text string, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return 0
}
