package static

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/custody/custody/internal/samples/static/capa"
)

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(data)
	return data
}

func parsed(data []byte) *findings {
	p := newFindings(data)
	p.read()
	return p
}

func assembled() map[string][]byte {
	code := bytes.Repeat([]byte{0x90, 0xc3}, 32)
	return map[string][]byte{
		"pe": assemblePE(".text", code), "elf": assembleELF(code), "macho": assembleMachO(),
		"universal": assembleUniversal(assembleMachO()),
	}
}

func TestPEImportsByOrdinalAreNamed(t *testing.T) {
	same(t, "imports", parsed(assembled()["pe"]).imports, map[string][]string{
		"KERNEL32.dll": {"Sleep", "ord7"}, "WSOCK32.DLL": {"connect", "ord9999"}, "OLEAUT32.dll": {"SysAllocString"},
		"winspool.drv": {"ord4"},
	})
}

func TestDelayLoadedImportsCountForAllButTheImphash(t *testing.T) {
	rules, _ := capa.Load("")
	plain := examine(assembled()["pe"], depthFull, rules)
	for _, base := range []uint32{0, 0x400000} {
		got := examine(withDelayImports(assembled()["pe"], base), depthFull, rules)
		want := []string{"InternetOpenA", "InternetOpenUrlA"}
		same(t, "delayed", got.DelayImports, map[string][]string{"WININET.dll": want})
		same(t, "imports, imphash and warnings", []any{got.Imports["WININET.dll"], got.Imphash, got.Warnings},
			[]any{want, plain.Imphash, plain.Warnings})
		if len(got.Capabilities) <= len(plain.Capabilities) {
			t.Errorf("no new capability in %v", got.Capabilities)
		}
	}
}

func TestRulesSeeShorterStringsThanAreCounted(t *testing.T) {
	got := findStrings([]byte("abc\xffPOST\xff" + wide("runas") + "\xfflonger"))
	same(t, "strings", []any{got.kept, got.asciiCount, got.utf16Count}, []any{[]string{"longer", "runas", "POST"}, 1, 0})
}

func TestELFOfAnotherClassAndByteOrder(t *testing.T) {
	data := assembled()["elf"]
	p := parsed(data)
	same(t, "whole", []any{p.format, p.architecture, p.imports, p.exports, p.warnings},
		[]any{FormatELF32, "mips", map[string][]string{"*": {"puts"}}, []string{"greet"}, []string{}})

	p = parsed(data[:len(data)-100])
	same(t, "without its section table", []any{p.architecture, p.entryPoint, p.sections},
		[]any{"mips", uint64(0x200), []Section{{"LOAD0", 64, 64, 1, []string{"read", "execute"}}}})
}

func TestMachO(t *testing.T) {
	for _, name := range []string{"macho", "universal"} {
		p := parsed(assembled()[name])
		same(t, name+" header", []any{
			p.format, p.architecture, p.entryPoint, p.warnings,
		}, []any{FormatMachO, "arm64", uint64(0x100000200), []string{}})
		same(t, name+" sections", p.sections, []Section{
			{"__text", 4, 4, 2, []string{"read", "execute"}}, {"__bss", 1 << 20, 0, 0, []string{"read"}},
		})
		same(t, name+" imports", p.imports, map[string][]string{"libSystem.dylib": {"puts"}, "libz.dylib": {"deflate"}})
		same(t, name+" exports", p.exports, []string{"main"})
	}
	same(t, "a Java class", parsed([]byte("\xca\xfe\xba\xbe\x00\x00\x00\x41")).format, FormatUnknown)
}

func TestPacked(t *testing.T) {
	stripped := assembleELF(noise(4096))
	for name, c := range map[string]struct {
		data []byte
		want bool
	}{
		"plain code":             {assembled()["pe"], false},
		"noise outside the code": {append(assembled()["pe"], noise(1<<16)...), false},
		"noise as code":          {assemblePE(".text", noise(4096)), true},
		"a packer's name":        {assemblePE("UPX1", []byte{0xc3}), true},
		"noise in a segment":     {stripped[:len(stripped)-160], true},
	} {
		same(t, name, isPacked(parsed(c.data).sections), c.want)
	}
}

func wide(s string) string { return strings.Join(strings.Split(s, ""), "\x00") + "\x00" }

func TestStrings(t *testing.T) {
	data := strings.Join([]string{
		"short", "see https://b.example/a?x=1, or \"ftp://a.example\".", "gluedhttp://192.0.2.7:80/",
		"https://b.example/a?x=1", "http:// only",
		"1.3.6.1.4.1 999.1.1.1 at 198.51.100.1.", `reg add "HKLM\Software\Toy Maker" /f`, `C:\Software\no`,
		wide(`SOFTWARE\Microsoft\Windows\CurrentVersion\Run`), wide("http://wide.example"), wide("short"),
	}, "\xff")
	same(t, "summary", findStrings([]byte(data)).summary(), StringsSummary{
		ASCIICount: 7, UTF16Count: 2,
		URLs:         []string{"ftp://a.example", "http://192.0.2.7:80/", "http://wide.example", "https://b.example/a?x=1"},
		IPs:          []string{"192.0.2.7", "198.51.100.1"},
		RegistryKeys: []string{`HKLM\Software\Toy Maker`, `SOFTWARE\Microsoft\Windows\CurrentVersion\Run`},
	})
}

