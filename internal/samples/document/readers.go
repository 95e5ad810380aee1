package document

import (
	"github.com/custody/custody/internal/samples/document/compound"
	"github.com/custody/custody/internal/samples/document/msg"
	"github.com/custody/custody/internal/samples/document/office"
	"github.com/custody/custody/internal/samples/document/shortcut"
)

// reader reads one format. Each has a file of its own, and a row in [readers].
type reader struct {
	format string
	// detect reports whether a file is in this format. It is given any bytes, or none.
	detect func(data []byte) bool
	// read adds what it finds. An error says why the rest of the file was not opened.
	read func(*file) error
}

// readers lists every format. The first that detects a file reads it.
func readers() []reader {
	return []reader{
		{FormatMSG, msg.Detect, readMSG},
		{FormatOOXML, isOOXML, readOOXML},
		{FormatOOXML, isFlatOffice, readFlatOffice},
		{FormatOLE, compound.Is, readOLE},
		{FormatOLE, office.IsActiveMime, readActiveMimeFile},
		{FormatArchive, isArchive, readArchive},
		{FormatLNK, shortcut.Detect, readShortcut},
		{FormatImage, isImage, readImage},
		{FormatEML, isEML, readEML},
		// These may begin with any bytes, so they come last.
		{FormatPDF, isPDF, readPDF},
		{FormatHTML, isHTML, readHTML},
		{FormatText, isTextWithLinks, readText},
	}
}
