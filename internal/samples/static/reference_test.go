package static

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// installed returns the regular files under the folders that start with magic and hold at most 4 MiB.
func installed(magic string, folders ...string) (paths []string) {
	for _, folder := range folders {
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, walkErr error) error {
			if walkErr == nil && entry.Type().IsRegular() && isSmallAndStarts(path, magic) {
				paths = append(paths, path)
			}
			return nil
		})
	}
	return paths
}

func isSmallAndStarts(path, magic string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(magic))
	_, _ = file.Read(start)
	info, err := file.Stat()
	return err == nil && info.Size() <= 4<<20 && string(start) == magic
}

func peFiles(t *testing.T) []string {
	if testing.Short() {
		t.Skip("too slow for a short run")
	}
	paths := installed("MZ", "/usr/share/nsis", "/usr/lib/python3/dist-packages/distlib", "/usr/i686-w64-mingw32/lib",
		"/usr/x86_64-w64-mingw32/lib")
	if len(paths) == 0 {
		t.Skip("no PE files: install nsis-common, python3-distlib and libz-mingw-w64")
	}
	t.Logf("%d PE files", len(paths))
	return paths
}

// elfFiles is an even sample of the system's programs, libraries and object files.
func elfFiles(t *testing.T) (paths []string) {
	if testing.Short() {
		t.Skip("too slow for a short run")
	}
	const sample = 200
	libraries, _ := filepath.Glob("/usr/lib/*-linux-gnu")
	all := installed("\x7fELF", append(libraries, "/usr/bin", "/usr/sbin")...)
	if len(all) < 2 {
		t.Skip("this system has no ELF files")
	}
	for i := range min(sample, len(all)) {
		paths = append(paths, all[i*len(all)/min(sample, len(all))])
	}
	t.Logf("%d of %d ELF files", len(paths), len(all))
	return paths
}

// reference runs a program that is taken to be right.
func reference(t *testing.T, program string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("the reference program %s is not installed", program)
	}
	var complaints bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env, cmd.Stderr = []string{"LC_ALL=C"}, &complaints
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v: %s", program, err, &complaints)
	}
	return string(output)
}

func analyseAll(t *testing.T, paths []string) map[string]Report {
	analyser := newAnalyser(t)
	reports := map[string]Report{}
	for _, path := range paths {
		report, err := analyser.Analyse(t.Context(), path)
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		reports[path] = report
	}
	return reports
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %.600s\nwant %.600s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func TestPEFilesAgreeWithTheReferences(t *testing.T) {
	reports := analyseAll(t, peFiles(t))
	t.Run("ssdeep", func(t *testing.T) { agreeWithSSDeep(t, reports) })
	t.Run("tlsh", func(t *testing.T) { agreeWithTLSH(t, reports) })
	t.Run("pefile", func(t *testing.T) { agreeWithPefile(t, reports) })
}

func TestELFFilesAgreeWithTheReferences(t *testing.T) {
	reports := analyseAll(t, elfFiles(t))
	t.Run("ssdeep", func(t *testing.T) { agreeWithSSDeep(t, reports) })
	t.Run("tlsh", func(t *testing.T) { agreeWithTLSH(t, reports) })
	t.Run("readelf", func(t *testing.T) { agreeWithReadelf(t, reports) })
}

func TestELFSymbolsAreFoundWithoutTheSectionTable(t *testing.T) {
	functions := func(p *findings) []string {
		return slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(p.imports))...)))
	}
	for _, path := range elfFiles(t) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		whole := parsed(data)
		for _, field := range elfSectionFields[whole.format] {
			clear(data[field[0]:field[1]])
		}
		stripped := parsed(data)
		same(t, path+" imports", functions(stripped), functions(whole))
		same(t, path+" exports", stripped.exports, whole.exports)
	}
}

func TestAnAssembledPEAgreesWithPefile(t *testing.T) {
	agreeWithPefile(t, analyseAll(t, []string{
		writeFile(t, assembled()["pe"]), writeFile(t, withDelayImports(assembled()["pe"], 0)),
		writeFile(t, withDelayImports(assembled()["pe"], 0x400000)),
	}))
}

func TestSSDeepAgreesAtItsEdges(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	reports := map[string]Report{}
	for _, size := range []int{0, 1, 6, 7, 8, 50, 191, 192, 193, 384, 385, 4096, 4097, 12288, 12289, 100_000} {
		noise := make([]byte, size)
		_, _ = random.Read(noise)
		for _, data := range [][]byte{
			noise, make([]byte, size), slices.Concat(noise, make([]byte, 9)), slices.Concat(noise, make([]byte, 20*size)),
			bytes.Repeat(noise[:min(size, 37)], 500),
		} {
			reports[writeFile(t, data)] = Report{SSDeep: ssdeep(data)}
		}
	}
	agreeWithSSDeep(t, reports)
}

func agreeWithSSDeep(t *testing.T, reports map[string]Report) {
	want := map[string]string{}
	for line := range strings.Lines(reference(t, "ssdeep", append([]string{"-l"}, slices.Collect(maps.Keys(reports))...)...)) {
		hash, path, _ := strings.Cut(line, ",")
		want[strings.Trim(path, "\"\n")] = hash
	}
	for path, report := range reports {
		same(t, path, report.SSDeep, want[path])
	}
}

