package document

import (
	"strings"
	"testing"

	"github.com/custody/custody/internal/testkit/documents"
)

func TestShortcuts(t *testing.T) {
	const system = `C:\Windows\System32\`
	lnk, runs := documents.Shortcut, []Code{RunsInterpreter}
	command := lnk(system+"CMD.EXE", strings.Repeat(" ", 400)+"/c echo ht^tps://a.example/x")
	for name, c := range map[string]struct {
		file []byte
		expectation
	}{
		"a padded command":   {command, expectation{links: []string{"https://a.example/x"}, codes: runs}},
		"a script":           {lnk(`D:\invoice.vbs`, ""), expectation{codes: runs}},
		"through a launcher": {lnk(system+"conhost.exe", "--headless powershell -c echo"), expectation{codes: runs}},
		"from a share": {lnk(system+"rundll32.exe", `\\a.example@80\x\a.dll,Start`),
			expectation{links: []string{"file://a.example/x/a.dll"}, codes: runs}},
		"an ordinary launcher": {lnk(system+"rundll32.exe", "shell32.dll,Control_RunDLL"), expectation{}},
		"a similar name":       {lnk(`C:\cmd\totalcmd.exe`, ""), expectation{}},
		"appended bytes":       {append(lnk(system+"notepad.exe", ""), "more"...), expectation{children: []string{"appended"}}},
		"cut short":            {command[:200], expectation{codes: []Code{RunsInterpreter, NotOpened}}},
	} {
		t.Run(name, func(t *testing.T) { c.check(t, Read(c.file)) })
	}
}

func TestTheCorpusOfShortcuts(t *testing.T) {
	targets := map[string]string{
		"Misc-local.file.env.lnk":    `%SystemRoot%\system32\WindowsPowerShell\v1.0\powershell.exe`,
		"Misc-remote.file.xp.lnk":    `\\ALS-FICHIERS3\QUALITÉ\Archives\Méthodologie WAS\Norme de développement JAVA.doc`,
		"Win7-Internet_Explorer.lnk": `C:\Program Files (x86)\Internet Explorer\iexplore.exe`,
		// These name an app, and no file.
		"Win7-Chess.lnk": "", "Win8.1-microsoft.onenoteim.lnk": "",
	}
	for name, data := range corpusFiles(t, "lnk") {
		got := Read(data)
		target, listed := targets[name]
		if got.Format != FormatLNK || listed && got.Facts["target"] != target || !listed && got.Facts["target"] == "" {
			t.Errorf("%s: the format is %q, and the facts %v", name, got.Format, got.Facts)
		}
		if len(got.Causes)+len(got.Children) > 0 || (len(got.Findings) > 0) != strings.HasSuffix(target, "powershell.exe") {
			t.Errorf("%s: the findings are %v, with %d children", name, got.Findings, len(got.Children))
		}
	}
}
