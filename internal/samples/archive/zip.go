package archive

import (
	"io"
	"iter"
	"strings"
)

// isPlainZip reports whether a file is a zip that merely holds other files,
// and not a document, a package or a program with a zip attached. A damaged
// zip is plain unless what can be read says otherwise, so that zipMembers gets to
// report the damage.
func isPlainZip(r io.ReaderAt, size int64) bool {
	magic, err := readAt(r, 0, len(localMagic))
	// PK00 starts an archive that was to be split, but fitted in one part.
	if err != nil || string(magic) != localMagic && string(magic) != endMagic && string(magic) != "PK00" {
		return false
	}
	first := true
	for e, err := range directory(r, size) {
		// No such format has a password on its parts: this is somebody's archive of an unpacked one.
		if err == nil && e.flags&flagEncrypted == 0 && isPackageMarker(strings.ToLower(e.name), first) {
			return false
		}
		first = false
	}
	return true
}

func isPackageMarker(name string, first bool) bool {
	switch name {
	case "mimetype": // OpenDocument, EPUB and their kin
		return first
	case "[content_types].xml", // Office, XPS, AppX, NuGet, VSIX
		"meta-inf/manifest.mf", "web-inf/web.xml", // Java
		"androidmanifest.xml", "bundleconfig.pb", // Android
		"meta-inf/manifest.xml", "meta-inf/container.xml", // OpenDocument, EPUB
		"meta-inf/mozilla.rsa", // Firefox add-ons
		"index/document.iwa":   // iWork
		return true
	}
	folder, rest, _ := strings.Cut(name, "/")
	wheel := strings.HasSuffix(folder, ".dist-info") && rest == "wheel"
	iOSApp := folder == "payload" && strings.HasSuffix(rest, ".app/info.plist")
	return wheel || iOSApp
}

// zipMembers yields the files of a zip in its own order, without folders and links.
func zipMembers(r io.ReaderAt, size int64, passwords []string, budget *Budget) iter.Seq2[Member, error] {
	return func(yield func(Member, error) bool) {
		// Members that do not overlap cannot hold more than the archive does.
		// Those that do would have the same bytes decrypted and inflated over and over.
		unclaimed := size
		for e, err := range directory(sourceReader{r}, size) {
			if err == nil && !e.isFile() {
				continue
			}
			if err == nil {
				err = budget.takeMember()
			}
			if err != nil {
				yield(Member{Name: e.name}, err)
				return
			}
			open := func() (io.Reader, error) { return nil, ErrDamaged }
			if e.packed <= unclaimed && e.offset <= size-e.packed {
				unclaimed -= e.packed
				open = func() (io.Reader, error) { return e.open(sourceReader{r}, passwords, budget) }
			}
			if !yield(Member{Name: e.name, Open: open}, nil) {
				return
			}
		}
	}
}
