package feed

import (
	"encoding/binary"
	"fmt"
	"iter"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
	"github.com/custody/custody/internal/intel/value"
)

// The codes of what is wrong with a line.
const (
	notAValue      = "not_a_value"
	malformedRow   = "malformed_row"
	unreadableTLP  = "unreadable_tlp"
	unreadableDate = "unreadable_date"
)

// dateless dates an object for which the body has no date. The time of arrival would make each arrival a new version.
var dateless = time.Unix(0, 0).UTC()

// listed is a value with all that its line says of it, or else the reason why the line gives none.
type listed struct {
	value.Value
	date    time.Time
	tags    []string
	level   stix.TLP
	recoded bool

	rejection, warning *stix.Rejection
}

// counted is what is kept of the line that counts for a value. Its date is in microseconds.
type counted struct {
	level stix.TLP
	date  int64
}

func rejectLine(code string, number int, cause string) *stix.Rejection {
	return &stix.Rejection{Code: code, Message: fmt.Sprintf("line %d: %s", number, cause)}
}

// indicatorEntries yields an indicator for each value. Only the first line of a value counts, unless a later one marks it higher:
// two versions of one object would replace each other with every edition.
func indicatorEntries(all iter.Seq2[listed, error], o Options, from int) iter.Seq2[stix.Entry, error] {
	return func(yield func(stix.Entry, error) bool) {
		seen, index := map[uint64]counted{}, -1
		for item, err := range all {
			if err != nil {
				yield(stix.Entry{}, err)
				return
			}
			if item.rejection == nil {
				key := xxh3.HashString(item.Text)
				first, again := seen[key]
				if again && item.level <= first.level {
					continue
				}
				// An older version would not become current, and so would mark nothing.
				if again && item.date.UnixMicro() < first.date {
					item.date = time.UnixMicro(first.date).UTC()
				}
				seen[key] = counted{item.level, item.date.UnixMicro()}
			}
			index++
			if index >= from && !yield(item.entry(index, o.Sender), nil) {
				return
			}
		}
	}
}

func (l listed) entry(index int, sender string) stix.Entry {
	if l.rejection != nil {
		return stix.Entry{Index: index, Rejection: l.rejection}
	}
	return stix.Entry{
		Index: index, Recoded: l.recoded, Warning: l.warning, Fingerprint: l.fingerprint(sender),
		Make: func() *stix.Object { return finished(l.indicator(sender)) },
	}
}

func (l listed) indicator(sender string) author.Object {
	date := l.date
	if date.IsZero() {
		date = dateless
	}
	return author.Indicator(author.ID("indicator", sender, l.Text), date, l.Value).With("labels", l.tags).Marked(l.level)
}

func (l listed) fingerprint(sender string) int64 {
	text := binary.BigEndian.AppendUint64(make([]byte, 0, 256), uint64(l.date.UnixMicro()))
	text = append(append(text, byte(l.level)), sender...)
	text = append(append(text, 0), l.Text...)
	for _, tag := range l.tags {
		text = append(append(text, 0), tag...)
	}
	return int64(xxh3.Hash(text))
}

// finished reads back an object that this package has written.
func finished(o author.Object) *stix.Object {
	object, err := stix.Parse(o.JSON())
	if err != nil {
		panic("feed: wrote an object that cannot be ingested: " + err.Error())
	}
	return object
}
