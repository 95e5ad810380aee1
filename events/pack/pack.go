// Package pack writes, reads and verifies audit packs, backups and extracts. docs/pack-format.md is their specification.
//
// Nothing here needs a server or a database, or believes anything that the key has not signed.
// Memory grows with the number of blobs, as a zip's directory does, and not with the number of events.
package pack

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/custody/custody/events"
)

// The names in a pack. A backup has the last two as well.
const (
	eventsFile     = "events.jsonl"
	checkpointFile = "checkpoint.txt"
	keyFile        = "key.txt"
	blobsFolder    = "blobs/"
	backupFile     = "backup.txt"
	secretsFolder  = "secrets/"
)

// backupFormat is the whole of backupFile.
const backupFormat = "custody backup 1\n"

const (
	// maxLine is well above the largest event that a log admits.
	maxLine = 2 << 20
	// maxText bounds the files that are read whole.
	maxText = 64 << 10
)

// Pack is an open audit pack, backup or extract. Only [Pack.Verify] or [Pack.VerifyExtract] says whether it is true.
type Pack struct {
	zip   *zip.ReadCloser
	files map[string]*zip.File
	// named is filled by Verify.
	named namedBlobs
}

// Open opens a file, which the caller closes.
func Open(path string) (*Pack, error) {
	archive, err := zip.OpenReader(path)
	if _, unreadable := errors.AsType[*os.PathError](err); unreadable {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%s is not a whole zip file, and may have been cut short: %w", path, err)
	}
	p := &Pack{zip: archive, files: make(map[string]*zip.File, len(archive.File))}
	for _, file := range archive.File {
		// Tools differ over which of the two they unpack, so an auditor could be shown the one that was not checked.
		if p.files[file.Name] != nil {
			return nil, errors.Join(fmt.Errorf("the pack has two files named %q", file.Name), archive.Close())
		}
		if !strings.HasSuffix(file.Name, "/") {
			p.files[file.Name] = file
		}
	}
	return p, nil
}

// Close closes the file.
func (p *Pack) Close() error { return p.zip.Close() }

// IsBackup reports whether the pack holds the secrets too.
func (p *Pack) IsBackup() bool { return p.files[backupFile] != nil }

// Checkpoint returns the signed note.
func (p *Pack) Checkpoint() ([]byte, error) { return p.text(checkpointFile) }

// Secrets returns a backup's secrets by name.
func (p *Pack) Secrets() (map[string]string, error) {
	secrets := map[string]string{}
	for name := range p.filesUnder(secretsFolder) {
		text, err := p.text(secretsFolder + name)
		if err != nil {
			return nil, err
		}
		secrets[name] = strings.TrimSpace(string(text))
	}
	return secrets, nil
}

// Blobs yields the hash of each blob in the pack.
func (p *Pack) Blobs() iter.Seq[string] { return p.filesUnder(blobsFolder) }

// ClassOf returns the class of a blob, once the pack is verified.
func (p *Pack) ClassOf(hash string) events.BlobClass { return p.named.of(hash).class }

// CopyBlob writes one blob.
func (p *Pack) CopyBlob(to io.Writer, hash string) error {
	from, err := p.open(blobsFolder + hash)
	if err != nil {
		return err
	}
	defer from.Close()
	_, err = io.Copy(to, from)
	return err
}

// Events yields the events in order. Each holds its bytes only until the next.
func (p *Pack) Events() iter.Seq2[events.Stored, error] {
	return func(yield func(events.Stored, error) bool) {
		stopped := errors.New("stopped")
		err := p.eachLine(func(_ int64, _ []byte, e events.Stored) error {
			if !yield(e, nil) {
				return stopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, stopped) {
			yield(events.Stored{}, err)
		}
	}
}

func (p *Pack) eachLine(visit func(sequence int64, line []byte, e events.Stored) error) error {
	file, err := p.open(eventsFile)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewReaderSize(file, maxLine)
	for sequence := int64(1); ; sequence++ {
		line, err := lines.ReadSlice('\n')
		switch {
		case errors.Is(err, io.EOF) && len(line) == 0:
			return nil
		case errors.Is(err, io.EOF), errors.Is(err, bufio.ErrBufferFull):
			return fmt.Errorf("line %d of %s has no end", sequence, eventsFile)
		case err != nil:
			return fmt.Errorf("%s is damaged, at or before line %d: %w", eventsFile, sequence, err)
		}
		line = line[:len(line)-1]
		e, ok := events.ParseLeaf(line)
		if !ok {
			return fmt.Errorf("line %d of %s has been changed: it is not in the form of an event", sequence, eventsFile)
		}
		if err := visit(sequence, line, e); err != nil {
			return err
		}
	}
}

func (p *Pack) filesUnder(folder string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, file := range p.zip.File {
			if name, ok := strings.CutPrefix(file.Name, folder); ok && p.files[file.Name] != nil && !yield(name) {
				return
			}
		}
	}
}

func (p *Pack) open(name string) (io.ReadCloser, error) {
	if p.files[name] == nil {
		return nil, fmt.Errorf("%s is missing from the pack", name)
	}
	file, err := p.files[name].Open()
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", name, err)
	}
	return file, nil
}

func (p *Pack) text(name string) ([]byte, error) {
	file, err := p.open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxText+1))
	if err != nil || len(text) > maxText {
		return nil, fmt.Errorf("%s is damaged: %w", name, cmp.Or(err, errors.New("it is far too large")))
	}
	return text, nil
}
