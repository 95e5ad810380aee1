package archive

import (
	"archive/zip"
	"bufio"
	"compress/flate"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/custody/custody/internal/platform/truncate"
)

// WriteProtected streams a zip whose one member is under ZipCrypto. That keeps
// no secret, but every tool opens it, and it keeps a sample from being run by
// accident or eaten by a scanner. The member is named by the last part of name
// and is not executable. If content fails, the zip is left without its
// directory, so that it cannot pass for whole.
func WriteProtected(w io.Writer, name string, content io.Reader, password string) error {
	if password == "" {
		return errors.New("a protected zip needs a password")
	}
	// At midnight the time's high byte, which a streamed member has for its check byte, is 0.
	header := &zip.FileHeader{
		Name: safeName(name), Method: zip.Deflate, Flags: flagEncrypted,
		Modified: time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC),
	}
	header.SetMode(0o600)

	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		return newEncryptingDeflater(w, password)
	})
	member, err := archive.CreateHeader(header)
	if err != nil {
		return err
	}
	if _, err := io.Copy(member, content); err != nil {
		return err
	}
	return archive.Close()
}

// safeName keeps whoever unpacks the zip from writing outside their folder, or a name too long for it.
func safeName(name string) string {
	const longest = 255
	name = decodeName(name)
	name = name[strings.LastIndexAny(name, `/\:`)+1:]
	name = truncate.LastBytes(name, longest)
	if strings.Trim(name, ". ") == "" {
		return "sample"
	}
	return name
}

// encryptingDeflater deflates and then encrypts.
type encryptingDeflater struct {
	*flate.Writer
	encrypted *bufio.Writer
}

// newEncryptingDeflater buffers, because archive/zip makes a compressor before it writes the member's header.
func newEncryptingDeflater(w io.Writer, password string) (io.WriteCloser, error) {
	encrypted := bufio.NewWriter(cipher.StreamWriter{S: (*encrypter)(newKeys(password)), W: w})
	var header [zipCryptoHeaderLen]byte
	rand.Read(header[:zipCryptoHeaderLen-1])
	if _, err := encrypted.Write(header[:]); err != nil {
		return nil, err
	}
	deflater, err := flate.NewWriter(encrypted, flate.BestSpeed)
	return encryptingDeflater{deflater, encrypted}, err
}

func (s encryptingDeflater) Close() error {
	if err := s.Writer.Close(); err != nil {
		return err
	}
	return s.encrypted.Flush()
}
