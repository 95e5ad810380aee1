package document

import (
	"bytes"
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/custody/custody/internal/samples/document/compound"
	"github.com/custody/custody/internal/samples/document/office"
)

const unknownCompound Cause = "there is no reader for this kind of OLE file or object"

func readOLE(f *file) error {
	root, err := compound.Open(f.data)
	if err != nil {
		return err
	}
	summary, _ := root.Child("SummaryInformation").Read() // it holds no content, and many files have none
	for name, value := range office.Summary(summary) {
		f.fact(name, value)
	}
	newOLEReader(f).readObject("", root)
	return nil
}

// readActiveMimeFile is for the part in which a document that is saved as a web archive has its macros.
func readActiveMimeFile(f *file) error { return newOLEReader(f).readActiveMime("ActiveMime", f.data) }

// oleReader reads a document and the objects that are part of it. Files among those become its children.
type oleReader struct {
	*file
	// room is how many more bytes may be unpacked.
	room int
	// inStored is set within a compound file inside the document. Any inside that one is a child, which bounds the depth.
	inStored bool
}

func newOLEReader(f *file) *oleReader { return &oleReader{file: f, room: maxOfficeBytes} }

// readObject reads the storage of a document or of an object. The storage's file is at container, if it is embedded.
func (r *oleReader) readObject(container string, storage *compound.Entry) {
	part := path.Join(container, storage.Path)
	known := r.readProjects(container, storage)
	for _, entry := range storage.Children {
		if read := r.streamReader(entry.Name, storage); read != nil && len(entry.Children) == 0 {
			data, damage := entry.Read()
			name := path.Join(part, entry.Name)
			r.partFailed(name, cmp.Or(damage, read(name, data)))
			known = known || !strings.EqualFold(entry.Name, "Ole") || len(office.Monikers(data)) > 0
		}
	}
	for _, object := range objectsIn(storage) {
		if !isControl(object) {
			r.find(EmbeddedFile, "the object %s", path.Join(container, object.Path))
			r.readObject(container, object)
		}
	}
	if !known {
		r.notOpened(cmp.Or(part, "the file"), unknownCompound)
	}
}

// streamReader returns what reads the stream of a name, or nil if that holds no content of its own.
func (r *oleReader) streamReader(name string, storage *compound.Entry) func(part string, data []byte) error {
	sibling := func(name string) ([]byte, error) { return storage.Child(name).Read() }
	switch strings.ToLower(name) {
	case "worddocument":
		return func(_ string, data []byte) error { return r.readWord(data, sibling) }
	case "workbook", "book":
		return r.readWorkbook
	case "powerpoint document":
		currentUser, _ := sibling("Current User") // an embedded presentation may have none
		return func(part string, data []byte) error { return r.readPresentation(part, data, currentUser) }
	case "encryptedpackage":
		info, _ := sibling("EncryptionInfo") // without it, the cipher is not known
		return func(_ string, data []byte) error { return r.readEncrypted(info, data) }
	case "ole10native":
		return r.readNative
	case "package", "package_stream", "contents":
		return r.readEmbedded
	case "ole":
		return r.readLinkedObject
	}
	return nil
}

// readProjects reads the VBA projects at and below a storage, and reports whether it is itself one.
// Word, Excel, Visio and Publisher each keep theirs under another name.
func (r *oleReader) readProjects(container string, storage *compound.Entry) bool {
	if project := storage.Child("VBA"); project.Child("dir") != nil || project.Child("_VBA_PROJECT") != nil {
		part := path.Join(container, project.Path)
		stream := func(name string) ([]byte, error) { return project.Child(name).Read() }
		modules, err := office.Modules(stream, min(r.room, maxSourceBytes))
		r.find(Macros, "a VBA project in %s", part)
		for _, module := range modules {
			r.room -= len(module.Source)
			r.addModule(module)
		}
		r.partFailed(part, err)
		return true
	}
	for _, child := range storage.Children {
		if !holdsObjects(child) {
			r.readProjects(container, child)
		}
	}
	return false
}

// holdsObjects reports whether an entry is Word's pool of objects, or one of Excel's embedded or linked ones.
func holdsObjects(entry *compound.Entry) bool {
	name := strings.ToUpper(entry.Name)
	return len(entry.Children) > 0 && (name == "OBJECTPOOL" || strings.HasPrefix(name, "MBD") || strings.HasPrefix(name, "LNK"))
}

func objectsIn(storage *compound.Entry) (objects []*compound.Entry) {
	for _, child := range storage.Children {
		if holdsObjects(child) && child == storage.Child("ObjectPool") {
			objects = append(objects, child.Children...)
		} else if holdsObjects(child) {
			objects = append(objects, child)
		}
	}
	return objects
}

// isControl reports whether an object is a button or a field of a form, whose code is in the VBA project.
func isControl(object *compound.Entry) bool {
	return object.Child("OCXNAME") != nil && object.Child("Ole10Native") == nil
}

func (r *oleReader) readWord(main []byte, sibling func(string) ([]byte, error)) error {
	word, err := office.ReadWord(main, sibling)
	r.addTemplate(word.Template)
	r.addWordText(word.Text)
	data, _ := sibling("Data") // only a document with pictures or hyperlinks has it
	r.addHyperlinks(data)
	return err
}

func (r *oleReader) readWorkbook(_ string, stream []byte) error {
	workbook, err := office.ReadWorkbook(stream)
	r.addWorkbook(workbook)
	r.addHyperlinks(stream)
	return err
}

func (r *oleReader) addHyperlinks(stream []byte) {
	for _, url := range office.Monikers(stream) {
		r.link(url)
	}
}

func (r *oleReader) readLinkedObject(_ string, stream []byte) error {
	for _, url := range office.Monikers(stream) {
		r.addLinkedDocument("an object", url)
	}
	return nil
}

func (r *oleReader) readPresentation(part string, stream, currentUser []byte) error {
	presentation, err := office.ReadPresentation(stream, currentUser, r.room)
	r.linksIn(strings.Join(presentation.Texts, "\n"))
	for _, object := range presentation.Objects {
		r.room -= len(object)
	}
	for i, object := range presentation.Objects {
		r.readStored(path.Join(part, "object"+strconv.Itoa(i+1)), object)
	}
	return err
}

func (r *oleReader) readEncrypted(info, encrypted []byte) error {
	plain, err := office.Decrypt(info, encrypted, r.passwords)
	if len(plain) > 0 {
		r.hold("decrypted", bytes.NewReader(plain))
	}
	return err
}

func (r *oleReader) readNative(part string, stream []byte) error {
	name, content, err := office.Unwrap(stream)
	r.embed(cmp.Or(name, part), content)
	return err
}

func (r *oleReader) readEmbedded(part string, stream []byte) error {
	r.embed(part, stream)
	return nil
}

func (r *oleReader) readActiveMime(part string, data []byte) error {
	stored, err := office.InflateActiveMime(data, r.room)
	r.room -= len(stored)
	if len(stored) > 0 {
		r.readStored(part, stored)
	}
	return officeCause(err)
}

// readStored takes a compound file from inside a document. A VBA project, or the mere wrapping of a file,
// is read as part of the document. Any other is a file in its own right.
func (r *oleReader) readStored(part string, data []byte) {
	root, _ := compound.Open(data) // a damaged one says so as a child
	isPart := root.Child("VBA") != nil || root.Child("Ole10Native") != nil || root.Child("Package") != nil
	switch {
	case isPart && !r.inStored:
		r.inStored = true
		r.readObject(part, root)
		r.inStored = false
	case isPart || !isControl(root):
		r.embed(part, data)
	}
}
