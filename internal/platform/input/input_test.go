package input_test

import (
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

func wantRefusal(t *testing.T, sent string, err error, mention string) {
	t.Helper()
	if fault.KindOf(err) != fault.KindInvalid || !strings.Contains(fault.Message(err), mention) {
		t.Errorf("%q: got %v, want a refusal that mentions %q", sent, err, mention)
	}
}

func TestText(t *testing.T) {
	if err := input.Text("title", "O'Brien 標的\n"); err != nil {
		t.Error(err)
	}
	for _, sent := range []string{"a\x00b", "caf\xe9"} {
		wantRefusal(t, sent, input.Text("title", sent), "title")
	}
}

func TestEnum(t *testing.T) {
	if got, err := input.Enum("status", " In_Progress\n", "open", "in_progress"); got != "in_progress" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	_, err := input.Enum("status", "shut", "open", "closed")
	wantRefusal(t, "shut", err, "status must be one of open, closed")
}

func TestUUID(t *testing.T) {
	const id = "0b6f7c1e-5d2a-4c3b-9a8f-1e2d3c4b5a69"
	for _, sent := range []string{id, " " + strings.ToUpper(id) + "\t", "{" + id + "}"} {
		if got, err := input.UUID("id", sent); got != id || err != nil {
			t.Errorf("%q: got %q, %v", sent, got, err)
		}
	}
	for _, sent := range []string{"", id[1:], "x" + id + "x", "g" + id[1:]} {
		_, err := input.UUID("id", sent)
		wantRefusal(t, sent, err, "id")
	}
}

func TestBool(t *testing.T) {
	for sent, want := range map[string]bool{" TRUE ": true, "1": true, "Yes": true, "False": false, "0": false, "off": false} {
		if got, err := input.Bool("filed", sent); got != want || err != nil {
			t.Errorf("%q: got %v, %v", sent, got, err)
		}
	}
	_, err := input.Bool("filed", "maybe")
	wantRefusal(t, "maybe", err, "filed")
}

func TestTime(t *testing.T) {
	for sent, want := range map[string]string{
		"2026-01-31T09:30:00Z":               "2026-01-31T09:30:00Z",
		" 2026-01-31t09:30:00z ":             "2026-01-31T09:30:00Z",
		"2026-01-31T09:30:00":                "2026-01-31T09:30:00Z",
		"2026-01-31 09:30":                   "2026-01-31T09:30:00Z",
		"2026-01-31":                         "2026-01-31T00:00:00Z",
		"2026-01-31T09:30:00+02:00":          "2026-01-31T07:30:00Z",
		"2026-01-31T09:30:00.5 02:00":        "2026-01-31T07:30:00.5Z",
		"2026-01-31 09:30:00 -0530":          "2026-01-31T15:00:00Z",
		"2026-01-31 09:30:00+01":             "2026-01-31T08:30:00Z",
		"2026-01-31T09:30:00.1234567891234Z": "2026-01-31T09:30:00.123456789Z",
	} {
		if got, err := input.Time("since", sent); got.Format(time.RFC3339Nano) != want || err != nil {
			t.Errorf("%q: got %v, %v; want %s", sent, got, err, want)
		}
	}
	for _, sent := range []string{"", "yesterday", "2026-02-30", "2026-01-31T25:00:00Z", "2026-01-31T09:30:00+99:00"} {
		_, err := input.Time("since", sent)
		wantRefusal(t, sent, err, "since")
	}
}

func TestSize(t *testing.T) {
	for sent, want := range map[string]string{
		"256MiB": "256 MiB", " 1 gib ": "1 GiB", "4096": "4 KiB", "1536K": "1536 KiB", "1kB": "1000 B", "0": "0 B",
	} {
		var size, again input.Size
		if err := size.UnmarshalText([]byte(sent)); err != nil || size.String() != want {
			t.Errorf("%q: got %v, %v; want %s", sent, size, err, want)
		}
		if err := again.UnmarshalText([]byte(want)); err != nil || again != size {
			t.Errorf("%q reads back as %v, %v", want, again, err)
		}
	}
	for _, sent := range []string{"", "MiB", "-1", "1.5GiB", "1bb", "9999999999TiB"} {
		wantRefusal(t, sent, new(input.Size).UnmarshalText([]byte(sent)), "size")
	}
}
