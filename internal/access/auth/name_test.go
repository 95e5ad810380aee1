package auth_test

import (
	"strings"
	"testing"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

func TestSpellingsOfOneNameFoldAlike(t *testing.T) {
	for want, spellings := range map[string][]string{
		"alice":    {"Alice", " ALICE\r\n", "\ufeffalice"},
		"zo\u00eb": {"ZO\u00cb", "Zoe\u0308"},
		"strasse":  {"Straße", "STRASSE"},
	} {
		for _, spelling := range spellings {
			if got := auth.FoldName(spelling); got != want {
				t.Errorf("Fold(%q) = %q, want %q", spelling, got, want)
			}
		}
	}
}

func TestCleanKeepsCaseAndScript(t *testing.T) {
	for typed, want := range map[string]string{
		" Pat O'Neil ": "Pat O'Neil", "Zoe\u0308": "Zo\u00eb", "山田": "山田", "علی\u200cرضا": "علی\u200cرضا",
	} {
		if got, err := auth.CleanName("name", typed); got != want || err != nil {
			t.Errorf("Clean(%q) = %q, %v, want %q", typed, got, err, want)
		}
	}
}

func TestCleanRefusesWhatCannotBeShown(t *testing.T) {
	for _, typed := range []string{
		"", " \t", "a\nb", "a\x00", "\xff", "ad\u200bmin", "a\u202eb", strings.Repeat("x", auth.MaxNameLength+1),
	} {
		_, err := auth.CleanName("username", typed)
		if fault.KindOf(err) != fault.KindInvalid || !strings.HasPrefix(fault.Message(err), "username ") {
			t.Errorf("Clean(%q) gave %v, want a fault that names the field", typed, err)
		}
	}
}