func agreeWithTLSH(t *testing.T, reports map[string]Report) {
	// The program takes one file or one folder.
	folder := t.TempDir()
	copyOf := func(path string) string { return filepath.Join(folder, url.PathEscape(path)) }
	for path := range reports {
		data, err := os.ReadFile(path)
		if err := errors.Join(err, os.WriteFile(copyOf(path), data, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	want := map[string]string{}
	for line := range strings.Lines(reference(t, "tlsh", "-r", folder)) {
		if digest, path, found := strings.Cut(strings.TrimSpace(line), "\t"); found {
			want[path] = "T1" + strings.TrimPrefix(digest, "T1") // older versions print no prefix
		}
	}
	for path, report := range reports {
		same(t, path, report.TLSH, want[copyOf(path)])
	}
}

func agreeWithPefile(t *testing.T, reports map[string]Report) {
	const python = "/usr/bin/python3"
	if exec.Command(python, "-c", "import pefile").Run() != nil {
		t.Skip("the reference python3-pefile is not installed")
	}
	var references map[string]Report
	output := reference(t, python, append([]string{"testdata/pefile_report.py"}, slices.Collect(maps.Keys(reports))...)...)
	if err := json.Unmarshal([]byte(output), &references); err != nil {
		t.Fatal(err)
	}
	for path, got := range reports {
		want := references[path]
		same(t, path+" header", []any{got.FileFormat, got.Architecture, got.EntryPoint}, []any{
			want.FileFormat, want.Architecture, want.EntryPoint,
		})
		same(t, path+" claims", []string{got.CompileTime, got.Subsystem}, []string{want.CompileTime, want.Subsystem})
		same(t, path+" delay-loaded imports", got.DelayImports, want.DelayImports)
		same(t, path+" imphash", got.Imphash, want.Imphash)
		same(t, path+" imports", got.Imports, want.Imports)
		same(t, path+" exports", got.Exports, want.Exports)
		same(t, path+" warnings", got.Warnings, []string{})
		for i := range min(len(got.Sections), len(want.Sections)) {
			if math.Abs(got.Sections[i].Entropy-want.Sections[i].Entropy) < 1e-9 {
				want.Sections[i].Entropy = got.Sections[i].Entropy
			}
		}
		same(t, path+" sections", got.Sections, want.Sections)
	}
}

func agreeWithReadelf(t *testing.T, reports map[string]Report) {
	args := []string{"--wide", "--file-header", "--sections", "--dynamic", "--dyn-syms", "--version-info"}
	listings := map[string]string{}
	for part := range strings.SplitSeq(reference(t, "readelf", append(args, slices.Collect(maps.Keys(reports))...)...),
		"\nFile: ") {
		path, listing, _ := strings.Cut(part, "\n")
		listings[path] = listing
	}
	for path, got := range reports {
		want := readListing(listings[path])
		for i := range got.Sections {
			got.Sections[i].Entropy, got.Sections[i].VirtualSize = 0, 0
		}
		same(t, path+" header", []any{got.FileFormat, got.EntryPoint}, []any{want.FileFormat, want.EntryPoint})
		same(t, path+" sections", got.Sections, want.Sections)
		same(t, path+" imports", got.Imports, want.Imports)
		same(t, path+" exports", got.Exports, want.Exports[:min(len(want.Exports), maxExports)])
	}
}

var (
	listedHeader  = regexp.MustCompile(`(?s)Class: +(\w+).*?Entry point address: +0x(\w+)`)
	listedSection = regexp.MustCompile(`(?m)^  \[ *[1-9]\d*\] (\S+) +(.+?) +[0-9a-f]{8,16} [0-9a-f]+ ([0-9a-f]+) [0-9a-f]+ +([A-Za-z]*) `)
	listedNeeded  = regexp.MustCompile(`\(NEEDED\) +Shared library: \[(.+)\]`)
	listedVersion = regexp.MustCompile(`File: (\S+) +Cnt:|Flags: \w+ +Version: (\d+)`)
	listedSymbol  = regexp.MustCompile(`(?m) (?:GLOBAL|WEAK|UNIQUE|<OS specific>: 10) +\w+ +(?:\[\w+\] +)?(\w+) ([^@\n]+)\S*(?: \((\d+)\))?$`)
)

// readListing understands what readelf says of one file.
func readListing(listing string) Report {
	hex := func(s string) uint64 { n, _ := strconv.ParseUint(s, 16, 64); return n }
	r := Report{Imports: map[string][]string{}, Exports: []string{}}
	if m := listedHeader.FindStringSubmatch(listing); m != nil {
		r.FileFormat, r.EntryPoint = strings.ToLower(m[1]), hex(m[2])
	}
	for _, m := range listedSection.FindAllStringSubmatch(listing, -1) {
		has := func(flag string) bool { return strings.Contains(m[4], flag) }
		section := Section{Name: m[1], Flags: access{has("A"), has("W"), has("X")}.flags()}
		if m[2] != "NOBITS" {
			section.RawSize = hex(m[3])
		}
		r.Sections = append(r.Sections, section)
	}
	for _, m := range listedNeeded.FindAllStringSubmatch(listing, -1) {
		r.Imports[m[1]] = []string{}
	}
	library, libraries := "", map[string]string{"": anyLibrary}
	for _, m := range listedVersion.FindAllStringSubmatch(listing, -1) {
		if m[1] != "" {
			library = m[1]
		} else {
			libraries[m[2]] = library
		}
	}
	for _, m := range listedSymbol.FindAllStringSubmatch(listing, -1) {
		if section, name, version := m[1], m[2], m[3]; section == "UND" {
			r.Imports[libraries[version]] = append(r.Imports[libraries[version]], name)
		} else if section != "ABS" {
			r.Exports = append(r.Exports, name)
		}
	}
	return r
}
