package archive

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"io"
	"iter"

	"github.com/ulikunitz/xz"
)

// decompressor opens a format that holds one stream. The name is empty unless the file records one.
type decompressor func(packed *bufio.Reader) (name string, plain io.Reader, err error)

// members yields the stream as one member. If it is a tar, it yields the tar's own, so that the two count as one level.
func (open decompressor) members(r io.ReaderAt, size int64, _ []string, budget *Budget) iter.Seq2[Member, error] {
	return func(yield func(Member, error) bool) {
		name, stream, err := open(bufio.NewReader(io.NewSectionReader(sourceReader{r}, 0, size)))
		if err != nil {
			yield(Member{}, classify(err))
			return
		}
		plain := bufio.NewReader(stream)
		head, err := plain.Peek(tarBlock)
		switch {
		case err != nil && err != io.EOF: //nolint:errorlint // a wrapped EOF is damage
			yield(Member{}, classify(err))
		case isTar(bytes.NewReader(head), int64(len(head))):
			// Headers and padding are charged too, or a bomb could be made of them.
			walkTar(budget.charge(plain), budget, yield)
		default:
			budget.offer(yield, name, func() (io.Reader, error) { return plain, nil })
		}
	}
}

const gzipMagic = "\x1f\x8b\x08"

func isGzip(r io.ReaderAt, _ int64) bool { return hasMagic(r, 0, gzipMagic) }

func openGzip(packed *bufio.Reader) (string, io.Reader, error) {
	plain, err := gzip.NewReader(packed)
	if err != nil {
		return "", nil, err
	}
	// The library takes the name for Latin-1, as the standard says. Programs write the file system's bytes.
	name := make([]byte, 0, len(plain.Name))
	for _, r := range plain.Name {
		name = append(name, byte(r))
	}
	return string(name), &paddedReader{plain, gzip.ErrHeader}, nil
}

func isBzip2(r io.ReaderAt, _ int64) bool {
	const firstBlock, noBlocks = "1AY&SY", "\x17\x72\x45\x38\x50\x90"
	return hasMagic(r, 0, "BZh") && (hasMagic(r, 4, firstBlock) || hasMagic(r, 4, noBlocks))
}

func openBzip2(packed *bufio.Reader) (string, io.Reader, error) {
	return "", &paddedReader{bzip2.NewReader(packed), bzip2.StructuralError("bad magic value in continuation file")}, nil
}

func isXZ(r io.ReaderAt, _ int64) bool { return hasMagic(r, 0, "\xfd7zXZ\x00") }

func openXZ(packed *bufio.Reader) (string, io.Reader, error) {
	plain, err := xz.NewReader(packed)
	return "", plain, err
}

// paddedReader ignores what follows the last whole stream, as the gzip and bzip2 programs do.
type paddedReader struct {
	plain io.Reader
	// notAStream is the decoder's error for such bytes.
	notAStream error
}

func (r *paddedReader) Read(p []byte) (int, error) {
	n, err := r.plain.Read(p)
	if errors.Is(err, r.notAStream) {
		r.plain, err = bytes.NewReader(nil), io.EOF
	}
	return n, err
}
