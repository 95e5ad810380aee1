package document

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"
	"github.com/klauspost/compress/zip"

	"github.com/custody/custody/internal/platform/lazy"
	"github.com/custody/custody/internal/samples/document/compound"
	"github.com/custody/custody/internal/samples/document/office"
)

const (
	maxParts     = 10_000
	maxPartBytes = 64 << 20
	// headBytes of a part are enough to tell its kind.
	headBytes = 3072
)

const tooManyParts Cause = "it has more parts than are read of one document"

var (
	officeFolder = lazy.Regexp(`^(?:word|xl|ppt|visio)/`)
	officeType   = lazy.Regexp(`officedocument\.(?:wordprocessing|spreadsheet|presentation)ml|vnd\.ms-(?:word|excel|powerpoint|visio)`)
)

// isOOXML leaves other packages, and any zip with an encrypted member, to the reader of archives.
func isOOXML(data []byte) bool {
	const encrypted = 1
	if !bytes.HasPrefix(data, []byte("PK")) {
		return false
	}
	pkg, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil || slices.ContainsFunc(pkg.File, func(part *zip.File) bool { return part.Flags&encrypted != 0 }) {
		return false
	}
	types := slices.IndexFunc(pkg.File, func(part *zip.File) bool { return partName(part.Name) == "[content_types].xml" })
	if types < 0 {
		return false
	}
	if slices.ContainsFunc(pkg.File, func(part *zip.File) bool { return officeFolder().MatchString(partName(part.Name)) }) {
		return true
	}
	content, err := pkg.File[types].Open()
	return err == nil && officeType().MatchReader(bufio.NewReader(io.LimitReader(content, 1<<20)))
}

// partName is a name as Office compares it.
func partName(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

// packageReader reads every part of a package by what it holds, since Office takes a part under any name.
type packageReader struct {
	*oleReader
	// roles gives a part the type of the relationship that leads to it, such as "oleobject".
	roles map[string]string
	// workbook gathers what the parts say that only has a meaning together.
	workbook office.Workbook
	// pixels have been searched for QR codes.
	pixels int
	// buffer holds the part that is being read.
	buffer bytes.Buffer
}

func newPackageReader(f *file) *packageReader {
	return &packageReader{oleReader: newOLEReader(f), roles: map[string]string{}}
}

func readOOXML(f *file) error {
	pkg, err := zip.NewReader(bytes.NewReader(f.data), int64(len(f.data)))
	if err != nil {
		return err
	}
	r := newPackageReader(f)
	var relationships, others []*zip.File
	for _, part := range pkg.File {
		if path.Ext(partName(part.Name)) == ".rels" {
			relationships = append(relationships, part)
		} else {
			others = append(others, part)
		}
	}
	for i, part := range slices.Concat(relationships, others) {
		if i == maxParts {
			err = tooManyParts
			break
		}
		content, damage := part.Open()
		if damage == nil {
			damage = r.readPart(part.Name, content)
			content.Close()
		}
		r.partFailed(part.Name, damage)
	}
	r.addWorkbook(r.workbook)
	return err
}

func (r *packageReader) readPart(name string, content io.Reader) error {
	r.buffer.Reset()
	_, err := r.buffer.ReadFrom(io.LimitReader(content, headBytes))
	head := r.buffer.Bytes()
	if len(head) == 0 {
		return err
	}
	key := partName(name)
	role, extension := r.roles[key], path.Ext(key)
	if role == "xlmacrosheet" || role == "xlintlmacrosheet" || strings.HasPrefix(key, "xl/macrosheets/sheet") {
		r.find(Excel4Macros, "the sheet %s", name)
	}
	var read func(name string, data []byte) error
	switch {
	case compound.Is(head):
		read = r.readCompoundPart
	case role == "vbaproject", path.Base(key) == "vbaproject.bin":
		r.find(Macros, "a VBA project in %s", name)
		return errors.New("it is not a compound file")
	case slices.Contains(embeddingRoles, role), strings.Contains(key, "/embeddings/") && extension != ".rels":
	case extension == ".xml" && formattingPart().Match(head):
		return err
	case isXML(head) && (role != "" || slices.Contains(xmlExtensions, extension)):
		read = r.readXML
	case slices.Contains(xmlExtensions, extension) && isText(head):
		return errors.New("it is not XML")
	case slices.Contains(binaryWorkbookRoles, role):
		read = r.readBinaryPart
	case isImage(head) && role != "thumbnail":
		read = r.searchPicture
	case isOrdinaryPart(key, head):
		return err
	}
	if read == nil {
		r.embed(name, head, content)
		return err
	}
	err = cmp.Or(err, r.unpack(content))
	return cmp.Or(err, read(name, r.buffer.Bytes()))
}

// unpack adds the rest of a part to the buffer, as far as the limits allow.
func (r *packageReader) unpack(content io.Reader) error {
	limit := int64(max(min(r.room, maxPartBytes), 0))
	n, err := r.buffer.ReadFrom(io.LimitReader(content, limit+1))
	if r.room -= int(n); n > limit {
		return officeTooLarge
	}
	return err
}

var (
	embeddingRoles      = []string{"oleobject", "package", "afchunk"}
	binaryWorkbookRoles = []string{"officedocument", "worksheet", "sharedstrings", "externallink", "xlmacrosheet", "xlintlmacrosheet"}
	xmlExtensions       = []string{".xml", ".rels", ".vml", ".psmdcp"}
	// formattingPart matches the start of the parts that hold no content, which are most of a short document.
	formattingPart = lazy.Regexp(`^<\?xml [^>]*\?>\s*<(?:\w+:)?(?:theme|styles|styleSheet|fonts|numbering|tblStyleLst|calcChain) `)
	// opaqueExtensions are those of Office's own binary parts: settings, fonts, pictures and caches.
	opaqueExtensions = []string{".bin", ".data", ".dat", ".odttf", ".fntdata", ".emf", ".wmf", ".wdp", ".pict", ".sigs"}
)

func isXML(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(head, "\xef\xbb\xbf\xff\xfe\x00 \t\r\n"), []byte("<"))
}

