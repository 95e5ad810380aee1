package sample

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/sha1"
	"encoding/hex"
	"io"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/capped"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/truncate"
	"github.com/custody/custody/internal/storage/blob"
)

const (
	// headBytes is how much of a file its type is told from.
	headBytes = 3072
	maxName   = 255
)

// Upload is a file that has been hashed and spooled, but is not yet kept.
type Upload struct {
	file   events.File
	writer *blob.Writer
}

// Spool streams a file towards the blob store while it hashes it. The caller discards the upload, whatever became of it.
func (c *Commands) Spool(ctx context.Context, name string, content io.Reader) (*Upload, error) {
	writer, err := c.blobs.Create(ctx)
	if err != nil {
		return nil, err
	}
	sumMD5, sumSHA1, start := md5.New(), sha1.New(), &capped.Buffer{Limit: headBytes}
	size, err := io.Copy(io.MultiWriter(writer, sumMD5, sumSHA1, start), io.LimitReader(content, int64(c.limits.SampleBytes)+1))
	if err == nil && size > int64(c.limits.SampleBytes) {
		err = c.TooLarge()
	}
	if err != nil {
		writer.Discard()
		return nil, err
	}
	return &Upload{writer: writer, file: events.File{
		SHA256: writer.Sum(), SHA1: hex.EncodeToString(sumSHA1.Sum(nil)), MD5: hex.EncodeToString(sumMD5.Sum(nil)),
		Size: size, Name: cleanName(name), MIME: detectMIME(start.Bytes()),
	}}, nil
}

// TooLarge is the refusal of a file past the limit.
func (c *Commands) TooLarge() error {
	return fault.TooLarge("file is larger than the limit of %s (--max-sample-size)", c.limits.SampleBytes)
}

// Discard removes the spooled bytes, unless they have been kept. It is safe on nil.
func (u *Upload) Discard() {
	if u != nil {
		u.writer.Discard()
	}
}

func detectMIME(head []byte) string {
	mime, _, _ := strings.Cut(mimetype.Detect(head).String(), ";")
	// The library goes by the ELF type alone. One that names a loader is a program.
	if mime == "application/x-sharedlib" && bytes.Contains(head, []byte("/ld-")) {
		return "application/x-pie-executable"
	}
	return mime
}

// cleanName drops the padding and any path in front. A name is evidence, so what cannot be shown is escaped, not refused.
func cleanName(name string) string {
	name = strings.TrimSpace(name)
	name = strings.TrimSpace(name[strings.LastIndexAny(name, `/\`)+1:])
	return truncate.Runes(stix.Printable(name), maxName)
}
