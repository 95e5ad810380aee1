package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
)

// run returns the output of a reference program.
func run(t *testing.T, dir, line string) []byte {
	t.Helper()
	words := strings.Fields(line)
	if _, err := exec.LookPath(words[0]); err != nil {
		t.Skipf("%s is not installed", words[0])
	}
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Env = dir, []string{"LC_ALL=C.UTF-8", "PATH=" + os.Getenv("PATH")}
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return out
}

func noise(n int) string {
	p := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(p)
	return string(p)
}

// packed runs a line that packs the folder "in" to a.zip, whatever the format, or else to its output.
func packed(t *testing.T, line string, files map[string]string) []byte {
	t.Helper()
	dir := t.TempDir()
	err := errors.Join(os.MkdirAll(filepath.Join(dir, "in", "folder"), 0o700),
		os.Symlink("folder", filepath.Join(dir, "in", "link")))
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
	out := run(t, dir, line)
	if data, err := os.ReadFile(filepath.Join(dir, "a.zip")); err == nil {
		return data
	}
	return out
}

func TestOpensWhatRealProgramsPack(t *testing.T) {
	files := map[string]string{
		"in/text": strings.Repeat("harmless ", 20_000), "in/folder/größe 样本": noise(70_001), "in/empty": "",
	}
	lines := []string{
		"zip -ry a.zip in", "zip -ry -fz a.zip in", "zip -ry -P infected a.zip in", "zip -ry -0 -P infected a.zip in",
		"7zz a -snl -pinfected -mem=ZipCrypto a.zip in", "7zz a -snl -mm=Deflate64 a.zip in",
		"zip -qry -P infected - in -x in/link", // some builds of zip cannot write a link to a pipe
	}
	for _, bits := range []string{"128", "192", "256"} {
		for _, method := range []string{"Copy", "Deflate", "Deflate64"} {
			lines = append(lines, "7zz a -snl -pinfected -mem=AES"+bits+" -mm="+method+" a.zip in")
		}
	}
	for _, line := range lines {
		t.Run(line, func(t *testing.T) {
			data := packed(t, line, files)
			budget := Budget{Members: 3, Bytes: 250_002}
			got, faults := unpackAll(data, &budget, "wrong", "", "infected")
			if !maps.Equal(got, files) || len(faults) > 0 || budget != (Budget{Bytes: 1}) || !isPlain(data) {
				t.Errorf("got %d files and %v, leaving %+v", len(got), faults, budget)
			}
			if strings.Contains(line, "infected") {
				got, faults := unpackAll(data, ample(), "wrong")
				want := map[string]error{"in/text": ErrEncrypted, "in/folder/größe 样本": ErrEncrypted, "in/empty": ErrEncrypted}
				// See TestAnEmptyMemberCannotDisproveAPassword.
				if text, opened := got["in/empty"]; opened && text == "" {
					delete(want, "in/empty")
				}
				expect(t, faults, want)
			}
		})
	}
}

func TestDeflate64ReachesBeyondDeflate(t *testing.T) {
	// The repeats are more than 32 KiB apart.
	files := map[string]string{"in/a": strings.Repeat(noise(60_000), 5)}
	data := packed(t, "7zz a -mm=Deflate64 a.zip in/a", files)
	if expectFiles(t, data, files); len(data) > 70_000 {
		t.Errorf("%d bytes: the long distances were not used", len(data))
	}
}

// wrongPasswords returns so many that some thirty pass ZipCrypto's check byte.
func wrongPasswords() []string {
	wrong := make([]string, 8192)
	for i := range wrong {
		wrong[i] = fmt.Sprint("wrong", i)
	}
	return wrong
}

// Past the check byte there is nothing to decrypt, so any password gives the true content.
func TestAnEmptyMemberCannotDisproveAPassword(t *testing.T) {
	files := map[string]string{"in/empty": ""}
	expectFiles(t, packed(t, "zip -0 -P infected a.zip in/empty", files), files, wrongPasswords()...)
}

func TestCheckByteFoolsNobody(t *testing.T) {
	files := map[string]string{"in/a": strings.Repeat("harmless ", 50)}
	wrong := wrongPasswords()
	for _, level := range []string{"-0", "-9"} {
		data := packed(t, "zip -P infected a.zip in/a "+level, files)
		if got, faults := unpackAll(data, ample(), append(wrong, "infected")...); !maps.Equal(got, files) {
			t.Errorf("%s: %v", level, faults)
		}
		_, faults := unpackAll(data, ample(), wrong...)
		expect(t, faults, map[string]error{"in/a": ErrEncrypted})
	}
}

func TestAESIsVerified(t *testing.T) {
	text := strings.Repeat("harmless ", 50)
	data := packed(t, "7zz a -pinfected -mem=AES256 a.zip in/a", map[string]string{"in/a": text})
	record := bytes.LastIndex(data, []byte(entryMagic))
	check := func(want map[string]error) {
		t.Helper()
		_, faults := unpackAll(data, ample(), "infected")
		expect(t, faults, want)
	}
	data[record-1] ^= 1 // in the authentication code
	check(map[string]error{"in/a": ErrDamaged})
	data[record-1] ^= 1

	// 7-Zip writes AE-2. AE-1 differs by its version and by having a CRC.
	data[bytes.LastIndex(data, []byte("\x02\x00AE"))] = 1
	check(map[string]error{"in/a": ErrDamaged})
	plain := build(t, "a", text)
	copy(data[record+16:], plain[bytes.LastIndex(plain, []byte(entryMagic))+16:][:4])
	check(nil)
}

func TestUnsupportedMethod(t *testing.T) {
	data := packed(t, "7zz a -mm=LZMA a.zip in/a", map[string]string{"in/a": strings.Repeat("a", 999)})
	_, faults := unpackAll(data, ample())
	expect(t, faults, map[string]error{"in/a": ErrMethod})
}

func TestRealProgramsOpenWhatWeWrite(t *testing.T) {
	for _, text := range []string{"", "harmless", noise(300_000)} {
		var out bytes.Buffer
		dir := t.TempDir()
		err := WriteProtected(&out, `..\../größe.exe`, strings.NewReader(text), "infected")
		if err = errors.Join(err, os.WriteFile(filepath.Join(dir, "a.zip"), out.Bytes(), 0o600)); err != nil {
			t.Fatal(err)
		}
		if got, faults := unpackAll(out.Bytes(), ample(), "infected"); !maps.Equal(got, map[string]string{"größe.exe": text}) {
			t.Errorf("our own reader: %v", faults)
		}
		for _, line := range []string{"unzip -p -P infected a.zip größe.exe", "7zz e -so -pinfected a.zip größe.exe"} {
			if got := run(t, dir, line); string(got) != text {
				t.Errorf("%s gave %d of %d bytes", line, len(got), len(text))
			}
		}
	}
	if err := WriteProtected(io.Discard, "a", iotest.ErrReader(os.ErrClosed), "infected"); !errors.Is(err, os.ErrClosed) {
		t.Errorf("failing content: %v", err)
	}
}
