package static

const (
	// minString is the shortest string that is counted. Rules see them from minRuleString, as in capa.
	minString, minRuleString = 6, 4
	// Capability rules try each of their patterns on each string, so they are given only so much text.
	maxKeptStrings = 200_000
	maxKeptBytes   = 8 << 20
)

// stringScan is what the strings of a file hold.
type stringScan struct {
	asciiCount, utf16Count int
	extractedValues

	// short strings are mostly noise, so they wait for the room that the others leave.
	short     []string
	kept      []string
	keptBytes int
	dropped   bool
}

// findStrings reads the UTF-16 strings first: they are few, and so are not crowded out of those kept.
func findStrings(data []byte) *stringScan {
	t := &stringScan{}
	t.scanUTF16(data)
	t.scanASCII(data)
	for _, s := range t.short {
		t.keep(s)
	}
	return t
}

func (t *stringScan) summary() StringsSummary {
	return StringsSummary{
		ASCIICount: t.asciiCount, UTF16Count: t.utf16Count,
		URLs: t.urls.sorted(), IPs: t.ips.sorted(), RegistryKeys: t.registryKeys.sorted(),
	}
}

// isText counts a tab as printable, as the strings program does.
func isText(b byte) bool { return b-' ' <= '~'-' ' || b == '\t' }

func (t *stringScan) scanASCII(data []byte) {
	// Any string covers one of every minRuleString places, so only those are probed.
	for probe := minRuleString - 1; probe < len(data); probe += minRuleString {
		if !isText(data[probe]) {
			continue
		}
		start := probe
		for start > 0 && isText(data[start-1]) {
			start--
		}
		for probe < len(data) && isText(data[probe]) {
			probe++
		}
		t.add(data[start:probe], &t.asciiCount)
	}
}

// scanUTF16 finds ASCII characters in little-endian UTF-16, at even and odd offsets.
func (t *stringScan) scanUTF16(data []byte) {
	isChar := func(i int) bool { return i >= 0 && i+1 < len(data) && data[i+1] == 0 && isText(data[i]) }
	var narrow []byte
	for parity := range 2 {
		for probe := parity + 2*(minRuleString-1); probe < len(data); probe += 2 * minRuleString {
			if !isChar(probe) {
				continue
			}
			for isChar(probe - 2) {
				probe -= 2
			}
			for narrow = narrow[:0]; isChar(probe); probe += 2 {
				narrow = append(narrow, data[probe])
			}
			t.add(narrow, &t.utf16Count)
		}
	}
}

func (t *stringScan) add(s []byte, count *int) {
	switch {
	case len(s) >= minString:
		*count++
		t.collect(s)
		// One byte more than fits tells keep that it is cut, and a huge string is not copied whole.
		t.keep(string(s[:min(len(s), maxKeptBytes-t.keptBytes+1)]))
	case len(s) >= minRuleString && len(t.short) <= maxKeptStrings:
		t.short = append(t.short, string(s))
	}
}

func (t *stringScan) keep(s string) {
	room := maxKeptBytes - t.keptBytes
	if len(t.kept) == maxKeptStrings {
		room = 0
	}
	if len(s) > room {
		s, t.dropped = s[:room], true
	}
	if len(s) > 0 {
		t.kept = append(t.kept, s)
		t.keptBytes += len(s)
	}
}