func TestAVersionIsNoAddress(t *testing.T) {
	resource := "\x01\x00" + wide("FileVersion") + "\x00\x00\x00\x00" + wide("1.1.0.14") + "\x00\x00"
	for text, want := range map[string][]string{
		resource:                                            {},
		resource + "\x081.1.0.14\x00":                       {},
		resource + wide("192.0.2.7"):                        {"192.0.2.7"},
		resource + "\xffhttp://1.1.0.14/gate":               {"1.1.0.14"},
		`<assemblyIdentity name="Toy" version="1.1.0.14"/>`: {},
		`<bindingRedirect oldVersion='1.0.0.0-1.1.0.13' newVersion='1.1.0.14'`: {},
		wide("Toy, Version=1.1.0.14, Culture=neutral"):                         {},
		`{"version": "1.1.0.14", "server": "192.0.2.7"}`:                       {"192.0.2.7"},
		"Toy v1.1.0.14 Chrome/120.0.0.0 srv192.0.2.7":                          {"192.0.2.7"},
		"1.1.0.14": {"1.1.0.14"},
	} {
		same(t, text, findStrings([]byte(text)).summary().IPs, want)
	}
}

func TestAListKeepsItsFirstInOrder(t *testing.T) {
	var data []byte
	for i := 9999; i >= 0; i-- {
		data = fmt.Appendf(data, "http://%04d.example\n", i)
	}
	urls := findStrings(data).summary().URLs
	same(t, "count and ends", []any{len(urls), urls[0], urls[len(urls)-1]}, []any{
		1024, "http://0000.example", "http://1023.example",
	})
}

// wellFormed checks what the package promises of any file's Report.
func wellFormed(t *testing.T, r Report) {
	t.Helper()
	if _, err := json.Marshal(r); err != nil {
		t.Fatal(err)
	}
	texts := slices.Concat(r.Exports, r.Warnings, r.Strings.URLs, r.Strings.IPs, r.Strings.RegistryKeys)
	for library, functions := range r.Imports {
		texts = append(append(texts, library), functions...)
	}
	for _, s := range r.Sections {
		texts = append(texts, s.Name)
	}
	for _, s := range texts {
		if !utf8.ValidString(s) || strings.Contains(s, "\x00") || strings.Contains(s, "runtime error") {
			t.Errorf("the report holds %q", s)
		}
	}
	if r.SSDeep == "" || r.Imports == nil || r.Exports == nil || r.Sections == nil || r.Capabilities == nil || r.Warnings == nil {
		t.Errorf("a part is missing: %+v", r)
	}
	if r.FileFormat == FormatUnknown && len(r.Warnings) == 0 {
		t.Error("an unknown format has no warning")
	}
}

func TestEveryTruncationIsWarnedOf(t *testing.T) {
	for name, data := range assembled() {
		for size := range data {
			if len(parsed(data[:size]).warnings) == 0 {
				t.Fatalf("%s cut at %d of %d has no warning", name, size, len(data))
			}
		}
	}
}

func TestOverlappingSectionsCostNoMoreThanTheFileTwice(t *testing.T) {
	p := newFindings(noise(1 << 16))
	for range 2 * maxSections {
		p.addSection(Section{RawSize: 1 << 16}, 0, access{execute: true})
	}
	same(t, "sections, code and warnings", []int{
		len(p.sections), len(slices.Concat(p.code...)), len(p.warnings),
	}, []int{maxSections, 2 << 16, 2})
}

func fuzzFormat(f *testing.F, seeds ...string) {
	rules, _ := capa.Load("")
	for _, name := range seeds {
		data := assembled()[name]
		f.Add(data)
		f.Add(data[:len(data)/2])
	}
	f.Fuzz(func(t *testing.T, data []byte) { wellFormed(t, examine(data, depthFull, rules)) })
}

func FuzzPE(f *testing.F)    { fuzzFormat(f, "pe") }
func FuzzELF(f *testing.F)   { fuzzFormat(f, "elf") }
func FuzzMachO(f *testing.F) { fuzzFormat(f, "macho", "universal") }

func FuzzStrings(f *testing.F) {
	for _, seed := range []string{
		"", "sixsix", "\x01" + wide("sixsix"), `http://a.example 192.0.2.1 HKCU\a`, "://...\\", string(noise(4096)),
	} {
		f.Add([]byte(seed))
	}
	narrow, utf16 := regexp.MustCompile(`[\t -~]{6,}`), regexp.MustCompile(`(?:[\t -~]\x00){6,}`)
	f.Fuzz(func(t *testing.T, data []byte) {
		got := findStrings(data).summary()
		same(t, "counts", []int{got.ASCIICount, got.UTF16Count}, []int{
			len(narrow.FindAll(data, -1)), len(utf16.FindAll(data, -1)),
		})
	})
}
