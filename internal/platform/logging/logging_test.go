package logging_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"unicode"

	"github.com/custody/custody/internal/platform/logging"
)

const hostile = "a\nlevel=ERROR\r\x00\x1b[2J\x7f\u0085\u009b\u2028\"é"

func TestLevelNames(t *testing.T) {
	for level, name := range map[slog.Level]string{
		slog.LevelInfo: "INFO", logging.LevelNotice: "NOTICE", slog.LevelWarn: "WARNING", slog.LevelError: "ERROR",
	} {
		for format, want := range map[string]string{"text": " level=" + name + " ", "json": `"level":"` + name + `"`} {
			var out bytes.Buffer
			logging.New(&out, format).Log(t.Context(), level, "hello")
			if !strings.Contains(out.String(), want) {
				t.Errorf("want %s in %s", want, &out)
			}
		}
	}
}

func TestAnEntryIsOneLineWhateverItHolds(t *testing.T) {
	for _, format := range []string{"text", "json"} {
		var out bytes.Buffer
		logging.New(&out, format).WithGroup(hostile).Info(hostile, hostile, hostile,
			"error", errors.New(hostile), "bytes", []byte(hostile), "list", []string{hostile, "\xff"},
			"raw", json.RawMessage("{\n}"))
		line, ended := strings.CutSuffix(out.String(), "\n")
		if !ended || strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Errorf("%s: %q", format, &out)
		}
	}
}

func TestOffATerminalTheDefaultIsJSONThatReadsBack(t *testing.T) {
	var out bytes.Buffer
	logging.New(&out, "").Info(hostile)
	var entry struct{ Msg string }
	if err := json.Unmarshal(out.Bytes(), &entry); err != nil || entry.Msg != hostile {
		t.Errorf("got %q, %v", entry.Msg, err)
	}
}
