package document

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pdfcpu/pdfcpu/pkg/filter"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/model"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"

	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/platform/lazy"
	"github.com/custody/custody/internal/samples/document/pdftext"
)

// maxPDFBytes bounds all that the streams of one PDF are decoded to.
const maxPDFBytes = 256 << 20

const streamsTooLarge Cause = "its streams are too large to read them all"

type pdfReader struct {
	pdfObjects
	file    *file
	scripts []string
	fonts   map[types.IndirectRef]*pdftext.Font
	// attached has the streams that were given as files, and full says that there is no room for another.
	attached       map[types.IndirectRef]bool
	full           bool
	pages, decoded int
	// pixels counts those searched for QR codes, and unsearched the images that were not.
	pixels, unsearched int
}

func newPDFReader(f *file, document *model.Context) *pdfReader {
	return &pdfReader{
		pdfObjects: pdfObjects{document}, file: f,
		fonts: map[types.IndirectRef]*pdftext.Font{}, attached: map[types.IndirectRef]bool{},
	}
}

func readPDF(f *file) error {
	data := f.data[pdfHeader().FindIndex(f.data)[0]:] // offsets count from the header
	document, err := openPDF(data, f.passwords)
	if errors.Is(err, Encrypted) {
		f.fact("encrypted", "true")
		return err
	}
	if err == nil {
		addUnlisted(document, data)
	} else {
		f.notOpened("the PDF's structure", err)
		if document, err = salvagePDF(data); err != nil {
			return err
		}
	}
	if lostAnObject(document, data) {
		f.notOpened("an object", Damaged)
	}
	if isCutShort(data) {
		f.notOpened("the PDF's end", Damaged)
	}
	p := newPDFReader(f, document)
	p.metadata()
	p.objects()
	f.fact("pages", strconv.Itoa(p.pages))
	f.fact("javascript", strings.Join(p.scripts, "\n\n"))
	if p.unsearched > 0 {
		f.warn("images that were not searched for QR codes: %d", p.unsearched)
	}
	return nil
}

func (p *pdfReader) metadata() {
	if p.document.Encrypt != nil {
		p.file.fact("encrypted", "true")
	}
	if p.document.Info == nil {
		return
	}
	info := p.dict(*p.document.Info)
	for _, key := range []string{"Title", "Author", "Subject", "Keywords", "Creator", "Producer"} {
		p.file.fact(strings.ToLower(key), p.text(info[key]))
	}
	for name, key := range map[string]string{"created": "CreationDate", "modified": "ModDate"} {
		if date, ok := types.DateTime(p.text(info[key]), true); ok {
			p.file.fact(name, date.UTC().Format(time.RFC3339))
		}
	}
}

// objects looks at every object, whether or not a page leads to it. So no loop of references is followed, and no odd path hides one.
func (p *pdfReader) objects() {
	var embedded []types.IndirectRef
	for _, number := range p.numbers() {
		reference := *types.NewIndirectRef(number, 0)
		object, err := p.document.Dereference(reference)
		if err != nil {
			p.file.notOpened("an object", err)
		}
		if stream, isStream := object.(types.StreamDict); isStream {
			object = stream.Dict
			switch subtype := p.text(stream.Dict["Subtype"]); {
			case p.text(stream.Dict["Type"]) == "EmbeddedFile":
				embedded = append(embedded, reference)
			case subtype == "Form":
				p.file.linksIn(p.drawnText(reference, stream.Dict))
			case subtype == "Image":
				p.image(number, stream)
			}
		}
		p.walk(object)
	}
	for _, reference := range embedded {
		p.attach("", reference) // unless something has named it
	}
}

// walk visits the dictionaries that an object holds directly. The parser has bounded their depth.
func (p *pdfReader) walk(object types.Object) {
	switch object := object.(type) {
	case types.Array:
		for _, element := range object {
			p.walk(element)
		}
	case types.Dict:
		p.inspect(object)
		for _, key := range slices.Sorted(maps.Keys(object)) {
			p.walk(object[key])
		}
	}
}

var xfaScript = lazy.Regexp(`(?is)<script\b(?:[^>]*[^/>])?>(.*?)</script`)

