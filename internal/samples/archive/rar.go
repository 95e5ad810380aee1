package archive

import (
	"errors"
	"io"
	"io/fs"
	"iter"

	"github.com/nwaples/rardecode/v2"
)

// maxRARDictionary is eight times WinRAR's default. An archive may ask for 64 GiB.
const maxRARDictionary = 256 << 20

const rar4Magic, rar5Magic = "Rar!\x1a\x07\x00", "Rar!\x1a\x07\x01\x00"

func isRAR(r io.ReaderAt, _ int64) bool {
	return hasMagic(r, 0, rar4Magic) || hasMagic(r, 0, rar5Magic)
}

func rarMembers(r io.ReaderAt, size int64, passwords []string, budget *Budget) iter.Seq2[Member, error] {
	return func(yield func(Member, error) bool) {
		var options []rardecode.Option
		for _, password := range passwords {
			if opensRAR(r, size, password, budget) {
				options = append(options, rardecode.Password(password))
				break
			}
		}
		for e, err := range rarEntries(r, size, options...) {
			if err != nil {
				yield(Member{}, err)
				return
			}
			if !e.isFile() {
				continue
			}
			if !budget.offer(yield, e.Name, func() (io.Reader, error) { return e, nil }) {
				return
			}
			// In a solid archive each member needs all of the last. If this fails, so does that member.
			_, _ = io.Copy(io.Discard, budget.charge(e))
		}
	}
}

// opensRAR proves a password with the list of members if that is encrypted, or else with the first member that is.
func opensRAR(r io.ReaderAt, size int64, password string, budget *Budget) bool {
	for e, err := range rarEntries(r, size, rardecode.Password(password)) {
		switch {
		case err != nil:
			return false
		case e.HeaderEncrypted:
			return true
		case e.Encrypted && e.isFile() && e.UnPackedSize != 0:
			// RAR 5 checks a password at once. Before it, damage cannot be told from a wrong one.
			if hasMagic(r, 0, rar5Magic) {
				_, err := e.Read(make([]byte, 1))
				return !errors.Is(err, ErrEncrypted)
			}
			return budget.try(e, e.PackedSize) == nil
		}
	}
	return true
}

// rarEntry is a header with its content, which can be read until the next entry.
type rarEntry struct {
	*rardecode.FileHeader
	content io.Reader
}

func rarEntries(r io.ReaderAt, size int64, options ...rardecode.Option) iter.Seq2[rarEntry, error] {
	return func(yield func(rarEntry, error) bool) {
		entries, err := rardecode.NewReader(io.NewSectionReader(sourceReader{r}, 0, size),
			append(options, rardecode.MaxDictionarySize(maxRARDictionary))...)
		for err == nil {
			var header *rardecode.FileHeader
			if header, err = entries.Next(); err == nil && !yield(rarEntry{header, entries}, nil) {
				return
			}
		}
		if err != io.EOF || entries == nil { //nolint:errorlint // a wrapped EOF is damage
			yield(rarEntry{}, classifyRAR(err))
		}
	}
}

func (e rarEntry) isFile() bool {
	holdsNothing := (e.IsDir || e.LinkType != rardecode.LinkTypeNone) && e.PackedSize == 0
	holdsTarget := e.Mode()&fs.ModeSymlink != 0 && !e.UnKnownSize && e.UnPackedSize <= longestPath
	return !holdsNothing && !holdsTarget
}

func (e rarEntry) Read(p []byte) (int, error) {
	n, err := e.content.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is damage
		err = classifyRAR(err)
	}
	return n, err
}

func classifyRAR(err error) error {
	switch {
	case errors.Is(err, rardecode.ErrArchiveEncrypted), errors.Is(err, rardecode.ErrArchivedFileEncrypted),
		errors.Is(err, rardecode.ErrBadPassword):
		return ErrEncrypted
	case errors.Is(err, rardecode.ErrDictionaryTooLarge), errors.Is(err, rardecode.ErrUnknownDecoder),
		errors.Is(err, rardecode.ErrUnsupportedDecoder), errors.Is(err, rardecode.ErrUnknownEncryptMethod):
		return ErrMethod
	}
	return classify(err)
}
