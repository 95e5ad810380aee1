package main

import (
	"testing"
	"time"
)

func TestRetentionIsReadInDaysOrAsADuration(t *testing.T) {
	for typed, want := range map[string]time.Duration{
		"30d": 720 * time.Hour, " 1.5D ": 36 * time.Hour, "90m": 90 * time.Minute, "0": 0, "0d": 0,
	} {
		var got retention
		if err := got.UnmarshalText([]byte(typed)); err != nil || time.Duration(got) != want {
			t.Errorf("%q gave %v and %v, want %v", typed, time.Duration(got), err, want)
		}
	}
	for _, typed := range []string{"", "30", "-1d", "d", "NaNd", "1e9d", "a month"} {
		if err := new(retention).UnmarshalText([]byte(typed)); err == nil {
			t.Errorf("%q was taken", typed)
		}
	}
}