func (p *pdfReader) inspect(dict types.Dict) {
	p.action(dict)
	p.onOpening(dict["OpenAction"])
	for _, trigger := range []string{"O", "PO", "PV"} { // a page is opened, or shown
		p.onOpening(p.dict(dict["AA"])[trigger])
	}
	for _, key := range []string{"UF", "F", "DOS", "Mac", "Unix"} {
		if reference, ok := p.dict(dict["EF"])[key].(types.IndirectRef); ok {
			p.attach(p.fileName(dict), reference)
		}
	}
	for _, script := range xfaScript().FindAllSubmatch(p.streams("a form", dict["XFA"]), -1) {
		p.script(string(script[1]))
	}
	if dict["Rect"] != nil { // an annotation or a field
		p.file.linksIn(p.text(dict["Contents"]) + " " + p.text(dict["V"]))
	}
	if p.text(dict["Type"]) == "Page" {
		p.pages++
		p.file.linksIn(p.drawnText(dict["Contents"], dict))
	}
}

func (p *pdfReader) action(dict types.Dict) {
	if dict["JS"] != nil {
		source, _ := io.ReadAll(input.Decode(bytes.NewReader(p.streams("a script", dict["JS"])))) // memory does not fail
		p.script(p.text(dict["JS"]) + string(source))
	}
	if uri := p.text(dict["URI"]); scriptURL().MatchString(uri) {
		p.script(uri)
	} else if destination(uri) != "" {
		p.file.link(uri)
	} else {
		p.file.linksIn(uri) // viewers supply the scheme
	}
	p.file.link(p.text(dict["Base"]))
	switch p.text(dict["S"]) {
	case "Launch":
		windows := p.dict(dict["Win"])
		target, arguments := cmp.Or(p.fileName(windows["F"]), p.fileName(dict["F"])), p.text(windows["P"])
		p.file.find(LaunchAction, "%s", cmp.Or(excerpt(target+" "+arguments), "no file is named"))
		p.file.link(target)
		p.file.linksInCode(arguments)
	case "GoToR", "GoToE", "SubmitForm", "ImportData":
		p.file.link(p.fileName(dict["F"]))
	}
}

// onOpening passes over going to a page and setting the view, which ordinary files do.
func (p *pdfReader) onOpening(action types.Object) {
	const maxActions = 100 // a chain may be a loop
	for chain, i := []types.Object{action}, 0; i < min(len(chain), maxActions); i++ {
		dict := p.dict(chain[i])
		switch kind := p.text(dict["S"]); kind {
		case "", "GoTo", "Named", "Thread", "Trans", "SetOCGState":
			next := p.list(dict["Next"])
			chain = append(chain, next[:min(len(next), maxActions)]...)
		default:
			p.file.find(OpenAction, "an action of the kind %s", excerpt(kind))
			return
		}
	}
}

func (p *pdfReader) script(source string) {
	p.file.find(JavaScript, "%s", cmp.Or(excerpt(source), "an empty script"))
	p.file.linksInCode(source)
	if !slices.Contains(p.scripts, source) {
		p.scripts = append(p.scripts, source)
	}
}

func (p *pdfReader) attach(name string, reference types.IndirectRef) {
	reference.GenerationNumber = 0
	if p.attached[reference] || p.full {
		return
	}
	p.attached[reference] = true
	name = cmp.Or(name, fmt.Sprintf("attachment-%d", len(p.attached)))
	p.file.find(EmbeddedFile, "%s", excerpt(name))
	if content := p.streams("an attached file", reference); len(content) > 0 {
		p.file.checkRisk(name, content)
		p.full = !p.file.hold(name, bytes.NewReader(content))
	}
}

// streams decodes a stream, or those in a list with a line break between them.
func (p *pdfReader) streams(part string, object types.Object) []byte {
	var contents [][]byte
	for _, element := range p.list(object) {
		stream, isStream := p.resolve(element).(types.StreamDict)
		if !isStream || len(stream.Raw) == 0 {
			continue
		}
		if p.decoded >= maxPDFBytes {
			p.file.notOpened(part, streamsTooLarge)
			break
		}
		err := stream.DecodeWithLimit(maxPDFStreamBytes)
		if errors.Is(err, filter.ErrDecodeLimitExceeded) {
			p.decoded += maxPDFStreamBytes
			err = streamsTooLarge
		}
		if err != nil {
			p.file.notOpened(part, err)
			continue
		}
		p.decoded += len(stream.Content)
		contents = append(contents, stream.Content)
	}
	return bytes.Join(contents, []byte("\n"))
}
