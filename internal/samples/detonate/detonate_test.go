package detonate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

func sampleOf(t *testing.T, name, content string) Sample {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Sample{Path: path, Name: name}
}

func paths(b Behaviour) (names []string) {
	for _, file := range b.Files {
		names = append(names, file.Path)
	}
	return names
}

// checkStorable fails unless b keeps the promises of its type.
func checkStorable(t *testing.T, b Behaviour) {
	t.Helper()
	if _, err := json.Marshal(b); err != nil { // refuses invalid UTF-8
		t.Fatal(err)
	}
	texts := append(append(append(paths(b), b.Domains...), b.Signatures...), b.Warnings...)
	for _, p := range b.Processes {
		texts = append(texts, p.Image, p.CommandLine)
	}
	for _, text := range texts {
		if len(text) > maxText || strings.Contains(text, "\x00") {
			t.Errorf("unfit to store: %q", text)
		}
	}
	if max(len(b.Processes), len(b.Files), len(b.Connections), len(b.Domains), len(b.Signatures), len(b.Warnings)) > maxItems {
		t.Error("a list is too long")
	}
}

func TestBehaviourKeepsItsStoredForm(t *testing.T) {
	const want = `{"sandbox":"cape","processes":[{"pid":2,"parent_pid":1,"image":"i","command_line":"c"}],` +
		`"files":[{"path":"p","sha256":"s","size":3}],"connections":[{"protocol":"tcp","address":"::1","port":9}],` +
		`"domains":[],"techniques":[],"signatures":[],"malicious":false,"network_isolation":false,` +
		`"evasion_observed":false,"stopped":"","warnings":[]}`
	got, err := json.Marshal(Behaviour{
		Sandbox: "cape", Processes: []Process{{2, 1, "i", "c"}}, Files: []File{{"p", "s", 3}},
		Connections: []Connection{{"tcp", "::1", 9}},
	})
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestFileNameIsPlain(t *testing.T) {
	for name, want := range map[string]string{
		"": "sample", "a/..": "sample", "../../etc/passwd": "passwd", " счёт\r\n\".doc ": "_______.doc",
		strings.Repeat("a", 300) + ".exe": strings.Repeat("a", 96) + ".exe",
	} {
		if got := (Sample{Name: name}).fileName(); got != want {
			t.Errorf("fileName(%q) = %q, want %q", name, got, want)
		}
	}
}
