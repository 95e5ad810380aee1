package static

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/custody/custody/internal/platform/isolate"
	"github.com/custody/custody/internal/samples/static/capa"
)

// fatalSize is the length of a file that stands for one which kills a parser.
const fatalSize = 77_777

func TestMain(m *testing.M) {
	isolate.Main(map[string]isolate.Handler{Task: func(setup []byte) (isolate.Serve, error) {
		serve, err := Handler()(setup)
		return func(r isolate.Request) ([]byte, error) {
			if info, err := r.File.Stat(); err == nil && info.Size() == fatalSize && depth(r.Body) == depthFull {
				panic("a parser's bug")
			}
			return serve(r)
		}, err
	}})
	os.Exit(m.Run())
}

func newAnalyser(t *testing.T) *Analyser {
	t.Helper()
	return newAnalyserWith(t, Options{})
}

func newAnalyserWith(t *testing.T, o Options) *Analyser {
	t.Helper()
	analyser, err := NewAnalyser(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(analyser.Close)
	return analyser
}

func writeFile(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sample")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func analyse(t *testing.T, a *Analyser, data []byte) Report {
	t.Helper()
	report, err := a.Analyse(t.Context(), writeFile(t, data))
	if err != nil {
		t.Fatal(err)
	}
	wellFormed(t, report)
	return report
}

func TestAReportCrossesFromTheChildWhole(t *testing.T) {
	data := assemblePE(".text", noise(4096))
	rules, _ := capa.Load("")
	got := analyse(t, newAnalyser(t), data)
	same(t, "report", got, examine(data, depthFull, rules))
	if got.Sketches.Byte == nil || got.Sketches.Opcode == nil {
		t.Errorf("sketches: %v", got.Sketches)
	}
}

func TestAnEmptyFile(t *testing.T) {
	got := analyse(t, newAnalyser(t), nil)
	same(t, "report", []any{got.FileFormat, got.OverallEntropy, got.SSDeep, got.TLSH}, []any{FormatUnknown, 0.0, "3::", ""})
}

func TestWhatCannotBeReadIsAnError(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent")
	if _, err := NewAnalyser(Options{CapaRules: absent}); err == nil {
		t.Error("a missing folder of rules was accepted")
	}
	for _, path := range []string{absent, t.TempDir()} {
		if _, err := newAnalyser(t).Analyse(t.Context(), path); err == nil {
			t.Errorf("%s was analysed", path)
		}
	}
}

func TestTheOperatorsRulesReachTheChild(t *testing.T) {
	const rule = `rule:
  meta:
    name: nap on Windows
    namespace: test/nap
    scopes: {static: file, dynamic: file}
  features:
    - and:
      - os: windows
      - arch: i386
      - import: kernel32.Sleep
      - export: Greet
      - section: .text
      - string: winspool.drv
`
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "nap.yml"), []byte(rule), 0o600); err != nil {
		t.Fatal(err)
	}
	got := analyse(t, newAnalyserWith(t, Options{CapaRules: folder}), assembled()["pe"])
	if !slices.ContainsFunc(got.Capabilities, func(m capa.Match) bool { return m.Rule == "nap on Windows" }) {
		t.Errorf("capabilities: %v", got.Capabilities)
	}
}

func TestAFileThatKillsItsParserKeepsHashesAndStrings(t *testing.T) {
	data := slices.Concat(assembled()["pe"], []byte("\x00http://a.example\x00"), noise(fatalSize))[:fatalSize]
	got := analyse(t, newAnalyser(t), data)
	same(t, "report", []any{got.SSDeep, got.OverallEntropy, got.Strings.URLs}, []any{
		ssdeep(data), entropy(data), []string{"http://a.example"},
	})
	if len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], "a parser's bug") || got.Sketches.Byte == nil {
		t.Errorf("warnings %q, sketches %v", got.Warnings, got.Sketches)
	}
}

func TestGarbledProgramsGiveReports(t *testing.T) {
	analyser := newAnalyser(t)
	programs := assembled()
	for _, path := range []string{"/usr/bin/true", "/usr/share/nsis/Plugins/amd64-unicode/System.dll"} {
		if data, err := os.ReadFile(path); err == nil {
			programs[path] = data
		}
	}
	for name, data := range programs {
		t.Run(filepath.Base(name), func(t *testing.T) {
			if got := analyse(t, analyser, data[:len(data)/2]); len(got.Warnings) == 0 || got.FileFormat == FormatUnknown {
				t.Errorf("half of it is %s, with warnings %q", got.FileFormat, got.Warnings)
			}
			random := rand.New(rand.NewPCG(1, 2))
			for range 60 {
				garbled := bytes.Clone(data)
				for range 6 {
					// Headers are at the start, ELF's section table at the end, and other tables anywhere.
					near := random.IntN(512)
					for _, at := range []int{near, len(data) - 1 - near, random.IntN(len(data))} {
						garbled[at] = byte(random.Uint32())
					}
				}
				analyse(t, analyser, garbled)
			}
		})
	}
}

func TestAFileOf128MiBIsWithinTheLimits(t *testing.T) {
	if testing.Short() || raceDetector() {
		t.Skip("too slow for a short run, or for the race detector")
	}
	got := analyse(t, newAnalyser(t), assemblePE(".text", noise(128<<20-0x2000)))
	if got.FileFormat != FormatPE32 || !got.IsPacked || got.OverallEntropy < 7.99 || got.Sketches.Opcode == nil {
		t.Errorf("format %s, packed %t, entropy %f, warnings %q", got.FileFormat, got.IsPacked, got.OverallEntropy, got.Warnings)
	}
}

func raceDetector() bool {
	build, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
