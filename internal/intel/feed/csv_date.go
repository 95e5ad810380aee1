package feed

import (
	"errors"
	"strconv"

	"github.com/custody/custody/internal/platform/input"
)

// orderOf goes by the dates in a column that can be read in one way only.
func orderOf(rows []row, column int) input.DateOrder {
	var days, months bool
	for _, r := range rows {
		_, errDay := input.Date(r.cell(column), input.DayFirst)
		_, errMonth := input.Date(r.cell(column), input.MonthFirst)
		days, months = days || (errDay == nil && errMonth != nil), months || (errDay != nil && errMonth == nil)
	}
	switch {
	case days == months:
		return input.EitherOrder
	case days:
		return input.DayFirst
	}
	return input.MonthFirst
}

func isDate(cell string) bool {
	_, err := input.Date(cell, input.EitherOrder)
	return !errors.Is(err, input.ErrNoDate)
}

func isNumber(cell string) bool {
	_, err := strconv.ParseFloat(cell, 64)
	return err == nil
}
