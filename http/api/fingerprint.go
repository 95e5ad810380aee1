package api

import (
	"crypto/sha256"
	"hash"
	"io"
	"math/big"
	"mime"
	"mime/multipart"
	"slices"
)

const formType = "multipart/form-data"

// digest takes a body as it passes. Nothing may be written after sum, which must be called.
type digest interface {
	io.Writer
	sum() []byte
}

func (c *Call) newDigest() digest {
	kind, parameters, _ := mime.ParseMediaType(c.Request.Header.Get("Content-Type")) // the handler refuses a bad one
	if kind == formType && slices.Contains(c.route.Consumes, formType) {
		return newFormDigest(parameters["boundary"])
	}
	return bytesDigest{sha256.New()}
}

type bytesDigest struct{ hash.Hash }

func (d bytesDigest) sum() []byte { return d.Sum(nil) }

// formDigest depends on each part's name and content, and not on their order or the boundary, which clients make anew.
type formDigest struct {
	*io.PipeWriter
	done  chan struct{}
	total big.Int
}

func newFormDigest(boundary string) *formDigest {
	form, writer := io.Pipe()
	d := &formDigest{PipeWriter: writer, done: make(chan struct{})}
	go func() {
		defer close(d.done)
		if err := d.addParts(multipart.NewReader(form, boundary)); err != nil {
			d.total.Add(&d.total, big.NewInt(1))
		}
		_, _ = io.Copy(io.Discard, form) // the pipe ends only by being closed
	}()
	return d
}

func (d *formDigest) addParts(parts *multipart.Reader) error {
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a cut form
			return nil
		}
		if err != nil {
			return err
		}
		name, one := sha256.Sum256([]byte(part.FormName())), sha256.New()
		one.Write(name[:])
		_, err = io.Copy(one, part)
		d.total.Add(&d.total, new(big.Int).SetBytes(one.Sum(nil)))
		if err != nil {
			return err
		}
	}
}

func (d *formDigest) sum() []byte {
	_ = d.Close() // it cannot fail
	<-d.done
	return d.total.Bytes()
}

// digestedBody is a body whose rest can still be read after its handler has stopped.
type digestedBody struct {
	source io.Reader
	digest digest
	size   int64
	// end is the error that ended the body, which is io.EOF for a whole one.
	end error
}

func (b *digestedBody) Read(p []byte) (n int, _ error) {
	if b.end == nil {
		n, b.end = b.source.Read(p)
		b.size += int64(n)
		_, _ = b.digest.Write(p[:n]) // a digest takes everything
	}
	return n, b.end
}
