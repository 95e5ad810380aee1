package archive

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"

	"github.com/bodgit/sevenzip"
)

func isSevenZip(r io.ReaderAt, _ int64) bool { return hasMagic(r, 0, "7z\xbc\xaf\x27\x1c") }

func sevenZipMembers(r io.ReaderAt, size int64, passwords []string, budget *Budget) iter.Seq2[Member, error] {
	return func(yield func(Member, error) bool) {
		a := sevenZip{
			source: sourceReader{r}, size: size, passwords: passwords, budget: budget,
			views: map[sevenZipView]*sevenzip.Reader{}, blocks: map[int]*sevenZipBlock{},
		}
		files, err := a.list()
		if err != nil {
			yield(Member{}, classify(err))
			return
		}
		for i, f := range files {
			mode := f.Mode()
			if mode.IsDir() && f.UncompressedSize == 0 || mode&fs.ModeSymlink != 0 && f.UncompressedSize <= longestPath {
				// A link's target is unpacked on the way to the next member.
				budget.Bytes = max(0, budget.Bytes-int64(f.UncompressedSize))
				continue
			}
			if !budget.offer(yield, f.Name, func() (io.Reader, error) { return a.open(i, f) }) {
				return
			}
		}
	}
}

// sevenZip finds the passwords of a 7z. The format cannot check one, and the library checks no member's CRC:
// a wrong password gives noise, at times without an error.
type sevenZip struct {
	source    io.ReaderAt
	size      int64
	passwords []string
	budget    *Budget
	views     map[sevenZipView]*sevenzip.Reader
	// listPassword opened an encrypted list of members, and is then the password of them all.
	listPassword string
	blocks       map[int]*sevenZipBlock
}

// sevenZipView is the archive as one password shows it. Trials have views of their own, since a view can open a
// block only once: deriving the key of a short password makes the library overwrite the block's IV.
type sevenZipView struct {
	password string
	trial    bool
}

// sevenZipBlock is a run of members that are packed, and perhaps encrypted, as one stream.
type sevenZipBlock struct {
	view sevenZipView
	// unfinished is the member that is being read. The next one is reached only through it.
	unfinished io.Reader
	// err is why the rest of the block cannot be read. Each later member would unpack all of it again to find out.
	err error
}

func (a *sevenZip) view(key sevenZipView) (*sevenzip.Reader, error) {
	if view, ok := a.views[key]; ok {
		return view, nil
	}
	view, err := sevenzip.NewReaderWithPassword(a.source, a.size, key.password)
	if err == nil {
		a.views[key] = view
	}
	return view, err
}

func (a *sevenZip) list() ([]*sevenzip.File, error) {
	view, err := a.view(sevenZipView{})
	if err == nil {
		return view.File, nil
	}
	if !failedEncrypted(err) {
		return nil, err
	}
	for _, password := range a.passwords {
		if view, err := a.view(sevenZipView{password: password}); err == nil {
			a.listPassword = password
			return view.File, nil
		}
	}
	return nil, ErrEncrypted
}

func (a *sevenZip) open(i int, f *sevenzip.File) (io.Reader, error) {
	if f.UncompressedSize == 0 {
		return bytes.NewReader(nil), nil
	}
	block := a.blocks[f.Stream]
	if block == nil {
		block = &sevenZipBlock{}
		block.view.password, block.err = a.findPassword(i)
		a.blocks[f.Stream] = block
	}
	if block.unfinished != nil {
		_, err := io.Copy(io.Discard, a.budget.charge(block.unfinished))
		if block.unfinished != nil {
			block.unfinished, block.err = nil, err
		}
	}
	if block.err != nil {
		return nil, block.err
	}
	return a.unpack(i, block)
}

func (a *sevenZip) unpack(i int, block *sevenZipBlock) (io.Reader, error) {
	view, err := a.view(block.view)
	if err != nil {
		return nil, err
	}
	f := view.File[i]
	plain, err := f.Open()
	if err != nil {
		block.err = err
		return nil, err
	}
	block.unfinished = &checkedReader{plain: plain, check: func(size int64, crc uint32) error {
		if uint64(size) != f.UncompressedSize {
			return ErrDamaged
		}
		// Closing hands the decoder on to the block's next member.
		block.unfinished, block.err = nil, plain.Close()
		if f.CRC32 != 0 && crc != f.CRC32 { // the CRC is optional
			return ErrDamaged
		}
		return nil
	}}
	return block.unfinished, nil
}

func (a *sevenZip) unpackOnTrial(i int, password string) (io.Reader, error) {
	return a.unpack(i, &sevenZipBlock{view: sevenZipView{password: password, trial: true}})
}

// findPassword proves the password of a block with its first member.
func (a *sevenZip) findPassword(i int) (string, error) {
	if a.listPassword != "" || !a.isEncrypted(i) {
		return a.listPassword, nil
	}
	for _, password := range a.passwords {
		plain, err := a.unpackOnTrial(i, password)
		if err != nil {
			continue
		}
		if err := a.budget.try(plain, a.size); !errors.Is(err, ErrDamaged) {
			return password, err
		}
	}
	return "", ErrEncrypted
}

// isEncrypted reports whether a member's first bytes depend on the password.
func (a *sevenZip) isEncrypted(i int) bool {
	var heads [2][16]byte
	for n, password := range []string{"", "\x00"} {
		plain, err := a.unpackOnTrial(i, password)
		if err == nil {
			_, err = plain.Read(heads[n][:])
		}
		if failedEncrypted(err) {
			return true
		}
	}
	return heads[0] != heads[1]
}

func failedEncrypted(err error) bool {
	failure, ok := errors.AsType[*sevenzip.ReadError](err)
	return ok && failure.Encrypted
}
