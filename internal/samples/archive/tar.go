package archive

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
)

const (
	tarBlock   = 512
	tarMagicAt = 257
	// trailerName names whatever follows a tar's end marker, such as a second tar.
	trailerName = "data after the end"
)

// isTar also knows the oldest form, which has no magic, by its header's checksum.
func isTar(r io.ReaderAt, _ int64) bool {
	if hasMagic(r, tarMagicAt, "ustar\x0000") || hasMagic(r, tarMagicAt, "ustar  \x00") {
		return true
	}
	_, err := tar.NewReader(io.NewSectionReader(r, 0, tarBlock)).Next()
	return err == nil
}

func tarMembers(r io.ReaderAt, size int64, _ []string, budget *Budget) iter.Seq2[Member, error] {
	return func(yield func(Member, error) bool) {
		walkTar(io.NewSectionReader(sourceReader{r}, 0, size), budget, yield)
	}
}

func walkTar(stream io.Reader, budget *Budget, yield func(Member, error) bool) {
	entries := tar.NewReader(stream)
	for {
		header, err := entries.Next()
		if err == io.EOF {
			offerTrailer(stream, budget, yield)
			return
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			yield(Member{}, classify(err))
			return
		}
		if isTarFile(header) && !budget.offer(yield, header.Name, func() (io.Reader, error) { return entries, nil }) {
			return
		}
		if _, err := entries.Read(nil); err != nil && err != io.EOF {
			return // the member's own reader has given this error
		}
	}
}

// isTarFile is true of unknown types too, which tar unpacks as files.
func isTarFile(header *tar.Header) bool {
	const gnuFolderList, gnuVolumeLabel = 'D', 'V'
	switch header.Typeflag {
	case tar.TypeDir, tar.TypeLink, tar.TypeSymlink, tar.TypeChar, tar.TypeBlock, tar.TypeFifo,
		tar.TypeXGlobalHeader, gnuFolderList, gnuVolumeLabel:
		return false
	}
	return true
}

// offerTrailer reads past the padding. That also brings a compressed tar to the checksum at its end.
func offerTrailer(stream io.Reader, budget *Budget, yield func(Member, error) bool) {
	rest := bufio.NewReader(stream)
	for {
		block, err := rest.Peek(tarBlock)
		switch {
		case err != nil && err != io.EOF:
			yield(Member{}, classify(err))
			return
		case len(bytes.TrimLeft(block, "\x00")) > 0:
			budget.offer(yield, trailerName, func() (io.Reader, error) { return rest, nil })
			return
		case err == io.EOF:
			return
		}
		_, _ = rest.Discard(tarBlock) // it is in the buffer
	}
}