func (r *packageReader) readCompoundPart(name string, data []byte) error {
	if r.roles[partName(name)] != "activexcontrolbinary" {
		r.readStored(name, data)
		return nil
	}
	// A control's state is no file, but may say what it loads.
	for _, url := range office.Monikers(data) {
		r.addSource("a control", url)
	}
	root, err := compound.Open(data)
	if err == nil {
		r.readProjects(name, root)
	}
	return err
}

func (r *packageReader) readBinaryPart(_ string, data []byte) error {
	found, err := office.ReadBinaryPart(data)
	r.workbook.Automatic = append(r.workbook.Automatic, found.Automatic...)
	r.addWorkbook(found)
	return err
}

// searchPicture only warns of a picture that it cannot search, or every document with many would be incomplete.
func (r *packageReader) searchPicture(_ string, data []byte) error {
	size, err := r.scanImage(data, maxPixels-r.pixels)
	if pixels := size.Width * size.Height; pixels <= maxPixels-r.pixels {
		r.pixels += pixels
	}
	if err != nil {
		r.warn("some pictures were not searched for QR codes: they are damaged, or have too many pixels")
	}
	return nil
}

// isOrdinaryPart tells what documents are made of from whatever else was put in the package.
func isOrdinaryPart(name string, head []byte) bool {
	kind := mimetype.Detect(head)
	if unknown := kind.Parent() == nil; unknown {
		return slices.Contains(opaqueExtensions, path.Ext(name)) || strings.HasPrefix(name, "[trash]/")
	}
	family, _, _ := strings.Cut(kind.String(), "/")
	return slices.Contains([]string{"image", "audio", "video", "font"}, family) || kind.Is("application/vnd.ms-fontobject")
}
