package document

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"image"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"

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
	officeFolder = regexp.MustCompile(`^(?:word|xl|ppt|visio)/`)
	officeType   = regexp.MustCompile(`officedocument\.(?:wordprocessing|spreadsheet|presentation)ml|vnd\.ms-(?:word|excel|powerpoint|visio)`)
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
	if slices.ContainsFunc(pkg.File, func(part *zip.File) bool { return officeFolder.MatchString(partName(part.Name)) }) {
		return true
	}
	content, err := pkg.File[types].Open()
	return err == nil && officeType.MatchReader(bufio.NewReader(io.LimitReader(content, 1<<20)))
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

func (r *packageReader) readPart(name string, source io.Reader) error {
	content := bufio.NewReader(source)
	head, err := content.Peek(headBytes)
	if len(head) == 0 || err != nil && err != io.EOF {
		return ignoreEOF(err)
	}
	key := partName(name)
	role, extension := r.roles[key], path.Ext(key)
	if role == "xlmacrosheet" || role == "xlintlmacrosheet" || strings.HasPrefix(key, "xl/macrosheets/sheet") {
		r.find(Excel4Macros, "the sheet %s", name)
	}
	bounded := r.bounded(content)
	switch {
	case compound.Is(head):
		return r.readCompoundPart(name, role, bounded)
	case role == "vbaproject", path.Base(key) == "vbaproject.bin":
		r.find(Macros, "a VBA project in %s", name)
		return errors.New("it is not a compound file")
	case slices.Contains(embeddingRoles, role), strings.Contains(key, "/embeddings/") && extension != ".rels":
		r.embed(name, content)
	case isXML(head) && (role != "" || slices.Contains(xmlExtensions, extension)):
		return r.readXML(name, bounded)
	case slices.Contains(binaryWorkbookRoles, role):
		return r.readBinaryPart(bounded)
	case isImage(head) && role != "thumbnail":
		r.searchPicture(bounded)
	case !isOrdinaryPart(key, head):
		r.embed(name, content)
	}
	return nil
}

var (
	embeddingRoles      = []string{"oleobject", "package", "afchunk"}
	binaryWorkbookRoles = []string{"officedocument", "worksheet", "sharedstrings", "externallink", "xlmacrosheet", "xlintlmacrosheet"}
	xmlExtensions       = []string{".xml", ".rels", ".vml", ".psmdcp"}
	// opaqueExtensions are those of Office's own binary parts: settings, fonts, pictures and caches.
	opaqueExtensions = []string{".bin", ".data", ".dat", ".odttf", ".fntdata", ".emf", ".wmf", ".wdp", ".pict", ".sigs"}
)

func isXML(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(head, "\xef\xbb\xbf\xff\xfe\x00 \t\r\n"), []byte("<"))
}

func (r *packageReader) readCompoundPart(name, role string, content io.Reader) error {
	data, err := io.ReadAll(content)
	if root, _ := compound.Open(data); role != "activexcontrolbinary" || root == nil || root.Child("VBA") != nil {
		r.readStored(name, data)
		return err
	}
	// A control's state is no file, but may say what it loads.
	for _, url := range office.Monikers(data) {
		r.addSource("a control", url)
	}
	return err
}

func (r *packageReader) readBinaryPart(content io.Reader) error {
	data, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	found, err := office.ReadBinaryPart(data)
	r.workbook.Automatic = append(r.workbook.Automatic, found.Automatic...)
	r.addWorkbook(found)
	return err
}

// searchPicture only warns of a picture that it cannot search, or every document with many would be incomplete.
func (r *packageReader) searchPicture(content io.Reader) {
	var size image.Config
	data, err := io.ReadAll(content)
	if err == nil {
		size, err = r.scanImage(data, maxPixels-r.pixels)
	}
	if pixels := size.Width * size.Height; pixels <= maxPixels-r.pixels {
		r.pixels += pixels
	}
	if err != nil {
		r.warn("some pictures were not searched for QR codes: they are damaged, or have too many pixels")
	}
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

// partReader fails once a part, or all parts together, have given too much.
type partReader struct {
	content io.Reader
	left    int
	room    *int
}

func (r *packageReader) bounded(content io.Reader) io.Reader {
	return &partReader{content: content, left: maxPartBytes, room: &r.room}
}

func (p *partReader) Read(buffer []byte) (int, error) {
	if p.left < 0 || *p.room < 0 {
		return 0, officeTooLarge
	}
	n, err := p.content.Read(buffer)
	p.left, *p.room = p.left-n, *p.room-n
	return n, err
}

func ignoreEOF(err error) error {
	if err == io.EOF {
		return nil
	}
	return err
}
