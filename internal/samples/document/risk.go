package document

import (
	"bytes"
	"path"
	"strings"

	"github.com/custody/custody/internal/platform/lazy"
)

// checkRisk looks at the name and the first bytes of a file that is attached or embedded.
func (f *file) checkRisk(name string, content []byte) {
	// Windows drops the dots and spaces at the end of a name.
	extension := strings.ToLower(path.Ext(strings.TrimRight(name, ". ")))
	switch {
	case runsWhenOpened().MatchString(extension):
		f.find(RiskyAttachment, "%s", excerpt(name))
	case strings.ContainsRune(name, '\u202e'):
		f.find(RiskyAttachment, "%+q is written to show another extension", excerpt(name))
	case bytes.HasPrefix(content, []byte("MZ")) && bytes.Contains(content[:min(len(content), 4096)], []byte("PE\x00\x00")):
		f.find(RiskyAttachment, "%s is a Windows program", excerpt(name))
	}
}

// runsWhenOpened matches the extensions of programs, scripts, shortcuts and add-ins, and of the disk images that carry them.
var runsWhenOpened = lazy.Regexp(`^\.(?:exe|com|scr|pif|cpl|dll|msi|msp|msix|appx|appinstaller|application|appref-ms|` +
	`jar|jnlp|apk|bat|cmd|ps1|psm1|vb|vbs|vbe|js|jse|wsf|wsh|wsc|sct|hta|chm|msc|reg|inf|command|` +
	`lnk|url|scf|rdp|iqy|slk|library-ms|search-ms|settingcontent-ms|diagcab|xll|wll|xla|xlam|ppa|ppam|iso|img|vhd|vhdx)$`)
