package static

const (
	minString = 6
	// Capability rules try each of their patterns on each string, so they are given only so much text.
	maxKeptStrings = 200_000
	maxKeptBytes   = 8 << 20
)

// stringScan is what the strings of a file hold.
type stringScan struct {
	asciiCount, utf16Count int
	extractedValues

	kept      []string
	keptBytes int
	dropped   bool
}

// findStrings reads the UTF-16 strings first: they are few, and so are not crowded out of those kept.
func findStrings(data []byte) *stringScan {
	t := &stringScan{}
	t.scanUTF16(data)
	t.scanASCII(data)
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
	// Any string covers one of every minString places, so only those are probed.
	for probe := minString - 1; probe < len(data); probe += minString {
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
		if probe-start >= minString {
			t.asciiCount++
			t.add(data[start:probe])
		}
	}
}

// scanUTF16 finds ASCII characters in little-endian UTF-16, at even and odd offsets.
func (t *stringScan) scanUTF16(data []byte) {
	isChar := func(i int) bool { return i >= 0 && i+1 < len(data) && data[i+1] == 0 && isText(data[i]) }
	var narrow []byte
	for parity := range 2 {
		for probe := parity + 2*(minString-1); probe < len(data); probe += 2 * minString {
			if !isChar(probe) {
				continue
			}
			for isChar(probe - 2) {
				probe -= 2
			}
			for narrow = narrow[:0]; isChar(probe); probe += 2 {
				narrow = append(narrow, data[probe])
			}
			if len(narrow) >= minString {
				t.utf16Count++
				t.add(narrow)
			}
		}
	}
}

func (t *stringScan) add(s []byte) {
	t.collect(s)
	room := maxKeptBytes - t.keptBytes
	if len(t.kept) == maxKeptStrings {
		room = 0
	}
	if len(s) > room {
		s, t.dropped = s[:room], true
	}
	if len(s) > 0 {
		t.kept = append(t.kept, string(s))
		t.keptBytes += len(s)
	}
}
