package document

import (
	"bytes"
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/model"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"

	"github.com/custody/custody/internal/platform/lazy"
)

const (
	maxPDFStreamBytes = 64 << 20
	maxPDFObjects     = 500_000
)

// pdfHeader may follow up to 1,024 other bytes.
var pdfHeader = lazy.Regexp(`%PDF-\d`)

func isPDF(data []byte) bool {
	at := pdfHeader().FindIndex(data[:min(len(data), 1024+len("%PDF-1"))])
	return at != nil && (at[0] == 0 || bytes.Contains(data, []byte("endobj")))
}

func pdfConfiguration(password string) *model.Configuration {
	c := model.NewStatelessConfiguration()
	c.Offline = true
	c.UserPW, c.OwnerPW = password, password
	c.Limits.MaxDecodeBytes = maxPDFStreamBytes
	c.Limits.MaxImagePixels, c.Limits.MaxImageBytes = maxPixels, 4*maxPixels
	c.Limits.MaxObjectCount, c.Limits.MaxXRefEntries = maxPDFObjects, maxPDFObjects
	return c
}

// openPDF parses without validating: a viewer opens much that is not valid.
func openPDF(data []byte, passwords []string) (*model.Context, error) {
	for _, password := range append([]string{""}, passwords...) {
		document, err := pdfcpu.Read(context.Background(), bytes.NewReader(data), pdfConfiguration(password))
		// A password that the file's cipher cannot even take fails with another error.
		if err == nil || password == "" && !errors.Is(err, pdfcpu.ErrWrongPassword) {
			return document, err
		}
	}
	return nil, Encrypted
}

// isCutShort reports whether no trailer follows the last object. The library mends that without a word.
func isCutShort(data []byte) bool {
	rest := data[max(0, bytes.LastIndex(data, []byte("obj"))):]
	return !bytes.Contains(rest, []byte("%%EOF")) && !bytes.Contains(rest, []byte("startxref")) && !bytes.Contains(rest, []byte("trailer"))
}

var nullObject = lazy.Regexp(`^\s*\d+\s+\d+\s*obj\s*(?:null|endobj)`)

// lostAnObject reports whether the library passed over one that it could not parse, which it also does without a word.
func lostAnObject(document *model.Context, data []byte) bool {
	for _, entry := range document.Table {
		if entry.Free || entry.Compressed || entry.Object != nil || entry.Offset == nil || *entry.Offset <= 0 {
			continue
		}
		if !nullObject().Match(data[min(*entry.Offset, int64(len(data))):]) {
			return true
		}
	}
	return false
}

var objectStart = lazy.Regexp(`\b(\d{1,9})\s+\d{1,5}\s+obj\b`)

// addUnlisted adds the objects that the table lacks. Where a file has no sound table, the library builds one
// of only those objects that begin a line.
func addUnlisted(document *model.Context, data []byte) {
	listed := 0
	for _, entry := range document.Table {
		if !entry.Free && !entry.Compressed {
			listed++
		}
	}
	if document.Encrypt != nil || bytes.Count(data, []byte("endobj")) <= listed {
		return
	}
	found, err := salvagePDF(data)
	if err != nil {
		return
	}
	for number, entry := range found.Table {
		if document.Table[number] == nil {
			document.Table[number] = entry
		}
	}
}

// salvagePDF gathers the objects that still parse in a file which does not, such as one that was cut short.
func salvagePDF(data []byte) (*model.Context, error) {
	document, err := model.NewContext(bytes.NewReader(data), pdfConfiguration(""))
	if err != nil {
		return nil, err
	}
	starts := objectStart().FindAllSubmatchIndex(data, maxPDFObjects)
	for i, start := range starts {
		end := len(data)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		salvageObject(document, string(data[start[2]:start[3]]), string(data[start[1]:end]))
	}
	objects := pdfObjects{document}
	for _, number := range objects.numbers() {
		stream, isStream := document.Table[number].Object.(types.StreamDict)
		if isStream && objects.text(stream.Dict["Type"]) == "ObjStm" && document.DecodeStream(&stream) == nil {
			salvageObjectStream(document, stream.Content, int(objects.number(stream.Dict["First"])))
		}
	}
	return document, nil
}

func salvageObject(document *model.Context, id, source string) {
	number, err := strconv.Atoi(id)
	if err != nil {
		return
	}
	object, err := model.ParseObject(context.Background(), &source, 0)
	if err != nil {
		return
	}
	dict, isDict := object.(types.Dict)
	if raw, isStream := strings.CutPrefix(strings.TrimLeft(source, " \t\r\n"), "stream"); isDict && isStream {
		raw, _, _ = strings.Cut(strings.TrimLeft(raw, "\r\n"), "endstream")
		stream := types.StreamDict{Dict: dict, Raw: []byte(raw)}
		for _, filter := range (pdfObjects{document}).list(dict["Filter"]) {
			stream.FilterPipeline = append(stream.FilterPipeline, types.PDFFilter{Name: pdfObjects{document}.text(filter)})
		}
		object = stream
	}
	document.Table[number] = model.NewXRefTableEntryGen0(object)
}

// salvageObjectStream takes the objects out of one that holds others. It begins with their numbers and offsets.
func salvageObjectStream(document *model.Context, content []byte, first int) {
	if first < 0 || first > len(content) {
		return
	}
	index, objects := strings.Fields(string(content[:first])), string(content[first:])
	for previous := -1; len(index) >= 2 && len(document.Table) < maxPDFObjects; index = index[2:] {
		if at, err := strconv.Atoi(index[1]); err == nil && at > previous && at < len(objects) {
			salvageObject(document, index[0], objects[at:])
			previous = at
		}
	}
}
