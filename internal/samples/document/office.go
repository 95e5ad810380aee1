package document

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/custody/custody/internal/platform/lazy"
	"github.com/custody/custody/internal/samples/document/office"
)

// This file says what matters in an Office document, whichever of the two containers it came in.

// maxOfficeBytes bounds what is unpacked to read one document. The files that it holds count against the upload instead.
const maxOfficeBytes = 256 << 20

const (
	officeTooLarge Cause = "it unpacks to more than is read of one document"
	officeCipher   Cause = "encrypted with a cipher that is not supported"
)

// partFailed records the error of one part, if there is one, so that the others are still read.
func (f *file) partFailed(part string, err error) {
	if err != nil {
		f.notOpened(part, officeCause(err))
	}
}

// officeCause gives a parser's error its [Cause], unless it is damage.
func officeCause(err error) error {
	switch {
	case errors.Is(err, office.ErrPassword):
		return Encrypted
	case errors.Is(err, office.ErrCipher):
		return officeCipher
	case errors.Is(err, office.ErrTooLarge):
		return officeTooLarge
	}
	return err
}

// embed takes a file that a document holds: its data, and then any rest that is still to be unpacked.
func (f *file) embed(name string, data []byte, rest ...io.Reader) {
	f.find(EmbeddedFile, "%s", name)
	f.checkRisk(name, data)
	f.hold(name, io.MultiReader(bytes.NewReader(data), io.MultiReader(rest...)))
}

func (f *file) addModule(module office.Module) {
	f.Macros = append(f.Macros, Macro{Module: module.Name, Source: module.Source})
	f.linksInCode(module.Source)
	for _, name := range module.Automatic() {
		f.find(AutoExec, "%s in %s", name, module.Name)
	}
}

// addWordText takes a text that has the marks of fields.
func (f *file) addWordText(text string) {
	shown, fields := office.Fields(text)
	for _, field := range fields {
		switch name, arguments := field.Words(); name {
		case "DDE", "DDEAUTO":
			f.addDDE(string(field))
		case "HYPERLINK":
			for _, argument := range arguments {
				f.link(argument)
			}
		case "INCLUDE", "INCLUDEPICTURE", "INCLUDETEXT", "IMPORT", "LINK":
			if i := slices.IndexFunc(arguments, isRemote); i >= 0 {
				f.addSource(name, arguments[i])
			}
		default:
			f.linksInCode(string(field))
		}
	}
	f.linksIn(shown)
}

func (f *file) addWorkbook(w office.Workbook) {
	for _, sheet := range w.MacroSheets {
		f.find(Excel4Macros, "the sheet %s", sheet)
	}
	// In a workbook without macros, such a name is only a name.
	if slices.ContainsFunc(f.Findings, func(found Finding) bool { return found.Code == Excel4Macros }) {
		for _, name := range w.Automatic {
			f.find(AutoExec, "the defined name %s", name)
		}
	}
	for _, command := range w.DDE {
		f.addDDE(command)
	}
	for _, source := range w.Sources {
		f.addSource("cells", source)
	}
	f.linksIn(strings.Join(w.Texts, "\n"))
}

func (f *file) addDDE(command string) {
	f.find(DDE, "%s", strings.TrimSpace(command))
	f.linksInCode(command)
}

// addTemplate finds nothing in a template on the author's own disk, which most documents have.
func (f *file) addTemplate(target string) {
	f.fact("template", target)
	if isRemote(target) {
		f.find(RemoteTemplate, "%s", target)
		f.link(target)
	}
}

// addSource notes content that a document loads from outside itself. Unlike a hyperlink, that takes no click.
func (f *file) addSource(what, target string) {
	if strings.TrimSpace(target) != "" {
		f.find(ExternalLink, "%s from %s", what, target)
		f.link(target)
	}
}

// addLinkedDocument is for a frame, a subdocument or a linked object. From another machine it is opened as a template
// would be, with whatever it runs. Only links to workbooks are common, as the data of charts and tables.
func (f *file) addLinkedDocument(what, target string) {
	f.addSource(what, target)
	if isRemote(target) && !linkedWorkbook().MatchString(target) {
		f.find(RemoteTemplate, "%s from %s", what, target)
	}
}

var (
	linkedWorkbook = lazy.Regexp(`(?i)^[^?#]*\.xls[xmb]?(?:!.*|\?web=1)?$`)
	uriScheme      = lazy.Regexp(`(?i)^\s*([a-z][a-z0-9+.-]+):[^\s]`)
)

// isRemote also holds for a URL that Office would hand to another program, and for one whose host is oddly spelt.
func isRemote(target string) bool {
	if !strings.ContainsAny(target, `:\`) && !strings.Contains(target, "//") {
		return false // as most are, the name of a part
	}
	scheme := uriScheme().FindStringSubmatch(target)
	return destination(target) != "" || scheme != nil && !strings.EqualFold(scheme[1], "file")
}
