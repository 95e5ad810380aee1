package document

import (
	"bytes"
	"slices"
	"strings"

	"github.com/custody/custody/internal/platform/lazy"
	"github.com/custody/custody/internal/samples/document/shortcut"
)

const interpreters = `cmd|powershell(?:_ise)?|pwsh|[wc]script|mshta|bash|wsl|pythonw?|node|autoit3|%comspec%`

var (
	interpreter = lazy.Regexp(`(?i)(?:^|[\\/"])(?:` + interpreters + `|powers~\d)(?:\.exe)?[\s."]*$`)
	// A launcher has ordinary uses, so it counts only if its arguments name an interpreter, a script or another machine.
	launcher = lazy.Regexp(`(?i)(?:^|[\\/"])(?:rundll32|regsvr32|conhost|forfiles|wmic|msiexec|certutil|bitsadmin|curl|` +
		`pcalua|schtasks|ssh|explorer)(?:\.exe)?[\s."]*$`)
	launched   = lazy.Regexp(`(?i)(?:^|[\s\\/"'=,])(?:` + interpreters + `)(?:\.exe)?(?:$|[\s"'/])|script:|https?://|\\\\\w`)
	scriptFile = lazy.Regexp(`(?i)\.(?:bat|cmd|vb[se]|jse?|wsf|hta)[\s."]*$`)
	shareName  = lazy.Regexp(`\\\\[\w.@-]+\\[^\s"',]*`)
)

func readShortcut(f *file) error {
	link, err := shortcut.Parse(f.data)
	// Padding is used to push the arguments out of the window in which Windows shows them.
	arguments := strings.TrimSpace(link.Arguments)
	for i, target := range link.Targets {
		if i == 0 {
			f.fact("target", target)
		}
		f.link(target)
	}
	if i := slices.IndexFunc(link.Targets, func(target string) bool { return runsInterpreter(target, arguments) }); i >= 0 {
		f.find(RunsInterpreter, "%s", excerpt(link.Targets[i]+" "+arguments))
	}
	f.fact("arguments", arguments)
	f.fact("icon", link.Icon)
	f.fact("working_directory", link.Directory)
	f.fact("description", link.Description)
	f.fact("machine", link.Machine)
	f.link(link.Icon)
	f.link(link.Directory)
	command := strings.ReplaceAll(arguments, "^", "") // cmd.exe drops them
	f.linksInCode(command)
	for _, share := range shareName().FindAllString(command, -1) {
		f.link(share)
	}
	if len(bytes.Trim(link.Appended, "\x00")) > 0 {
		f.hold("appended", bytes.NewReader(link.Appended))
	}
	return err
}

func runsInterpreter(target, arguments string) bool {
	return interpreter().MatchString(target) || scriptFile().MatchString(target) ||
		launcher().MatchString(target) && launched().MatchString(arguments)
}
