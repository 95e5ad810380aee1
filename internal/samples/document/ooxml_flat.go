package document

import (
	"bytes"
	"encoding/base64"

	"github.com/custody/custody/internal/platform/lazy"
	"github.com/custody/custody/internal/samples/document/office"
)

const flatName = "the document"

// flatOffice matches the start of a document that is saved as one XML file: Flat OPC, or the XML of Office 2003.
var flatOffice = lazy.Regexp(`^\x{FEFF}?\s*(?:<\?xml[^>]*>\s*)?(?:<\?mso-application\s|<w:wordDocument\s|<pkg:package\s)`)

func isFlatOffice(data []byte) bool { return flatOffice().Match(data[:min(len(data), headBytes)]) }

func readFlatOffice(f *file) error {
	r := newPackageReader(f)
	err := r.readXML(flatName, f.data)
	r.addWorkbook(r.workbook)
	return err
}

// readEncodedPart takes a binary part of such a document.
func (r *packageReader) readEncodedPart(name string, encoded []byte) error {
	data, err := base64.StdEncoding.AppendDecode(nil, bytes.Join(bytes.Fields(encoded), nil))
	if err != nil {
		return err
	}
	if office.IsActiveMime(data) {
		return r.readActiveMime(name, data)
	}
	return r.readPart(name, bytes.NewReader(data))
}
