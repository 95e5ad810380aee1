package office

import (
	"time"

	"github.com/custody/custody/internal/samples/document/codepage"
)

// summaryNames gives the ids of the properties that are read.
var summaryNames = map[int]string{
	2: "title", 3: "subject", 4: "author", 8: "last_modified_by", 12: "created", 13: "modified", 18: "application",
}

// Summary returns what it can read of a SummaryInformation stream ([MS-OLEPS] 2.25.1). Times are in RFC 3339.
func Summary(stream []byte) map[string]string {
	const (
		setOffsetAt, codePageID        = 44, 1
		narrowText, wideText, fileTime = 30, 31, 64
		ticksASecond, secondsTo1970    = 10_000_000, 11_644_473_600
	)
	set := cursorAt(stream, cursorAt(stream, setOffsetAt).u32()).rest
	index := cursorAt(set, 4)
	offsets := map[int]int{}
	for n := index.u32(); n > 0 && index.err == nil; n-- {
		if id, offset := index.u32(), index.u32(); id == codePageID || summaryNames[id] != "" {
			offsets[id] = offset
		}
	}
	page := cursorAt(set, offsets[codePageID]+4).u16()
	summary := map[string]string{}
	for id, offset := range offsets {
		name, value := summaryNames[id], cursorAt(set, offset)
		switch kind := value.u32(); {
		case name == "":
		case kind == narrowText:
			summary[name] = beforeZero(codepage.Decode(page, value.take(value.u32())))
		case kind == wideText:
			summary[name] = value.utf16(value.u32())
		case kind == fileTime:
			if seconds := value.number(8)/ticksASecond - secondsTo1970; seconds > 0 {
				summary[name] = time.Unix(int64(seconds), 0).UTC().Format(time.RFC3339)
			}
		}
	}
	return summary
}
