package main

import (
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
)

func TestRetentionIsReadInDaysOrAsADuration(t *testing.T) {
	for typed, want := range map[string]time.Duration{
		"30d": 720 * time.Hour, " 1.5D ": 36 * time.Hour, "90m": 90 * time.Minute, "0": 0, "0d": 0, "36500d": 876000 * time.Hour,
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

func TestEachRetentionsHelpSaysThatZeroMeansOtherwiseInTheOther(t *testing.T) {
	help := map[string]string{}
	for _, flag := range kong.Must(&serveCommand{}).Model.Flags {
		help[flag.Name] = flag.Help
	}
	for name, want := range map[string]string{
		"log-retention":    "as soon as they are matched, unlike --sample-retention 0",
		"sample-retention": "for ever, unlike --log-retention 0",
	} {
		if !strings.Contains(help[name], want) {
			t.Errorf("--%s: want %q in %q", name, want, help[name])
		}
	}
}
