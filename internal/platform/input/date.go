package input

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// DateOrder says how a column writes dates such as 01/02/2026.
type DateOrder int

// The orders.
const (
	EitherOrder DateOrder = iota
	DayFirst
	MonthFirst
)

// Why [Date] fails.
var (
	ErrNoDate        = errors.New("its date cannot be read")
	ErrAmbiguousDate = errors.New("its date does not show whether the day or the month comes first")
)

var (
	// dayAndMonth has the groups first number, separator, second number, and the year with all that follows.
	dayAndMonth = regexp.MustCompile(`^(\d\d?)([-/.])(\d\d?)[-/.](\d\d.*)$`)
	clockForm   = regexp.MustCompile(`^(.+?),?[ T](\d\d?:\d\d.*)$`)
)

// Date reads a date or a time as feeds, logs and spreadsheets write them. Without a zone it is in UTC.
func Date(cell string, order DateOrder) (time.Time, error) {
	if t, err := Time("date", cell); err == nil {
		return t, nil
	}
	if !strings.ContainsAny(cell, "0123456789") {
		return time.Time{}, ErrNoDate
	}
	if number, err := strconv.ParseFloat(cell, 64); err == nil {
		return dateOfNumber(number)
	}
	m := dayAndMonth.FindStringSubmatch(cell)
	if m == nil {
		return parseDate(cell)
	}
	asDay, errDay := parseDate(m[3] + "/" + m[1] + "/" + m[4])
	asMonth, errMonth := parseDate(m[1] + "/" + m[3] + "/" + m[4])
	switch {
	case order == DayFirst, order == EitherOrder && (errMonth != nil || m[2] == "." || asDay.Equal(asMonth)):
		return asDay, errDay
	case order == MonthFirst, errDay != nil:
		return asMonth, errMonth
	}
	return time.Time{}, ErrAmbiguousDate
}

func parseDate(text string) (time.Time, error) {
	clocks := []string{""}
	if m := clockForm.FindStringSubmatch(text); m != nil {
		text = m[1] + " " + strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(m[2]), " UTC"), " GMT")
		clocks = []string{" 15:04:05", " 15:04", " 3:04:05 PM", " 3:04 PM", " 15:04:05 -0700", " 15:04:05Z07:00"}
	}
	for _, day := range []string{
		"1/2/2006", "1/2/06", "2006/1/2", "2006-1-2", "2006.1.2", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "Mon, 2 Jan 2006",
	} {
		for _, clock := range clocks {
			if t, err := time.Parse(day+clock, text); err == nil {
				return t.UTC(), nil
			}
		}
	}
	return time.Time{}, ErrNoDate
}

// dateOfNumber tells a spreadsheet's days, 20260131, Unix seconds and milliseconds apart by their size.
func dateOfNumber(n float64) (time.Time, error) {
	const spreadsheetDaysTo1970, secondsInDay = 25569, 24 * 60 * 60
	switch {
	case n >= 36526 && n < 73051: // 2000 to 2099
		return time.Unix(int64((n-spreadsheetDaysTo1970)*secondsInDay+0.5), 0).UTC(), nil
	case n >= 1e9 && n < 4e9:
		return time.Unix(int64(n), 0).UTC(), nil
	case n >= 1e12 && n < 4e12:
		return time.UnixMilli(int64(n)).UTC(), nil
	case n >= 19700101 && n <= 20991231:
		if t, err := time.Parse("20060102", strconv.Itoa(int(n))); err == nil {
			return t, nil
		}
	}
	return time.Time{}, ErrNoDate
}
