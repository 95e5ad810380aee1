package pack

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zip"

	"github.com/custody/custody/events"
)

// Source is what a pack is written from.
type Source struct {
	Checkpoint []byte
	Key        string
	// Events are exactly those that the checkpoint covers.
	Events iter.Seq2[events.Stored, error]
	// OpenBlob's reader must fail if the bytes do not match the hash.
	OpenBlob func(ctx context.Context, hash string) (io.ReadCloser, error)
	// Samples adds the bytes of samples to the evidence.
	Samples bool
	// Secrets, if it is not nil, makes the pack a backup, which holds these and every blob.
	Secrets map[string]string
}

// Write streams a pack. After an error the zip has no directory, so nothing takes it for whole.
func Write(ctx context.Context, to io.Writer, from Source) error {
	w := writer{zip: zip.NewWriter(to), now: time.Now()}
	texts := map[string]string{checkpointFile: string(from.Checkpoint), keyFile: from.Key + "\n"}
	for name, secret := range from.Secrets {
		texts[backupFile], texts[secretsFolder+name] = backupFormat, secret+"\n"
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if err := w.add(name, strings.NewReader(texts[name])); err != nil {
			return err
		}
	}
	named, err := w.events(from)
	if err != nil {
		return err
	}
	err = from.eachBlob(ctx, named, func(hash string, content io.Reader) error { return w.add(blobsFolder+hash, content) })
	if err != nil {
		return err
	}
	return w.zip.Close()
}

// Check reads the events and opens the blobs as [Write] would, and writes nothing.
func Check(ctx context.Context, from Source) error {
	named, err := from.eachEvent(func(events.Stored) error { return nil })
	if err != nil {
		return err
	}
	return from.eachBlob(ctx, named, func(string, io.Reader) error { return nil })
}

func (s Source) eachEvent(visit func(events.Stored) error) (namedBlobs, error) {
	named, sequence := namedBlobs{}, int64(0)
	for e, err := range s.Events {
		if err != nil {
			return nil, err
		}
		if err := visit(e); err != nil {
			return nil, err
		}
		sequence++
		named.note(sequence, e)
	}
	return named, nil
}

func (s Source) eachBlob(ctx context.Context, named namedBlobs, visit func(hash string, content io.Reader) error) error {
	for _, hash := range slices.Sorted(maps.Keys(named)) {
		if class := named.of(hash).class; s.Secrets == nil && class != events.Evidence && (class != events.Sample || !s.Samples) {
			continue
		}
		content, err := s.OpenBlob(ctx, hash)
		if err == nil {
			err = errors.Join(visit(hash, content), content.Close())
		}
		if err != nil {
			return fmt.Errorf("event %d names the blob %w", named.of(hash).sequence, err)
		}
	}
	return nil
}

type writer struct {
	zip *zip.Writer
	now time.Time
}

func (w writer) create(name string) (io.Writer, error) {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: w.now}
	header.SetMode(0o600)
	return w.zip.CreateHeader(header)
}

func (w writer) add(name string, content io.Reader) error {
	file, err := w.create(name)
	if err == nil {
		_, err = io.Copy(file, content)
	}
	return err
}

func (w writer) events(from Source) (namedBlobs, error) {
	file, err := w.create(eventsFile)
	if err != nil {
		return nil, err
	}
	lines := bufio.NewWriterSize(file, 256<<10)
	named, err := from.eachEvent(func(e events.Stored) error {
		_, err := lines.Write(append(e.AppendLeaf(lines.AvailableBuffer()), '\n'))
		return err
	})
	return named, cmp.Or(err, lines.Flush())
}
